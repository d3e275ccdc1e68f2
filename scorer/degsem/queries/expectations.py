"""What a context leads one to expect: a role's fillers or, with no role, the roles to come."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from degsem.composers.scoring import Scorer
from degsem.queries.structure import next_roles, sense_clusters
from degsem.reading.roles import default_class
from degsem.reading.sentences import Sentence
from degsem_core.base.errors import DegsemError


def fillers(
    scorer: Scorer, context: Sentence, role: str, top: int, placeholders: bool = False, clusters: int | None = None
) -> dict[str, Any]:
    nodes, scores, probabilities, entropy = scorer.expect(context, role, top, placeholders)
    found = {"lexeme": scorer.knowledge.lexicon.spell(nodes), "score": scores}
    if "surprisal" in scorer.composer.fit_columns:
        found["probability"] = np.full(len(nodes), np.nan) if probabilities is None else probabilities
        found["entropy"] = np.full(len(nodes), entropy)
    if clusters:
        found["cluster"] = sense_clusters(scorer.knowledge.store.event_vectors[nodes], clusters)
    return found


def expectations(
    scorer: Scorer, texts: Sequence[str], role: str | None, top: int, placeholders: bool, clusters: int | None
) -> Iterator[dict[str, Any]]:
    """A table for each text. A blank gives its role, unless one is named."""
    reader, role = scorer.knowledge.reader, role and scorer.knowledge.lexicon.role(role)
    blanks = [reader.has_blank(text) for text in texts]
    if role is None and any(blanks) and not all(blanks):
        raise DegsemError(f"{texts[blanks.index(False)][:80]!r} has no blank, as the others do. Add ___, or a role.")
    gapped = [text for text, blank in zip(texts, blanks, strict=True) if blank]
    gaps = iter(reader.read_gaps(gapped, [role and default_class(role)] * len(gapped)))
    sentences = iter(reader.read([text for text, blank in zip(texts, blanks, strict=True) if not blank]))
    for text, blank in zip(texts, blanks, strict=True):
        if blank:
            context, read_as = next(gaps)
            found = fillers(scorer, context, role or read_as, top, placeholders, clusters)
            yield found if role else found | {"role": [read_as or None] * len(found["lexeme"])}
        elif role:
            yield fillers(scorer, reader.beside(text, next(sentences), role), role, top, placeholders, clusters)
        else:
            [sentence] = scorer.known([next(sentences)])
            roles = list(next_roles(scorer.knowledge.graph, (sentence.events or [()])[-1]).items())[:top]
            yield {"role": [name for name, _ in roles], "probability": [chance for _, chance in roles]}
