"""Headings, and a link's `show`."""

import pytest

from pages.ui.session.pages import HOME, NAME, PAGES
from tests.pages.app import opened, scenes, visit, words


@pytest.mark.parametrize("page", PAGES)
def test_a_page_has_its_heading_even_without_its_file(page):
    app = opened(page, dataset="upload")
    assert [title.value for title in app.title] == [NAME if page == HOME else PAGES[page][0]]


@pytest.mark.parametrize(("page", "form"), [("playground", "poster"), ("compare", "player")])
def test_a_form_that_the_page_lacks_gets_a_notice(page, form):
    app = opened(page, show=form)
    assert "none of this page" in words(app) and "show" not in visit(app).address()


def test_presenter_mode_outlasts_the_way_back_to_earlier_work():
    here = visit(opened(dataset="moons", show="presenter"))
    here.go_back_to({"dataset": "iris"})
    assert here.address()["show"] == "presenter"


def test_the_player_alone_says_why_it_cannot_show_an_upload():
    app = opened(dataset="upload", show="player")
    assert "holds no data" in words(app) and not scenes(app) and not app.button
