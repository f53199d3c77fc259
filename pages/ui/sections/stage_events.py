"""What the visitor does in the player, and what each thing changes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lrcore import SettingError, limits
from lrcore.display.figures.plane import Plane
from lrcore.display.figures.sample import Sample
from lrcore.display.player import by_hand
from lrcore.experiment import BATCH_DESCENT
from pages.ui.session import compute, state
from pages.ui.session.view import CHOICES, UNSET

WEIGHT_DIGITS = 8  # of weights set by hand: the loss stays as it was shown, and the link stays short


def handle(event: dict[str, Any]) -> None:
    ((name, value),) = event.items()
    _ACTIONS[name](value)


def _show(picture: str) -> None:
    state.visit().look(picture=CHOICES["picture"].check("picture", picture))


def _set_axis(place: int, column: int) -> None:
    here = state.visit()
    dataset = compute.dataset(here.experiment)
    axes = list(dataset.axes)
    if len(axes) < 2 or not 0 <= column < len(dataset.terms.inputs):  # from a picture that has since been replaced
        return
    if axes[1 - place] == column:
        axes[1 - place] = axes[place]
    axes[place] = column
    here.change(axes=tuple(dataset.terms.inputs[j] for j in axes))


def _add(point: list[float]) -> None:
    _edit(_with(point, {}))


def _remove(click: dict[str, Any]) -> None:
    _edit(_without(click))


def _move(drag: dict[str, Any]) -> None:
    """A row of the table is removed, and a point is added in its stead."""
    _edit(_with(drag["to"], _without(drag)))


def _without(click: dict[str, Any]) -> dict[str, Any]:
    """An added point is known by its place among those that the browser showed, which may be a click behind."""
    preparation, row = state.visit().experiment.preparation, click["row"]
    if row >= 0:
        return {"removed": (*preparation.removed, row)}
    gone = tuple(click["of"][-1 - row])
    return {"added": tuple(point for point in preparation.added if point != gone)}


def _with(point: list[float], changes: dict[str, Any]) -> dict[str, Any]:
    experiment = state.visit().experiment
    dataset, preparation = compute.dataset(experiment), experiment.preparation
    label, x, y = point
    if not dataset.axes:  # from a picture that has since been replaced
        return changes
    rounded = label, *Plane(Sample(dataset)).point_at(x, y)
    axes = preparation.axes
    if len(dataset.terms.inputs) > 2:  # left to choose themselves, the axes could change under the points
        axes = tuple(dataset.terms.inputs[j] for j in dataset.axes)
    return changes | {"added": (*changes.get("added", preparation.added), rounded), "axes": axes}


def _edit(changes: dict[str, Any]) -> None:
    here = state.visit()
    for name in "added", "removed":
        if len(changes.get(name, ())) > limits.POINTS:
            here.notices.warn(f"A link holds at most {limits.POINTS} {name} points. Restore the points first.")
            return
    here.change(**changes)


def _hold_line(line: list[float]) -> None:
    with suppress(SettingError):  # too steep for a link to hold
        state.visit().look(line=CHOICES["line"].check("line", line))


def _descend(weights: list[float]) -> None:
    here = state.visit()
    dataset = compute.dataset(here.experiment)
    if not by_hand.is_possible(dataset) or len(weights) != 1 + len(dataset.axes):  # the picture has been replaced
        return
    changes: dict[str, Any] = {"start_weights": tuple(float(f"{weight:.{WEIGHT_DIGITS}g}") for weight in weights)}
    if not here.experiment.solver.first_order and here.may_change(["optimizer"]):
        changes["optimizer"] = BATCH_DESCENT
    here.change(**changes)
    here.look(picture="boundary", step=UNSET, line=())


def _stop(_: object) -> None:
    if job := state.visit().job:
        job.stopped = True


def _inspect(update: int) -> None:
    state.visit().look(step=int(update), update=max(1, int(update)), row=0)
    state.visit().go_to("steps")


def _note_playhead(update: int | None) -> None:
    here = state.visit()
    sharing = here.sharing
    if update is not None and (update, here.experiment) != (sharing.playhead, sharing.step_of):
        sharing.step, sharing.step_of = int(update), here.experiment
    sharing.playhead = update


_ACTIONS: dict[str, Callable[[Any], None]] = {
    "picture": _show,
    "across": lambda column: _set_axis(0, column),
    "up": lambda column: _set_axis(1, column),
    "add": _add,
    "remove": _remove,
    "move": _move,
    "line": _hold_line,
    "descend": _descend,
    "stop": _stop,
    "inspect": _inspect,
    "playhead": _note_playhead,
}
