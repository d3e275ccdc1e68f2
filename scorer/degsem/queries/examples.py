"""The corpus sentences behind a count."""

import numpy as np

from degsem.composers.knowledge import Knowledge
from degsem.frames import Columns, columns_of
from degsem.reading.lexicon import log
from degsem_core.base.errors import DegsemError
from degsem_core.model.sentences import Example, events_beside, find_examples


def examples(knowledge: Knowledge, text: str, top: int) -> Columns:
    events, lexicon = events_beside(knowledge.store.original or knowledge.store.output), knowledge.lexicon
    [sentence] = knowledge.reader.read([text])
    if len(sentence.events) != 1:
        raise DegsemError(f'{text[:80]!r} has {len(sentence.events)} events. Give one, as in "arrest:root thief:obj".')
    # A word below the vocabulary's floor is unknown to the model, but its sentences are there.
    [words] = sentence.events
    lexemes = [lexicon.spell(np.array([word.node]))[0] if word.node >= 0 else word.lexeme for word in words]
    found = find_examples(events, [(lexeme, word.role) for lexeme, word in zip(lexemes, words, strict=True)], top)
    for word in words if not found else ():
        if word.node < 0:
            log.warning("%s", lexicon.describe_unknown(word.lexeme))
    return columns_of(Example._fields, found)
