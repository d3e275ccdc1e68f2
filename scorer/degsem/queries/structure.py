"""Expectations beyond single fillers: which roles come next, and the senses into which fillers fall."""

from collections.abc import Sequence

import numpy as np

from degsem.reading.lexicon import Word
from degsem_core.base.arrays import Array
from degsem_core.model.graph import ANY_ROLE, Graph, Links

_PRIOR_EVENTS = 20  # how many joint observations weigh as much as what the words suggest apart


def next_roles(graph: Graph, event: Sequence[Word]) -> dict[str, float]:
    """The chance that another participant bears each role that is still open, likeliest first."""
    cues = [word for word in event if word.node >= 0]
    is_open = np.ones(len(graph.roles), bool)
    for word in event:
        is_open[[index for index, role in enumerate(graph.roles) if role == word.role]] = False

    def by_role(links: Links) -> Array:
        return np.bincount(links.target_role, links.counts, len(graph.roles)) * is_open

    apart = [by_role(graph.links(np.array([cue.node]), cue.role, ANY_ROLE)) for cue in cues]
    apart = [counts / counts.sum() for counts in apart if counts.any()]
    if not apart:
        return {}
    weights = _PRIOR_EVENTS * np.mean(apart, axis=0)
    if graph.has_every_hyperedge and len(last := cues[-graph.max_cues :]) > 1:
        weights += by_role(
            graph.joint_links(np.array([[cue.node for cue in last]]), [cue.role for cue in last], ANY_ROLE)
        )
    order = np.argsort(-weights, kind="stable")
    return {graph.roles[index]: float(weights[index] / weights.sum()) for index in order if weights[index]}


def sense_clusters(vectors: Array, clusters: int) -> Array:
    """A cluster number for each vector, by Ward's method, numbered in order of first appearance."""
    from scipy.cluster.hierarchy import fcluster, linkage

    labels = fcluster(linkage(vectors, "ward"), clusters, "maxclust") if len(vectors) > 1 else np.ones(len(vectors))
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels.tolist()), 1)}
    return np.array([numbers[label] for label in labels.tolist()], int)
