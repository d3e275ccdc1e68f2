"""The thesis's equations in plain Python, written apart from the product, to check it against."""

import math
from collections import Counter, defaultdict
from itertools import combinations
from statistics import fmean, pstdev

import numpy as np

from corpora import TOY_EVENTS, participants

TOY = [participants(*event) for event, count in TOY_EVENTS.items() for _ in range(count)]


def weighted(events, size, alpha=0.75):
    """(cue, target) -> (count, lmi, z), where a member is (lexeme, role) and a cue is a sorted tuple of them."""
    counts = Counter()
    for event in events:
        for subset in combinations(sorted(set(event)), size):
            counts.update((tuple(m for m in subset if m != target), target) for target in subset)

    def keys(cue, target):
        return tuple(sorted(word for word, _ in cue)), target[0], (*sorted(role for _, role in cue), target[1])

    sums = Counter(), Counter(), Counter()
    for edge, count in counts.items():
        for table, key in zip(sums, keys(*edge), strict=True):
            table[key] += count
    total, smoothed = sum(counts.values()), sum(count**alpha for count in sums[1].values())
    lmi, lists = {}, defaultdict(list)
    for (cue, target), count in counts.items():
        f1, f2, roles = (table[key] for table, key in zip(sums, keys(cue, target), strict=True))
        lmi[cue, target] = count * math.log(count * total * smoothed / (f1 * f2**alpha * roles))
        lists[cue, target[1]].append(lmi[cue, target])

    def z(cue, target):
        values = lists[cue, target[1]]
        return (lmi[cue, target] - fmean(values)) / pstdev(values) if pstdev(values) > 1e-9 else 0

    return {edge: (count, lmi[edge], z(*edge)) for edge, count in counts.items()}


PAIRS = weighted(TOY, 2)
LEMMAS = sorted({lexeme[:-2] for event in TOY for lexeme, _ in event} - {"NAME"})
_random = np.random.default_rng(7)
VECTORS = {lemma: np.round(_random.uniform(-0.4, 1, 12) * _random.uniform(1, 3), 3) for lemma in [*LEMMAS, "pupil"]}
VECTORS["pupil"] = VECTORS["student"] + 0.05  # has a vector, and no events


def unit(vector):
    return vector / np.linalg.norm(vector)


def cos(a, b):
    return float(unit(a) @ unit(b))


def fillers(lemma, role, target, by="lmi"):
    cue = ((f"{lemma}/{'V' if role == 'root' else 'N'}", role),)
    rows = [(word[:-2], count, lmi, z) for (c, (word, r)), (count, lmi, z) in PAIRS.items() if (c, r) == (cue, target)]
    weights = [(word, {"lmi": lmi, "z": z, "pmi": lmi / count}[by]) for word, count, lmi, z in rows if lmi > 0]
    return ranked(item for item in weights if item[0] != "NAME")


def ranked(items):
    return sorted((item for item in items if item[1] > 0), key=lambda item: (-item[1], item[0]))


def centroid(items, size=20):
    top = items[:size]
    return sum(weight * unit(VECTORS[word]) for word, weight in top) / sum(w for _, w in top) if top else np.zeros(12)


def reweighted(items, context):
    return ranked((word, cos(VECTORS[word], context)) for word, _ in items)


def active_context(words, role, list_size=50, centroid_size=20):
    """§6.3.2, for words given as (lemma, role)."""
    total = np.zeros(12)
    for lemma, own in words:
        items = [(lemma, 1)] if own == role else fillers(lemma, own, role)[:list_size]
        total = total + centroid(reweighted(items, total) if own != role and total.any() else items, centroid_size)
    return total
