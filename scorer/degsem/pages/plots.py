"""The thesis's plots, as images that a page can hold inline."""

import base64
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import rankdata

from degsem.evaluation.ratings import HIGHEST, LOWEST, THRESHOLD, RatingAnalysis
from degsem.evaluation.tables import Table
from degsem.frames import records

# Users' words reach the labels, where a $ must not open a formula.
STYLE = {"text.parse_math": False, "svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
_COLOURS = {"true": "#2456b3", "random": "#b3401f"}


class Plot(NamedTuple):
    title: str
    image: str


def _figure(height: float = 3.4) -> Figure:
    return Figure(figsize=(10, height), layout="constrained")


def _plot(title: str, figure: Figure) -> Plot:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Plot(title, "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode())


def composers(table: Table) -> Plot:
    """Bars for our scores, and a mark for each published one."""
    (_, *datasets), cells = table.columns, table.cells()
    figure, places = _figure(0.24 * len(cells) + 1), np.arange(len(cells))
    for column, axes in enumerate(figure.subplots(1, len(datasets), sharey=True, squeeze=False)[0], 1):
        ours, theirs = np.array([row[column] for row in cells], float).T
        axes.barh(places, ours, color="#9db6e4", label="ours")
        axes.plot(theirs, places, "|", color="black", markersize=11, markeredgewidth=2, label="published")
        axes.set(
            title=datasets[column - 1], yticks=places, yticklabels=[row[0][0] for row in cells], ylim=(len(cells), -1)
        )
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return _plot("Every composer", figure)


def by_head_noun(table: Table) -> Iterator[Plot]:
    heads, rows = list(table.columns)[1:-1], records(table.columns)
    for number, part in enumerate(("LM", "AC", "LM+AC"), 1):
        chosen = [row for row in rows if row["model"].split()[0] == part]
        maps = np.array([[row[head] for head in heads] for row in chosen], float)
        figure = _figure()
        for axes, values, label in zip(
            figure.subplots(1, 2), (maps, rankdata(-maps, axis=1)), ("MAP", "rank"), strict=True
        ):
            lines = axes.plot([row["model"].split()[1] for row in chosen], values, marker="o")
            axes.set_ylabel(label)
            axes.tick_params(axis="x", labelsize=8, labelrotation=20)
        axes.invert_yaxis()
        figure.legend(lines, heads, loc="outside right center", frameon=False)
        yield _plot(f"Figure 7.{number}: {part} by head noun", figure)


def ratings(analysis: RatingAnalysis) -> Iterator[Plot]:
    figure = _figure()
    means, variances, both = figure.subplots(1, 3)
    for group, rows in analysis.groups.items():
        spread = analysis.variances[rows]
        means.hist(
            analysis.means[rows], np.linspace(LOWEST, HIGHEST, 19), alpha=0.6, color=_COLOURS[group], label=group
        )
        variances.hist(spread[~np.isnan(spread)], 18, alpha=0.6, color=_COLOURS[group])
        both.scatter(analysis.means[rows], spread, s=8, alpha=0.5, color=_COLOURS[group])
    means.set(xlabel="mean rating", ylabel="items")
    variances.set(xlabel="variance, where an item has several ratings", ylabel="items")
    both.set(xlabel="mean rating", ylabel="variance")
    means.legend(frameon=False)
    yield _plot("Figures 6.1 to 6.3: ratings and their variance", figure)

    by_head = {
        (head, group): values for group in analysis.groups for head, values in analysis.by_head_noun(group).items()
    }
    yield _boxes("Figure 6.4: ratings by head noun", dict(sorted(by_head.items())))
    low = analysis.means <= THRESHOLD
    sides = {f"≤ {THRESHOLD}": low, f"> {THRESHOLD}": ~low}
    classes = {
        (name, group): analysis.means[side & rows]
        for name, side in sides.items()
        for group, rows in analysis.groups.items()
    }
    yield _boxes("Figure 7.4: ratings in the classes of Table 7.9", classes)


def _boxes(title: str, samples: dict[tuple[str, str], np.ndarray]) -> Plot:
    figure = _figure()
    axes = figure.subplots()
    boxes = axes.boxplot(list(samples.values()), patch_artist=True, medianprops={"color": "black"})["boxes"]
    for box, (_, group) in zip(boxes, samples, strict=True):
        box.set(facecolor=_COLOURS[group], alpha=0.55)
    axes.set_xticklabels(["\n".join(key) for key in samples], fontsize=7)
    axes.set_ylabel("mean rating")
    return _plot(title, figure)
