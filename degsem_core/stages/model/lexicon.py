"""The model's lexicon: each lexeme's counts and vector, and the written forms that stand for it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded, glue
from degsem_core.base.manifest import Output
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.counts import total_counts
from degsem_core.model.layout import Lexicon
from degsem_core.model.space import Space, as_keys


def gather_lexicon(cluster: Cluster, share: float, graph: Output, lemmas: Output, words: Space) -> Lexicon:
    table = (graph / "lexemes.parquet").read_table()
    lexemes, in_graph = table["lexeme"].to_pylist(), cluster.share(table["lexeme"].combine_chunks())

    def of_graph(forms: pa.Table) -> pa.Table:
        return forms.filter(pc.is_in(forms["lexeme"], in_graph()))

    forms, form_nodes = _inflections(total_counts(cluster, share, lemmas.table("forms"), of_graph), in_graph())
    rows = words.rows(lexemes)
    return Lexicon(
        lexemes=as_keys(lexemes),
        classes=np.array([names.CLASSES.index(names.class_of(lexeme)) for lexeme in lexemes], np.int8),
        frequency=table["frequency"].to_numpy(),
        pair_count=table["pair_count"].to_numpy(),
        vector_rows=rows,
        borrows=rows != words.own_rows(lexemes),
        forms=forms,
        form_nodes=form_nodes,
    )


def _inflections(forms: pa.Table, lexemes: pa.Array) -> tuple[Array, Array]:
    """Each written form with a class, such as `mice/N`, and the node that it most often stands for."""
    forms = forms.take(np.argsort(-forms["count"].to_numpy(), kind="stable"))
    tagged = glue(forms["form"], pc.utf8_slice_codeunits(forms["lexeme"], -2), "")
    keys, first = np.unique(as_keys(tagged.to_pylist()), return_index=True)
    return keys, Coded.of(forms["lexeme"]).index_in(lexemes)[first]
