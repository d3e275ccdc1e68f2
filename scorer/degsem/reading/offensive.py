"""Slurs, obscenities and sexual terms, which `suggest` offers only on request. No score or probability heeds this."""

import re

_STEMS = (
    "bastard|bestialit|bisexual|bitch|blowjob|brothel|clitor|concubin|copulat|cunnil|cunt|dildo|ejaculat|erotic|"
    "fagg|fellat|fetish|fondl|fornicat|fuck|genital|harlot|heterosexual|homosexual|incest|intercourse|masturbat|molest|"
    "mulatt|negr[oe]|nigg|orgasm|pa?edophil|pederast|penetrat|porn|prostitut|scrot|seduc|sex|shit|slut|sodom|testic|"
    "transsexual|transvest|vagin|vibrator|whore"
)
_WORDS = (
    "anal|anus|arousal|arse|arsehole|ass|asshole|bondage|boob|bosom|breast|bugger|buttock|chinaman|chink|cock|coitus|"
    "condom|coolie|coon|courtesan|crap|cripple|cum|dago|darkey|darkie|darky|dick|dyke|erection|eskimo|fag|foreplay|"
    "foreskin|gay|gipsy|gook|grope|gypsy|hooker|hottentot|idiot|imbecile|injun|jap|jewess|kaffir|kike|lesbian|midget|"
    "moron|nipple|nude|nudity|orgy|paki|penis|phallus|pickaninny|pimp|piss|prick|pussy|queer|rape|rapist|ravish|rectum|"
    "redskin|retard|savage|semen|sperm|spic|squaw|stripper|tit|tranny|twat|virginity|vulva|wank|wench|wetback|wog|wop"
)
_OFFENSIVE = re.compile(rf"(?:{_STEMS})\w*|(?:{_WORDS})(?:s|es|_\w+)?")


def is_offensive(lemma: str) -> bool:
    return bool(_OFFENSIVE.fullmatch(lemma))
