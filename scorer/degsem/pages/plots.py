"""The thesis's plots, as images that a page can hold inline."""

import base64
import io
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import rankdata

from degsem.evaluation.ratings import HIGHEST, LOWEST, THRESHOLD, RatingAnalysis
from degsem.evaluation.tables import Table
from degsem.evaluation.task import PARTS
from degsem.frames import records
from degsem_core.base.arrays import Array

# Users' words reach the labels, where a $ must not open a formula.
STYLE = {
    "font.family": "sans-serif",
    "text.parse_math": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_LOOKS = {"true": ("#2456b3", "", "o"), "random": ("#b3401f", "///", "x")}  # colour, hatching, marker
_MARKERS, _DASHES = "osv^DxP*", ("-", "--", ":")
_RATINGS = (LOWEST - 0.2, HIGHEST + 0.2)


class Plot(NamedTuple):
    """Its panels stand side by side, or on a phone one under another."""

    title: str
    panels: list[str]
    composer: str | None = None


def _panel(height: float = 3.2) -> Axes:
    return Figure(figsize=(3.7, height), layout="constrained").subplots()


def _image(axes: Axes) -> str:
    svg = io.BytesIO()
    axes.figure.figure.savefig(svg, format="svg", metadata={"Date": None}, transparent=True)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _legend(axes: Axes, columns: int) -> None:
    axes.figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9, columnspacing=1)


def composers(table: Table, datasets: Sequence[str]) -> Plot:
    """Bars for our scores, and a mark for each published one."""
    cells, panels = table.cells(), []
    places, values = np.arange(len(cells)), np.array([row[1 : len(datasets) + 1] for row in cells], float)
    for column, dataset in enumerate(datasets):
        axes, (ours, theirs) = _panel(0.2 * len(cells) + 1), values[:, column].T
        axes.barh(places, ours, color="#9db6e4", label="ours")
        axes.plot(theirs, places, "|", color="black", markersize=10, markeredgewidth=2, label="published")
        axes.set(yticks=places, yticklabels=[row[0][0] for row in cells], ylim=(len(cells), -1))
        axes.set(xlabel=dataset, xlim=(np.nanmin(values, initial=0), 1))
        _legend(axes, 2)
        panels.append(_image(axes))
    return Plot("Every composer", panels)


def by_head_noun(table: Table) -> Iterator[Plot]:
    heads, rows = list(table.columns)[1:-1], records(table.columns)
    maps, ranks = [], []
    for part in PARTS:
        chosen = [row for row in rows if row["model"].split()[0] == part]
        values = np.array([[row[head] for head in heads] for row in chosen], float)
        heard = [row["model"].split()[1] for row in chosen]
        maps.append(_lines(part, heard, heads, values, "MAP", (0, 1)))
        ranks.append(_lines(part, heard, heads, rankdata(-values, axis=1), "rank", (len(heads) + 0.5, 0.5)))
    yield Plot("Figures 7.1 to 7.3: MAP by head noun", maps, table.composer)
    yield Plot("Figures 7.1 to 7.3: the head nouns' ranks", ranks, table.composer)


def _lines(title: str, heard: list[str], heads: list[str], values: Array, unit: str, span: tuple[float, float]) -> str:
    axes = _panel(4)
    for head, line, marker, dashes in zip(heads, values.T, cycle(_MARKERS), cycle(_DASHES), strict=False):
        axes.plot(heard, line, marker=marker, linestyle=dashes, markersize=5, linewidth=1.2, label=head[:14])
    axes.set(title=title, ylabel=unit, ylim=span)
    axes.set_xticks(range(len(heard)), heard, rotation=35, ha="right")
    _legend(axes, 3)
    return _image(axes)


def ratings(analysis: RatingAnalysis) -> Iterator[Plot]:
    means, variances, both = _panel(), _panel(), _panel()
    for group, rows in analysis.groups.items():
        spread, (colour, hatch, marker) = analysis.variances[rows], _LOOKS[group]
        bars: dict[str, Any] = {"alpha": 0.6, "color": colour, "hatch": hatch, "label": group}
        means.hist(analysis.means[rows], np.linspace(LOWEST, HIGHEST, 19).tolist(), **bars)
        variances.hist(spread[~np.isnan(spread)], 18, **bars)
        both.scatter(analysis.means[rows], spread, s=14, alpha=0.6, color=colour, marker=marker, label=group)
    means.set(xlabel="mean rating", ylabel="items", xlim=_RATINGS)
    variances.set(xlabel="variance of an item's ratings", ylabel="items")
    both.set(xlabel="mean rating", ylabel="variance", xlim=_RATINGS)
    for axes in (means, variances, both):
        _legend(axes, 2)
    yield Plot("Figures 6.1 to 6.3: ratings and their variance", list(map(_image, (means, variances, both))))

    yield Plot(
        "Figure 6.4: ratings by head noun", [_boxes(group, analysis.by_head_noun(group)) for group in analysis.groups]
    )
    low = analysis.means <= THRESHOLD
    sides = {f"≤ {THRESHOLD}": low, f"> {THRESHOLD}": ~low}
    classes = [
        _boxes(group, {name: analysis.means[side & rows] for name, side in sides.items()})
        for group, rows in analysis.groups.items()
    ]
    yield Plot("Figure 7.4: ratings in the classes of Table 7.9", classes)


def _boxes(group: str, samples: dict[str, Array]) -> str:
    axes = _panel()
    if samples:
        drawn = axes.boxplot(list(samples.values()), patch_artist=True, medianprops={"color": "black"})
        for box in drawn["boxes"]:
            box.set(facecolor=_LOOKS[group][0], alpha=0.55)
        axes.set_xticklabels([name[:14] for name in samples], rotation=35, ha="right")
    axes.set(title=f"{group} items", ylabel="mean rating", ylim=_RATINGS)
    return _image(axes)
