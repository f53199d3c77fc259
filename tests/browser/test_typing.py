import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from lrcore import Experiment, run
from lrcore.data.words import words_of
from lrcore.display.player import scenes
from tests.browser import stage
from tests.browser.harness import choose, settle

TYPED = "WIN a ｆｒｅｅ zebracorn!! Don’t reply now, now: £5 <b>免费</b>"


def weighed(page):
    """Each word on the screen, with what stands beneath it."""
    return [tuple(text.split("\n")) for text in page.locator(".lr-weighed .lr-word").all_inner_texts()]


def test_a_typed_message_its_words_and_the_mistakes_follow_the_playhead(open_page, address):
    result = run(Experiment(dataset="messages", optimizer="auto", l2=0.001))
    page, dataset = open_page(f"{address}/?dataset=messages&optimizer=auto&l2=0.001"), result.dataset
    (vocabulary,) = dataset.terms.vocabularies
    page.get_by_role("textbox", name="message").fill(TYPED)
    assert len(result.trace.weights) == len(scenes.standalone(result)["timeline"]["labels"])
    for frame in 2, len(result.trace.weights) - 1:
        stage.go_to(page, frame)
        intercept, *weights = result.trace.weights[frame, 0]
        weight_of, shown = dict(zip(vocabulary.words, weights, strict=True)), weighed(page)
        assert [word.lower() for word, _ in shown] == words_of(TYPED)
        assert {("zebracorn", "new"), ("免", "new"), ("now", "again")} <= set(shown)
        known = {word.lower(): stage.number(weight) for word, weight in shown if weight not in ("new", "again")}
        assert known == pytest.approx({word: weight_of[word] for word in weight_of.keys() & words_of(TYPED)}, abs=0.006)
        z = intercept + sum(weight_of[word] for word in known)
        expect(page.locator(".lr-total")).to_contain_text(f"p(spam) = {1 / (1 + np.exp(-z)):.3f}")

        margins = (dataset.test.X @ np.array(weights) + intercept) * np.where(dataset.test.y, 1, -1)
        expect(page.locator(".lr-mistakes")).to_contain_text(f"{np.sum(margins < 0)} of {len(margins)} test messages")
        worst = dataset.texts["message"][dataset.test.ids[margins.argmin()]]
        assert page.locator(".lr-mistakes .lr-message").first.inner_text() == worst
        telling = page.locator(".lr-telling canvas").get_attribute("aria-label")
        assert telling.startswith(f"Towards spam: {max(weight_of, key=weight_of.get)}, ")
    assert page.locator(".lr-player b").count() == 0 and "zebracorn" not in page.url

    choose(page, "Optimizer", "SGD")
    settle(page)
    expect(page.get_by_role("textbox", name="message")).to_have_value(TYPED)
    page.get_by_role("link", name="Evaluate").click()
    page.get_by_role("radio", name="Coefficients").click()
    expect(page.get_by_role("textbox", name="message")).to_have_value(TYPED)
    choose(page, "Dataset", "Iris")
    expect(page.locator(".lr-typing")).to_have_count(0)


def test_three_classes_two_texts_a_number_and_l1_in_the_offline_file(open_page, tmp_path):
    rng, topics = np.random.default_rng(0), {"食物": "米饭面条", "天气": "下雨晴天", "工作": "开会报告"}
    table = pd.DataFrame({"topic": rng.choice(list(topics), 150), "length": rng.normal(size=150)})
    for name in "title", "body":
        table[name] = ["".join(rng.choice(list(topics[topic] + "今日我们的很好"), 6)) for topic in table.topic]
    result = run(Experiment(target="topic", text=["title", "body"], l1=0.02), table)
    result.to_html(tmp_path / "run.html")
    page = open_page((tmp_path / "run.html").as_uri(), reduced_motion="reduce")
    typed = {"title": "今日下雨", "body": "开会报告"}
    for name, text in typed.items():
        page.get_by_role("textbox", name=name).fill(text)
    p = result.predictor().predict(pd.DataFrame([typed | {"length": result.dataset.typical[0]}]))
    for k, topic in enumerate(result.dataset.classes):
        page.get_by_label("Weights of").select_option(index=k)
        expect(page.locator(".lr-total")).to_contain_text(f"p({topic}) = {p[f'p({topic})'][0]:.3f}")
        weights = result.weights[k, 2:]
        assert 0 < np.count_nonzero(weights) < len(weights) / 2
        expect(page.locator(".lr-telling")).to_contain_text(f"{np.count_nonzero(weights)} of {len(weights)} have")
