"""Sentences as composers take them, from structured strings or from raw text."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from degsem.reading.lexicon import Lexicon, Word
from degsem.reading.roles import as_role, default_class, is_noun_headed
from degsem_core.base import limits, names
from degsem_core.base.errors import DegsemError

if TYPE_CHECKING:
    from degsem.reading.analysis import Analysis


class Clause(NamedTuple):
    """An event with its personal pronouns, or a clause that has only `be` for a verb and so is no event."""

    words: tuple[Word, ...]
    negated: bool = False
    is_event: bool = True


class Sentence(NamedTuple):
    words: tuple[Word, ...]  # each once, in the order heard
    events: tuple[tuple[Word, ...], ...]  # a word has a role of its own in each event
    parsed: tuple[Clause, ...] = ()  # of raw text

    @classmethod
    def of(cls, words: Sequence[Word]) -> "Sentence":
        words = tuple(words)
        return cls(words, (words,) if words else ())

    @property
    def roles(self) -> list[str]:
        return [word.role for word in self.words]

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return self.parsed or tuple([Clause(event) for event in self.events])

    @property
    def clause_count(self) -> int:
        return len(self.parsed or self.events)

    def class_of(self, role: str) -> str:
        """The class of a word that would join this sentence in a role."""
        return default_class(role, is_noun_headed(self.roles))

    def where(self, keep: Callable[[Word], bool]) -> "Sentence":
        events = (tuple(filter(keep, event)) for event in self.events)
        clauses = (
            clause._replace(words=tuple(word for word in clause.words if word.is_pronoun or keep(word)))
            for clause in self.parsed
        )
        return Sentence(
            tuple(filter(keep, self.words)), tuple(filter(None, events)), tuple(each for each in clauses if each.words)
        )

    def __str__(self) -> str:
        return " ".join(map(str, self.words))


class Gap(NamedTuple):
    """A place in raw text that is to be filled: the sentence around it, and its role, which is empty in no event."""

    context: Sentence
    role: str


class RawText(Protocol):
    def gaps(self, texts: Sequence[str], classes: Sequence[str | None]) -> list[Gap]: ...

    def analyse(self, texts: Sequence[str], are_finished: bool = True) -> list["Analysis"]: ...


BLANK = re.compile(r"(?<![^\W_])_{2,}(?![^\W_])")
_WITH_A_ROLE = re.compile(r"[^:]+(:[a-z]+)+", re.IGNORECASE)
FitItems = tuple[list[Sentence], list[Word | None]]  # contexts, and a candidate for each unless its cell was empty


def is_structured(text: str) -> bool:
    """Words that all look like `word:role` count too, so that a misspelt role is refused."""
    tokens = text.split() if ":" in text else []
    return any(map(_ends_in_role, tokens)) or (bool(tokens) and all(map(_WITH_A_ROLE.fullmatch, tokens)))


def _ends_in_role(token: str) -> bool:
    _, *parts = token.split(":")
    return bool(parts and (as_role(parts[-1]) or as_role(":".join(parts[-2:]))))


class SentenceReader:
    def __init__(self, lexicon: Lexicon, raw_text: Callable[[], RawText]) -> None:
        self.lexicon, self._raw_text = lexicon, raw_text
        self._tokens: dict[str, Word] = {}  # of verb-headed events only, where a token always means the same

    def read(self, texts: Sequence[str]) -> list[Sentence]:
        """All the raw texts among them go to the parser together."""
        found = [self._structured(text) for text in texts]
        parsed = iter(self.analyse([text for text, sentence in zip(texts, found, strict=True) if sentence is None]))
        return [next(parsed).sentence() if sentence is None else sentence for sentence in found]

    def analyse(self, texts: Sequence[str], are_finished: bool = True) -> list["Analysis"]:
        """Raw texts, token by token. Equal ones are parsed once."""
        if not (distinct := list(dict.fromkeys(texts))):
            return []
        parsed = dict(zip(distinct, self._raw_text().analyse(distinct, are_finished), strict=True))
        return [parsed[text] for text in texts]

    def read_fit_items(self, texts: Sequence[str], candidates: Sequence[str]) -> FitItems:
        """A candidate fills its context's blank. One without a role takes that of the blank, or of the next word."""
        candidates = ["_".join(str(each).split()) if text else "" for text, each in zip(texts, candidates, strict=True)]
        in_gap = [
            index
            for index, (text, candidate) in enumerate(zip(texts, candidates, strict=True))
            if candidate and (self._structured(text) is None if ":" not in candidate else self.has_blank(text))
        ]
        classes = [self._class_of(candidates[index]) for index in in_gap]
        gaps = dict(zip(in_gap, self.read_gaps([texts[index] for index in in_gap], classes), strict=True))
        contexts = self.read(["" if index in gaps else text for index, text in enumerate(texts)])
        words: list[Word | None] = []
        word: Word | None
        token = cache(self.token)
        for index, candidate in enumerate(candidates):
            if gap := gaps.get(index):
                contexts[index] = gap.context
                word = self.token(candidate) if ":" in candidate else self._filler(candidate, gap.role)
            elif word := token(candidate, tuple(contexts[index].roles)) if candidate else None:
                contexts[index] = self.beside(texts[index], contexts[index], word.role)
            words.append(word)
        return contexts, words

    def read_gaps(self, texts: Sequence[str], classes: Sequence[str | None]) -> list[Gap]:
        """Each text's blank or, if it has none, its end. `classes` are those of the fillers, where they are known."""
        distinct = list(dict.fromkeys(zip(texts, classes, strict=True)))
        if not distinct:
            return []
        gaps = dict(zip(distinct, self._raw_text().gaps(*zip(*distinct, strict=True)), strict=True))
        return [gaps[item] for item in zip(texts, classes, strict=True)]

    def gap(self, text: str, role: str | None) -> Gap:
        """A role of a structured sentence, or the blank or the end of a raw one."""
        if not is_structured(text):
            [gap] = self.read_gaps([text], [role and default_class(role)])
            return gap._replace(role=role or gap.role)
        if not role:
            raise DegsemError(f"{text[:80]!r} has no blank, so name the role to fill, as in --role obj.")
        return Gap(self.beside(text, self.read([text])[0], role), role)

    def has_blank(self, text: str) -> bool:
        return isinstance(text, str) and "__" in text and bool(BLANK.search(text)) and not is_structured(text)

    def _class_of(self, candidate: str) -> str | None:
        """None for a word such as "bit", which the text around it must make a noun or a verb."""
        if ":" in candidate:
            return names.class_of(self.token(candidate).lexeme)
        readings = [self.lexicon.reading(candidate, word_class) for word_class in (names.NOUN, names.VERB)]
        classes = {names.class_of(word.lexeme) for word in readings if word.node >= 0}
        return None if len(classes) > 1 else next(iter(classes), names.NOUN)

    def _filler(self, text: str, role: str) -> Word:
        return self.lexicon.word(text, default_class(role), role)

    def beside(self, text: str, sentence: Sentence, role: str) -> Sentence:
        """A context as the queried role has it read: asked for its `amod`, "car:root" is a noun."""
        if is_noun_headed(roles := [role, *sentence.roles]) and is_structured(text):
            return Sentence.of([self.token(token, roles) for token in text.split()])
        return sentence

    def token(self, token: str, among: Sequence[str] = ()) -> Word:
        """One `word:role`, beside words that bear the roles `among`."""
        text, colon, role = token.strip().partition(":")
        if not colon or not text:
            raise DegsemError(f"{token!r} is not a word with a role. Write each as WORD:ROLE, such as book:obj.")
        read_as = self.lexicon.role(role, token)
        word = self.lexicon.word(text, default_class(read_as, is_noun_headed([read_as, *among])), read_as)
        return word if read_as == as_role(role) else word._replace(typed=token.strip())

    def _structured(self, text: str) -> Sentence | None:
        if not isinstance(text, str):
            raise DegsemError(f"A sentence is a string, not {text!r}.")
        tokens = text.split()
        if len(tokens) > limits.QUERY_WORDS:
            raise DegsemError(f"A sentence of {len(tokens):,} words is past the limit of {limits.QUERY_WORDS}.")
        try:
            words = tuple([self._tokens[token] for token in tokens])
        except KeyError:
            if not is_structured(text):
                return None
            roles = [self.token(token).role for token in tokens]
            words = tuple(self.token(token, roles) for token in tokens)
            if not any(names.base_role(role) in names.NOUN_ROLES for role in roles):
                self._tokens.update(zip(tokens, words, strict=True))
        return Sentence(words, (words,) if words else ())
