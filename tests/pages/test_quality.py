"""Quality's first view, and the parts that unfold."""

from lrcore import Experiment, run
from lrcore.analysis.validation import held_out
from pages.ui.sections.evaluate import quality
from tests.pages.app import key, opened, scenes, visit, words


def charts(app):
    return [scene["figure"]["layout"]["title"]["text"] for scene in scenes(app)]


def pills(app):
    return app.button_group(key(app, "details"))


def press(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


def test_what_is_folded_is_not_computed(monkeypatch):
    for name in "assessment", "cheapest_threshold", "out_of_fold", "mistakes":
        monkeypatch.delattr(quality, name)
    app = opened("evaluate", dataset="churn")
    assert not app.exception and not app.error and pills(app).value == []
    assert charts(app) == ["Confusion matrix"] and [title.value for title in app.subheader] == ["What matters"]


def test_unfolded_parts_are_in_the_link_and_count_cases():
    app = opened("evaluate", dataset="berkeley", optimizer="auto")
    pills(app).set_value(["curves", "classes", "mistakes", "folds"]).run()
    again = opened("evaluate", **visit(app).query())
    assert pills(again).value == ["curves", "classes", "mistakes", "folds"] and "ROC curve" in charts(again)
    result = run(Experiment(dataset="berkeley", optimizer="auto"))
    assert f"{result.test_correct:,} of 1,358;" in words(again) and "Test cases" in words(again)
    assert again.dataframe[0].value["Cases"].tolist() == held_out(result).mistakes(0.5, 10)["cases"].tolist()


def test_a_link_with_a_cost_opens_with_it_in_view_until_it_is_folded():
    app = opened("evaluate", dataset="moons", miss_cost="4")
    assert app.number_input(key(app, "miss_cost")).value == 4
    assert pills(app.number_input(key(app, "miss_cost")).set_value(1.0).run()).value == ["threshold"]
    app.slider(key(app, "threshold")).set_value(0.3).run()
    pills(app).set_value([]).run()
    again = opened("evaluate", **visit(app).query())
    assert pills(app).value == pills(again).value == [] and visit(again).view.threshold == 0.3


def test_one_click_gives_a_rare_class_its_threshold():
    app = opened("evaluate", dataset="clicks", optimizer="auto")
    assert words(app).count("never predicted") == 1
    press(app, "Set the threshold to 0.02")
    assert app.slider(key(app, "threshold")).value == 0.02 and "never predicted" not in words(app)
