"""What Wikipedia's common templates put into a sentence. Any other leaves a hole there."""

import re
from collections.abc import Callable, Iterable

from degsem_core.corpus.passages import HOLE

_NOTES = re.compile(
    r"(cit(e|ation)|sfn|efn|refn|harv|ref |note |page need|failed|better|dead link|full cit|verif|unreliable|update).*"
    r"|.* (needed|inline)|cn|fact|r|rp|ref|note|when|who|whom|by whom|which|where|why|clarify|vague|dubious|anchor|sic"
    r"|#tag:ref|according to whom|clear|-"
)
_CONSTANTS = {
    **dict.fromkeys(["snd", "spnd", "sndash", "spaced ndash", "spaced en dash", "dash"], " – "),
    **dict.fromkeys(["mdash", "em dash", "emdash", "mdashb"], " — "),
    **dict.fromkeys(["ndash", "en dash", "endash"], "–"),
    **dict.fromkeys(["nbsp", "space", "spaces", "thinsp"], " "),
    **{"'": "'", "'s": "'s", "' \"": "'\"", "\" '": "\"'", "=": "=", "shy": "", "nbhyph": "-"},
}
_FIRST = "abbr angbr big em ill lang-.+ langx-.+ nihongo nobr nowrap sc small smallcaps smaller strong val var"
_LAST = "lang langx transl transliteration w wikt wikt-lang"
_UNITS = {
    **{"km": "kilometres", "m": "metres", "cm": "centimetres", "mm": "millimetres", "mi": "miles", "ft": "feet"},
    **{"in": "inches", "yd": "yards", "nmi": "nautical miles", "km2": "square kilometres", "m2": "square metres"},
    **{"sqmi": "square miles", "sqft": "square feet", "ha": "hectares", "acre": "acres", "kg": "kilograms"},
    **{"g": "grams", "t": "tonnes", "lb": "pounds", "oz": "ounces", "l": "litres", "L": "litres", "kn": "knots"},
    **dict.fromkeys(["C", "F", "°C", "°F"], "degrees"),
}
_RANGES = ("to", "and", "or", "by", "-", "–", "x")


def _measure(name: str, parts: list[str]) -> str:
    """{{convert|3|to|5|km|mi}}"""
    numbers = 3 if parts[1] in _RANGES else 1
    return " ".join([*parts[:numbers], _UNITS.get(parts[numbers], parts[numbers])])


_WORDINGS: list[tuple[str, Callable[[str, list[str]], str]]] = [
    (_FIRST.replace(" ", "|"), lambda name, parts: parts[0] or parts[1]),
    (_LAST.replace(" ", "|"), lambda name, parts: parts[-1]),
    ("convert|cvt", _measure),
    ("as of", lambda name, parts: f"As of {parts[0]}"),
    (r"circa|c\.", lambda name, parts: " ".join(["circa", *parts[:1]])),
    ("s?frac", lambda name, parts: "/".join(parts[-2:])),
    (r"us\$|usd|gbp|eur", lambda name, parts: f"${parts[0]}"),
    ("formatnum:.*", lambda name, parts: name.partition(":")[2]),
    ("uss|hms|hmas|sms|rms|ss|mv", lambda name, parts: f"{name.upper()} {parts[0]}"),
]


def template_text(name: str, parameters: Iterable[str]) -> str:
    """`parameters` are the unnamed ones."""
    name = name.strip().lower().replace("_", " ")
    if name in _CONSTANTS or _NOTES.fullmatch(name):
        return _CONSTANTS.get(name, "")
    wording = next((wording for names, wording in _WORDINGS if re.fullmatch(names, name)), None)
    try:
        return wording(name, list(parameters)) if wording else HOLE
    except IndexError:
        return HOLE
