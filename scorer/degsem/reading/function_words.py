"""English function words, for the places where text is read without a parser."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("a an the my your his her its our their")
QUANTIFIERS = _words("this that these those some any each every no another")
PEOPLE = _words("i me you he him she her we us")
BE = _words("am is are was were be been being")
AUXILIARIES = BE | _words("have has had having do does did will would shall should can could may might must to")
NEGATORS = _words("not never cannot")
PREPOSITIONS = _words(
    "about above across after against along among around at before behind below beside between by during for from in "
    "inside into near of off on onto out outside over through to toward towards under until up upon with without"
)
CONJUNCTIONS = _words("and or but that which who whom whose when while because if as than")
FUNCTION_WORDS = DETERMINERS | QUANTIFIERS | PEOPLE | AUXILIARIES | NEGATORS | PREPOSITIONS | CONJUNCTIONS
