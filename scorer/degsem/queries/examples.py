"""The corpus sentences behind a count."""

from collections.abc import Sequence

import numpy as np

from degsem.composers.knowledge import Knowledge
from degsem.frames import Columns, columns_of
from degsem.reading.lexicon import Word, log
from degsem_core.base.errors import DegsemError
from degsem_core.model.sentences import Example, events_beside, find_examples


def examples(knowledge: Knowledge, text: str, top: int) -> Columns:
    [sentence] = knowledge.reader.read([text])
    if len(sentence.events) != 1:
        raise DegsemError(f'{text[:80]!r} has {len(sentence.events)} events. Give one, as in "arrest:root thief:obj".')
    [words] = sentence.events
    found = sentences_with(knowledge, words, top)
    for word in words if not found else ():
        if word.node < 0:
            log.warning("%s", knowledge.lexicon.describe_unknown(word.lexeme))
    return columns_of(Example._fields, found)


def sentences_with(knowledge: Knowledge, words: Sequence[Word], top: int) -> list[Example]:
    knowledge.store.require("corpus text")
    events, spell = events_beside(knowledge.store.original or knowledge.store.output), knowledge.lexicon.spell
    # A word below the vocabulary's floor is unknown to the model, but its sentences are there.
    wanted = [(spell(np.array([word.node]))[0] if word.node >= 0 else word.lexeme, word.role) for word in words]
    return find_examples(events, wanted, top)
