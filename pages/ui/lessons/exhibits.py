"""What a lesson puts on the screen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import streamlit as st

from lrcore.display.figures.style import GREY, INK, axis, colour, dots, figure, jitter, line
from lrcore.display.figures.timelines import TEST
from lrcore.display.figures.tuning import contour
from lrcore.experiment import BATCH_DESCENT
from lrcore.model.scores import probabilities, scores
from pages.ui.lessons import faulty, measures
from pages.ui.lessons.lesson import Trial
from pages.ui.sections import training
from pages.ui.sections.compare import race
from pages.ui.sections.evaluate import quality
from pages.ui.session import compute
from pages.ui.widgets import player, tiles


def _training(trial: Trial) -> None:
    training.play(trial.run.experiment, training.LESSON)  # waits for the whole run, which the challenge needs


def _training_and_landscape(trial: Trial) -> None:
    _training(trial)
    race.show_landscape(trial.experiment, (trial.experiment.solver,))


def _race(trial: Trial) -> None:
    solver = trial.experiment.solver
    race.play(trial.experiment, (replace(solver, optimizer=BATCH_DESCENT, schedule="constant"), solver))


def _by_hand(trial: Trial) -> None:
    dataset, weights = trial.run.dataset, measures.by_hand(trial)
    X, y = dataset.train.X, dataset.train.y
    x = np.linspace(X.min(), X.max(), 300)
    z, offsets = scores(x[:, None], weights), 0.1 * jitter(len(y))
    traces = [
        *(
            dots(X[y == k, 0], k + offsets[y == k], name, colour(k), size=7, hoverinfo="skip")
            for k, name in enumerate(dataset.classes)
        ),
        line(x, measures.straight_line(trial) @ [np.ones(len(x)), x], "linear regression", TEST, "dash"),
        line(x, (z[:, 0] > 0).astype(float), "your step", GREY, "dot"),
        line(x, probabilities(z)[:, 1], "your sigmoid", INK, width=4),
    ]
    player.chart(
        figure(
            "Three ways to fit 0s and 1s",
            traces,
            axis("radius x, as a z-score"),
            axis("label, or prediction", hoverformat=".3f"),
            400,
        ),
        "by-hand",
    )


def _two_surfaces(trial: Trial) -> None:
    grid = np.linspace(-10.5, 10.5, 36)
    weights = np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 1, 2)
    surfaces = compute.cached(trial.experiment, "surfaces", lambda: measures.both_losses(trial, weights))
    with st.container(horizontal=True, key="charts"):
        for title, surface, path in zip(
            ("Log-loss", "Squared error"), surfaces, measures.both_descents(trial), strict=True
        ):
            traces = [
                contour(grid, grid, surface.reshape(len(grid), -1), logarithmic=False),
                line(path[:, 0, 0], path[:, 0, 1], "100 steps", TEST, width=4, hoverinfo="skip"),
                dots(path[0, :, 0], path[0, :, 1], "start", TEST, size=11),
                dots(trial.run.weights[:, 0], trial.run.weights[:, 1], "best fit", INK, "star", 14),
            ]
            edges = {"range": [grid[0], grid[-1]], "showgrid": False}
            player.chart(figure(title, traces, axis("intercept b", **edges), axis("weight w", **edges), 400), title)


def _threshold(trial: Trial) -> None:
    judged, threshold = quality.assessment(trial.run), trial.knobs["threshold"]
    tiles.show(judged.headlines(threshold)[:4])
    with st.container(horizontal=True, key="charts"):
        for place, chart in enumerate(judged.figures(threshold)[:3]):
            player.chart(chart, f"threshold-{place}")


def _bug(trial: Trial) -> None:
    bug, runs = faulty.BUGS[trial.knobs["bug"]], faulty.comparison(trial.knobs["bug"])
    left, right = st.columns(2, gap="medium")
    left.code(bug.code)
    if trial.knobs["verdict"] == bug.name:
        left.caption("The right line is:")
        left.code(bug.mended)
    x, draw = np.arange(len(runs.right)), dots if runs.against == "seed" else line
    with right:
        traces = [draw(x, runs.right, "right version", colour(0)), draw(x, runs.wrong, "this program", TEST)]
        player.chart(
            figure("Both, really run", traces, axis(runs.against), axis(runs.measure, rangemode="tozero")), "bug-chart"
        )


EXHIBITS: dict[str, Callable[[Trial], None]] = {
    "training": _training,
    "training and landscape": _training_and_landscape,
    "race": _race,
    "by hand": _by_hand,
    "two surfaces": _two_surfaces,
    "threshold": _threshold,
    "bug": _bug,
}
