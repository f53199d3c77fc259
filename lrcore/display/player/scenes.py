"""Everything that the player shows for one run, or for a race, worked out in advance."""

from typing import Any, NamedTuple

import numpy as np

from lrcore.analysis.history import History, history
from lrcore.analysis.metrics import baseline
from lrcore.analysis.race import Racer
from lrcore.data.prepare import Dataset
from lrcore.display import formats
from lrcore.display.figures import timelines
from lrcore.display.figures.plane import Plane
from lrcore.display.figures.sample import Sample, Scene, most_frames
from lrcore.display.figures.style import colour
from lrcore.display.figures.timelines import Clock
from lrcore.display.player import by_hand, digits, stages
from lrcore.display.player.equation import equation
from lrcore.display.player.words import panel
from lrcore.display.stops import ending, headline
from lrcore.grammar import counted
from lrcore.optim.replay import Update
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum, find_optimum
from lrcore.run import Run

RACE_FRAMES = 240


class View(NamedTuple):
    picture: str = "boundary"  # one that does not suit the data gives the usual one
    own: bool = True  # the visitor's own run, not a lesson's
    editable: bool = True  # points can be added, moved and removed
    turnable: bool = True  # the slice's axes can be chosen
    startable: bool = True  # the starting weights can be set by hand
    line: tuple[float, ...] = ()  # the boundary that the visitor has set by hand
    step: int | None = None  # open paused at this update


def training(run: Run, history: History, optimum: Optimum | None, view: View) -> Scene:
    trace, sample, picture = run.trace, Sample(run.dataset), stages.picture_for(run, view.picture)
    weights, updates = trace.weights[history.frames], trace.updates[history.frames]
    per_pass = run.experiment.solver.updates_per_pass(run.objective.rows)
    times, majority = updates / per_pass, baseline(run.dataset)
    clock = Clock.over("passes" if per_pass > 1 else "iterations", times)
    if per_pass > 1:
        labels = [f"pass {formats.number(u / per_pass)}, update {u:,}" for u in updates.tolist()]
    else:
        labels = [f"step {u:,} of {updates[-1]:,}" for u in updates.tolist()]
    editable = view.editable and picture in ("boundary", "slice")
    charts = [
        timelines.loss_chart(run, history, optimum, clock, times),
        timelines.accuracy_chart(history, majority, clock, times),
    ]
    images, messages = digits.pictures(run), panel(run.dataset, weights)
    if not (images or messages):  # they show the weights better
        charts.append(timelines.weights_chart(run, history, clock, times))
    return {
        "id": str(hash(run.experiment)),
        "stage": stages.training(sample, picture, weights, optimum) | _points(run, editable),
        "equation": None if messages else equation(run.dataset, sample.rows.X, weights[-1]),
        "menus": stages.menus(run.dataset, picture, view.turnable) if view.own else [],
        "invitation": view.own and view.startable and by_hand.is_possible(run.dataset),
        "timeline": {"fractions": clock.fractions(times).astype(np.float32), "labels": labels, "updates": updates},
        "start": _first_frame(trace.stop, updates, view.step),
        "running": trace.stop == Stop.RUNNING,
        "inspectable": view.own,
        "tiles": _tiles(run, history, optimum, majority),
        "charts": charts,
        "digits": images,
        "words": messages,
    }


def standalone(run: Run, picture: str = "boundary", optimum: Optimum | None = None) -> Scene:
    """A run for a player that has no server to talk to."""
    view = View(picture, own=False, editable=False)
    return training(run, history(run, most_frames(run.dataset)), optimum or find_optimum(run.objective), view)


def in_hand(run: Run, optimum: Optimum | None, view: View) -> Scene:
    """The run's data and loss, with the boundary left to the visitor."""
    sample, zeros = Sample(run.dataset), np.zeros(run.objective.shape)
    return {
        "id": str(hash((run.experiment, "hand"))),
        "stage": by_hand.stage(sample, zeros) | _points(run, view.editable),
        "equation": equation(run.dataset, sample.rows.X, zeros, straight=True),
        "bench": by_hand.bench(run, view.line, _best(optimum), view.own and view.startable),
    }


def words(run: Run) -> Scene:
    """A trained model of words, with no playhead."""
    weights, picture = run.trace.weights[-1:], stages.pictures(run.dataset)[0]
    return {
        "id": str(hash(run.experiment)),
        "stage": stages.training(Sample(run.dataset), picture, weights, None),
        "words": panel(run.dataset, weights),
    }


def _points(run: Run, editable: bool) -> Scene:
    return {"editable": editable, "added": [list(point) for point in run.experiment.preparation.added]}


def _first_frame(stop: Stop, updates: np.ndarray, step: int | None) -> int | None:
    """Where the playhead waits. With None, the run plays from its start."""
    if stop in (Stop.RUNNING, Stop.INTERRUPTED):
        return len(updates) - 1
    if step is None:
        return None
    return int(abs(updates - step).argmin())


def _race_title(measure: str, has_band: bool) -> str:
    if measure == "loss" and has_band:
        return "Training loss, with a band over seeds"
    if measure == "loss":
        return "Training loss"
    if has_band:
        return "Distance to the optimum, with a band over seeds"
    return "Distance to the optimum"


def race(
    dataset: Dataset, names: list[str], field: dict[int, Racer], optimum: Optimum, measure: str, against: str
) -> Scene:
    """`field` has each racer under its place among `names`. `against` is "passes", "updates" or "seconds"."""
    racers = list(field.values())
    times = [getattr(racer.trace, against)[racer.frames].astype(float) for racer in racers]
    every = np.unique(np.concatenate(times))
    clock = Clock.over(against, every)
    entries = {
        place: (names[place], own, getattr(racer, measure))
        for (place, racer), own in zip(field.items(), times, strict=True)
    }
    title = _race_title(measure, has_band=any(len(racer.loss) > 1 for racer in racers))
    floor = optimum.loss if optimum.exists and measure == "loss" else None
    chart = timelines.race_chart(title, clock, entries, floor, log=measure != "loss")
    if dataset.texts:  # words span no plane, so there is nothing to play
        return {"figure": chart}
    ticks = (
        np.append(0, np.geomspace(clock.low, clock.high, RACE_FRAMES)[1:])
        if clock.log
        else np.linspace(0, clock.high, RACE_FRAMES)
    )
    plane = Plane(Sample(dataset))
    surfaces = [
        plane.surface(racer.trace.weights[racer.frames], colour(place))
        | {"at": np.maximum(0, own.searchsorted(ticks * (1 + 1e-9), "right") - 1)}
        for (place, racer), own in zip(field.items(), times, strict=True)
    ]
    best, keys = stages.optimum_line(plane, optimum)
    return {
        "id": str(hash((*names, *(racer.loss[0, -1] for racer in racers)))),
        "stage": plane.race_scene([*surfaces, *best], keys),
        "timeline": {
            "fractions": clock.fractions(ticks).astype(np.float32),
            "labels": [f"{formats.number(tick)} {against}" for tick in ticks],
        },
        "charts": [chart],
    }


def one_update(dataset: Dataset, update: Update, row: int) -> Scene:
    return {"stage": stages.one_update(dataset, update, row)}


def accuracy_label(dataset: Dataset) -> str:
    return "Test accuracy" if len(dataset.test.y) else "Training accuracy"


def _tiles(run: Run, history: History, optimum: Optimum | None, majority: float) -> list[dict[str, Any]]:
    """Each holds a text for every frame, or one for all."""
    rows, correct = history.judged.rows, history.judged.correct.tolist()
    shares = {count: f"{count / rows:.1%}" for count in set(correct)}
    notes = {count: f"{count:,} of {rows:,} · majority {majority:.0%}" for count in shares}
    stop, why = headline(run.trace.stop, optimum), ending(run, optimum)
    return [
        {
            "label": accuracy_label(run.dataset),
            "value": [shares[count] for count in correct],
            "note": [notes[count] for count in correct],
        },
        {
            "label": "Training loss",
            "value": [formats.loss(value) for value in history.objective.tolist()],
            "note": [_best(optimum)],
        },
        {"label": f"After {counted(run.trace.iterations, 'iteration')}", "value": [stop], "note": [why]},
    ]


def _best(optimum: Optimum | None) -> str:
    if not optimum:
        return ""
    if optimum.exists:
        return f"optimum {formats.loss(optimum.loss)}"
    return "no finite optimum" if optimum.ruled_out else "optimum not found in time"
