"""Classes of words that several rules ask about. A list that only one rule needs stands beside it."""

from degsem_core.events.tree import words

GIVING = words(
    "accord afford allocate allot allow ask assign award bequeath bring buy charge concede deal deny feed forgive give "
    "grant guarantee hand issue leave lend loan offer owe pass pay permit present promise refuse sell send serve show "
    "spare teach tell throw"
)
NAMING = words(
    "acclaim appoint brand call choose christen consider create crown declare deem designate dub elect entitle label "
    "make name nickname ordain proclaim pronounce rename style term title vote"
)
NEVER_PASSIVE = words("arise arrive become come die fall go rise")
TIMES = words(
    "afternoon age autumn century day decade evening fortnight hour instant lifetime midnight millennium minute moment "
    "month morning night noon season second semester spring summer time today tomorrow tonight week weekend while "
    "winter year yesterday"
)
# "The right to vote": the infinitive says what the noun is of.
WITH_INFINITIVE = words(
    "ability attempt authority chance courage decision desire duty effort freedom intention leave liberty need "
    "obligation opportunity option permission plan power promise right strength time trouble willingness wish step"
)
