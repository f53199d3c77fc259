"""Text columns in a visit, and on the Data, Evaluate and Compare pages."""

import io
import re
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit

from lrcore import Experiment, limits, model_to_json, run
from lrcore.display import description, word_weights
from lrcore.display.report import Choices, report
from lrcore.export.spreadsheet import to_csv
from pages.ui.server.cache import size_of
from pages.ui.session import own_data
from pages.ui.session.visit import Visit
from tests.diagnoses import findings
from tests.pages.app import key, opened, scenes, visit, words
from tests.pages.test_evaluate import TABS, press, text
from tests.pages.test_walk import check

MESSAGES = {"dataset": "messages", "l2": "0.001", "optimizer": "auto"}


def messages(rows=100, labels=("ham", "spam")):
    """Each message has a word of its own, and one that gives its class away."""
    rng = np.random.default_rng(0)
    label = rng.choice(labels, rows)
    note = [f"sure{name} filler{rng.integers(9)} and own{row}" for row, name in enumerate(label)]
    return pd.DataFrame({"note": note, "age": rng.integers(20, 70, rows), "label": label})


def uploaded(frame, page="data", app=None):
    app = app or opened("data")
    own_data.receive(visit(app), "table.csv", frame.to_csv(index=False).encode())
    return app.switch_page(f"pages/{page}.py").run()


def card(app):
    """Each column's role, and the notes beneath its name."""
    lines = re.findall("<p><strong>(.*?)</strong><span>(.*?)</span>", words(app))
    roles = [box.value for box in app.selectbox if box.label.startswith("Role of")]
    return pd.DataFrame(lines, columns=["Column", "Note"]).assign(Role=roles).set_index("Column")


def give_role(app, column, role):
    return app.selectbox(key(app, f"role-{card(app).index.get_loc(column)}")).set_value(role).run()


def test_free_text_alone_trains_with_a_penalty_that_stays_cleared():
    app = uploaded(messages().drop(columns="age"))
    assert card(app).loc["note", ["Role", "Note"]].tolist() == ["text", f"{2 + 9 + 1 + 70} words"]
    assert visit(app).query()["l2"] == "0.01" and not app.checkbox
    press(app, "L2 penalty: 0.01")
    own_data.reread(visit(app), visit(app).upload, encoding="cp1252")
    visit(app).open(visit(app).query())
    assert visit(app.run()).experiment.model.l2 == 0


@pytest.mark.parametrize(("before", "after"), [({}, (0.01, 0)), ({"l2": 0.5}, (0.5, 0)), ({"l1": 0.1}, (0, 0.1))])
def test_the_role_of_text_brings_a_penalty_unless_there_is_one(before, after):
    app = uploaded(messages())
    assert "The role “text” uses" in text(app) and visit(app).experiment.model.l2 == 0
    visit(app).change(**before)
    experiment = visit(give_role(app.run(), "note", "text")).experiment
    assert card(app)["Role"].tolist() == ["text", "number", "target"] and "The role “text” uses" not in text(app)
    assert (experiment.model.l2, experiment.model.l1) == after and "note" not in str(visit(app).query())
    assert card(give_role(app, "note", "left out"))["Role"].tolist() == ["left out", "number", "target"]
    assert visit(app).experiment.model.l2 == before.get("l2", 0)
    assert visit(give_role(app, "note", "text")).experiment == experiment


def test_a_corrected_copy_keeps_the_role():
    app = uploaded(messages(120), app=give_role(uploaded(messages()), "note", "text"))
    assert "120 rows read" in text(app) and card(app).loc["note", "Role"] == "text" and visit(app).experiment.model.l2


def test_each_of_two_texts_keeps_its_role_when_the_other_changes():
    frame = messages().drop(columns="age")
    app = give_role(uploaded(frame.assign(more=frame["note"].str.upper())), "more", "left out")
    assert card(app)["Role"].tolist() == ["text", "target", "left out"]
    assert card(give_role(app, "more", "text"))["Role"].tolist() == ["text", "target", "text"]


def test_a_vocabulary_at_the_limit_says_so(monkeypatch):
    monkeypatch.setattr(limits, "WORDS", 12)
    app = uploaded(messages().drop(columns="age"))
    assert card(app).loc["note", "Note"] == "the commonest 12 words" and "rarer words count for nothing" in text(app)


def test_free_text_that_is_picked_as_a_feature_is_read_as_words():
    app = uploaded(messages(), "evaluate")
    assert app.multiselect[0].placeholder == "age"
    experiment = visit(app.multiselect[0].set_value(["note"]).run()).experiment
    assert experiment.preparation.text == ("note",) and experiment.model.l2
    assert app.multiselect[0].set_value([]).run().multiselect[0].placeholder == "All 2"


@pytest.mark.parametrize(
    ("page", "tab"), [*(("evaluate", tab) for tab in TABS), *(("compare", tab) for tab in ("race", "landscape"))]
)
def test_a_tab_offers_nothing_that_words_ignore(page, tab):
    app = opened(page, **MESSAGES, degree="2", more="true", race="optimizer:lbfgs", **{page: tab})
    check(app, tab)
    labels = {widget.label for kind in ("selectbox", "slider", "select_slider", "checkbox") for widget in app.get(kind)}
    assert not app.error and not app.info and "L2 penalty" in labels
    assert not labels & {"Scaling", "Polynomial degree", "Fill in missing values"}
    assert [button.label for button in app.button if ":" in button.label] == ["L2 penalty: 0.001"]


@pytest.mark.parametrize("labels", [("ham", "spam"), ("a", "b", "c")])
def test_numbers_beside_words_reach_every_tab(labels):
    app = give_role(uploaded(messages(labels=labels)), "note", "text")
    visit(app).change(optimizer="gd", iterations=20)
    for page, tab in [*(("evaluate", tab) for tab in TABS), ("compare", "rate"), ("compare", "penalty")]:
        visit(app).look(**{page: tab})
        check(app.switch_page(f"pages/{page}.py").run(), tab)
        assert not app.error and "another fit" not in text(app) and "coefficients describe" not in text(app)


def test_a_typed_message_is_scored_word_by_word_and_stays_out_of_the_link():
    app = opened("evaluate", **MESSAGES, evaluate="predict")
    link = visit(app).query()
    app.text_area[0].set_value("FREE prize, free xyzzy").run()
    result = run(visit(app).experiment)
    weight = dict(zip(["intercept", *result.dataset.terms.names], result.weights[0], strict=True))
    parts = ["intercept", "“free”", "“prize”"]
    assert f"{expit(sum(weight[name] for name in parts)):.1%}" in text(app) and "not counted: “xyzzy”" in text(app)
    assert set(scenes(app)[0]["figure"]["layout"]["yaxis"]["ticktext"]) == set(parts)
    assert visit(app).query() == link


def test_a_saved_model_of_words_scores_a_message_and_a_file():
    frame = messages().drop(columns="age")
    app = opened("evaluate", dataset="moons", evaluate="predict")
    saved = model_to_json(run(Experiment(), frame).predictor())
    app.file_uploader[1].upload("model.json", saved.encode()).run()
    app.file_uploader[0].upload("new.csv", b"id,note\n1,Surespam again\n2,sureham\n").run()
    assert app.dataframe[0].value["prediction"].tolist() == ["spam", "ham"]
    app.text_area[0].set_value("surespam").run()
    assert "“surespam”" in scenes(app)[0]["figure"]["layout"]["yaxis"]["ticktext"]


def test_newton_declines_thousands_of_words_and_the_rest_goes_on():
    frame = messages()
    frame["note"] += [" ".join(f" w{row}x{place}" for place in range(40)) for row in frame.index]
    app = uploaded(frame.drop(columns="age"), "evaluate")
    app.toggle(key(app, "more")).set_value(True).run()
    app.selectbox(key(app, "optimizer")).set_value("newton").run()
    assert "Newton" in app.error[0].value
    assert not app.selectbox(key(app, "optimizer")).set_value("lbfgs").run().error
    visit(app).open(visit(app).query() | {"race": "optimizer:newton;optimizer:lbfgs"})
    app.switch_page("pages/compare.py").run()
    assert not app.error and "Cannot run on more than" in app.warning[0].value and scenes(app)


@pytest.mark.parametrize("labels", [("ham", "spam"), ("a", "b", "c")])
def test_the_files_hold_each_word_with_its_own_weight(labels):
    frame = messages(labels=labels).drop(columns="age")
    result = run(Experiment(scaling="range"), frame)
    words = pd.read_csv(io.BytesIO(to_csv(word_weights.every_word(result))))
    filler = words[(words["word"] == "filler3") & (words["class"] == result.dataset.classes[-1])].iloc[0]
    assert filler["training_rows"] == frame["note"][result.dataset.train.ids].str.contains("filler3").sum()
    assert filler["weight"] == pytest.approx(result.weights[-1, 1 + result.dataset.terms.names.index("“filler3”")])
    telling = word_weights.most_telling(result).values()
    assert [table["Word"].iloc[0] for table in telling] == [f"sure{label}" for label in result.dataset.classes]
    page = report(result, 0.5, description._model(result), "", None, "", (), Choices()).partition("<script>")[0]
    assert "from the words of note" in page and f'<td data-name="Word">sure{labels[0]}<' in page
    assert "scal" not in page.partition("</style>")[2].lower()


def test_sparse_matrices_and_messages_count_as_memory():
    matrix, long = sparse.eye_array(1000, format="csr"), "x" * 5000
    assert size_of(matrix) == pytest.approx(1000 * 8 + 1000 * 4 + 1001 * 4, abs=200)
    assert size_of(np.array([long], object)) == 8 + sys.getsizeof(long)


def test_a_category_of_many_levels_counts_as_little_more_than_its_cells():
    frame = pd.DataFrame({"code": [f"level {i % 500}" for i in range(1000)], "y": np.arange(1000) % 3 == 0})
    dataset = run(Experiment(target="y", features=["code"], iterations=1), frame).dataset
    assert size_of(dataset) == pytest.approx(dataset.train.X.nbytes + dataset.test.X.nbytes, rel=0.1)


def test_the_spam_messages_open_on_a_healthy_run_and_keep_their_rate_to_themselves():
    here = Visit()
    here.change(dataset="messages")
    assert findings(here.experiment) == {}
    here.change(optimizer="sgd")
    assert here.experiment.solver.learning_rate == 0.5
    here.change(optimizer="gd")
    assert here.experiment.solver.learning_rate == 5
    here.change(dataset="iris")
    assert here.experiment.solver.learning_rate == 0.5
