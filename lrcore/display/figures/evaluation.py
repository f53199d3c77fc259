"""Charts that judge a model and explain it."""

import numpy as np
import pandas as pd

from lrcore.analysis.metrics import Confusion, Ranking
from lrcore.display.figures.style import BLUES, GREY, INK, Figure, axis, colour, dots, figure, jitter, line, names_axis
from lrcore.model import Floats

_SHARE = {"range": [-0.03, 1.03], "dtick": 0.25, "hoverformat": ".3f"}
_DIAGONAL = line([0, 1], [0, 1], "", GREY, "dot", 1.5, hoverinfo="skip")
MOST_BARS = 25
MOST_IN_LEGEND = 10


def confusion_chart(confusion: Confusion, classes: tuple[str, ...], unit: str = "row") -> Figure:
    counts, few = confusion.counts, len(classes) <= 12
    cells = {
        "type": "heatmap",
        "z": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        "zmin": 0,
        "zmax": 1,
        "text": counts,
        "texttemplate": "%{text:,}" if few else "",
        "textfont": {"color": INK, "size": 22 if len(classes) <= 4 else 12},
        "hovertemplate": f"%{{text:,}} {unit}s<extra></extra>",
        "colorscale": BLUES,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    x, y = (
        names_axis(list(classes), 14, title="predicted", ticklabeloverflow="allow"),
        names_axis(list(classes), 14, title="true", autorange="reversed"),
    )
    return figure("Confusion matrix", [cells], x, y)


def ranking_charts(
    rankings: dict[int, Ranking], confusion: Confusion, classes: tuple[str, ...]
) -> tuple[Figure, Figure]:
    """ROC and precision against recall, each class against the rest. The dots are the confusion matrix's."""
    roc, precise, scores = [_DIAGONAL], [], confusion.per_class()
    for k, ranking in rankings.items():
        alarms = (confusion.counts[:, k].sum() - confusion.counts[k, k]) / (confusion.rows - confusion.counts[k].sum())
        name, recall = _legend_name(classes, k), [float(scores["recall"][k])]
        roc += [
            line(*_thinned(ranking.false_rate, ranking.true_rate), name, colour(k)),
            dots([float(alarms)], recall, "", colour(k), size=13),
        ]
        precise += [
            line(*_thinned(ranking.recall, ranking.precision), name, colour(k)),
            dots(recall, [float(scores["precision"][k])], "", colour(k), size=13),
        ]
    return (
        figure("ROC curve", roc, axis("false positive rate", **_SHARE), axis("true positive rate", **_SHARE)),
        figure("Precision and recall", precise, axis("recall", **_SHARE), axis("precision", **_SHARE)),
    )


def calibration_chart(
    bins: dict[int, tuple[Floats, Floats, np.ndarray]], classes: tuple[str, ...], unit: str = "row"
) -> Figure:
    hover = f"predicted %{{x:.2f}}, came true %{{y:.2f}}, in %{{customdata:,}} {unit}s<extra></extra>"
    traces = [
        line(
            predicted,
            observed,
            _legend_name(classes, k),
            colour(k),
            width=1.5,
            mode="lines+markers",
            customdata=rows,
            hovertemplate=hover,
            marker={"size": 5 + 14 * np.sqrt(rows / rows.sum())},
        )
        for k, (predicted, observed, rows) in bins.items()
    ]
    return figure(
        "Calibration",
        [_DIAGONAL, *traces],
        axis("predicted probability", **_SHARE),
        axis("share that came true", **_SHARE),
    )


def overlap_chart(feature: str, values: Floats, y: np.ndarray, classes: tuple[str, ...]) -> Figure:
    """Each class's values of one term, which shows where they fail to overlap."""
    offsets = jitter(len(y))
    traces = [
        dots(values[y == k], k + 0.5 * offsets[y == k], "", colour(k), size=7, hoverinfo="x")
        for k in range(len(classes))
    ]
    return figure(
        "The training rows, class by class",
        traces,
        axis(feature),
        names_axis(list(classes), 16),
        140 + 30 * len(classes),
    )


def contribution_chart(parts: pd.Series, label: str) -> Figure:
    shown = parts.iloc[np.argsort(-abs(parts.to_numpy()), kind="stable")[:MOST_BARS]]
    tints = [colour(1) if value > 0 else colour(0) for value in shown]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shown.to_numpy(),
        "marker": {"color": tints},
        "hovertemplate": "%{x:.4g}<extra></extra>",
    }
    if len(parts) > MOST_BARS:
        title = f"What moves the score for {label}: the largest {MOST_BARS}"
    else:
        title = f"What moves the score for {label}"
    x = axis("contribution to the score", zeroline=True, zerolinecolor=GREY)
    return figure(title, [bars], x, names_axis(list(shown.index), 22, autorange="reversed"), 90 + 28 * len(shown))


def image_strip(title: str, images: Floats, captions: list[str], signed: bool) -> Figure:
    """8 x 8 images, five in a row, each under its caption."""
    rows = -(-len(images) // 5)
    canvas, notes = np.full((rows * 11, 5 * 9), np.nan), []
    for place, (image, caption) in enumerate(zip(images, captions, strict=True)):
        top, left = 11 * (place // 5) + 3, 9 * (place % 5)
        canvas[top : top + 8, left : left + 8] = image
        notes.append({"x": left + 3.5, "y": top - 1.7, "text": caption, "showarrow": False})
    cells: dict[str, object] = {"type": "heatmap", "z": canvas, "showscale": False, "hoverinfo": "skip"}
    if signed:
        cells |= {"colorscale": [[0, colour(0)], [0.5, "#f4f4f4"], [1, "#d55e00"]], "zmid": 0}
    else:
        cells |= {"colorscale": [[0, "#f4f4f4"], [1, "#111111"]]}
    return figure(
        title,
        [cells],
        axis(visible=False),
        axis(visible=False, autorange="reversed", scaleanchor="x"),
        125 * rows,
        annotations=notes,
    )


def _legend_name(classes: tuple[str, ...], k: int) -> str:
    """A line without a name stays out of the legend."""
    if len(classes) > MOST_IN_LEGEND:
        return ""
    return classes[k]


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    kept = np.unique(np.linspace(0, len(x) - 1, 400).round().astype(int))
    return x[kept], y[kept]
