"""The two ways to query the graph (Table 5.2)."""

from degsem.composers.knowledge import Knowledge
from degsem.frames import Columns
from degsem.reading.lexicon import Word
from degsem_core.base.errors import DegsemError
from degsem_core.model.graph import ANY_ROLE


def s_neighbors(knowledge: Knowledge, cue: Word, target: str | None, top: int, placeholders: bool) -> Columns:
    lexicon = knowledge.lexicon
    if cue.node < 0:
        raise DegsemError(lexicon.describe_unknown(cue.lexeme))
    found = knowledge.graph.best_fillers(cue.node, cue.role or ANY_ROLE, target or ANY_ROLE, top, placeholders)
    return {"lexeme": lexicon.spell(found.nodes), "count": found.counts, "lmi": found.lmi, "z": found.z}


def p_neighbors(knowledge: Knowledge, cue: Word, top: int) -> Columns:
    if cue.row < 0:
        raise DegsemError(knowledge.lexicon.describe_unknown(cue.lexeme))
    nodes, cosines = knowledge.similar(cue.row, top, knowledge.lexicon.offered())
    return {"lexeme": knowledge.lexicon.spell(nodes), "cosine": cosines}
