"""A word's neighbourhood as a NetworkX graph."""

import networkx as nx
import numpy as np

from degsem.composers.knowledge import Knowledge
from degsem.queries.neighbors import s_neighbors
from degsem.reading.lexicon import Word
from degsem_core.base import names


def subgraph(knowledge: Knowledge, word: Word, top: int) -> nx.MultiDiGraph:
    """The word, its top s-neighbours, and every pair of positive weight among them."""
    lexicon = knowledge.lexicon
    lexemes = list(dict.fromkeys([word.lexeme, *s_neighbors(knowledge, word, None, top, placeholders=False)["lexeme"]]))
    nodes = np.array([lexicon.node(lexeme) for lexeme in lexemes])
    graph = nx.MultiDiGraph()
    for lexeme, node in zip(lexemes, nodes, strict=True):
        graph.add_node(lexeme, word_class=names.class_of(lexeme), frequency=int(lexicon.frequency[node]))
    for lexeme, node in zip(lexemes, nodes, strict=True):
        pairs, lmi = knowledge.graph.pairs(int(node))
        for row in np.flatnonzero(np.isin(pairs.target, nodes) & (lmi > 0)):
            graph.add_edge(
                lexeme,
                lexicon.spell(pairs.target[[row]])[0],
                key=graph.number_of_edges(),
                cue_role=knowledge.graph.roles[pairs.cue_role[row]],
                target_role=knowledge.graph.roles[pairs.target_role[row]],
                count=int(pairs.counts[row]),
                weight=float(lmi[row]),
            )
    return graph


def graphml_text(graph: nx.MultiDiGraph) -> str:
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *nx.generate_graphml(graph), ""])
