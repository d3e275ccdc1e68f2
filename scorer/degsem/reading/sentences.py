"""Sentences as composers take them, from structured strings or from raw text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from degsem.reading.lexicon import Lexicon, Word
from degsem.reading.roles import as_role, default_class, is_noun_headed, read_role
from degsem_core.base import limits, names
from degsem_core.base.errors import DegsemError


class Sentence(NamedTuple):
    words: tuple[Word, ...]  # each once, in the order heard
    events: tuple[tuple[Word, ...], ...]  # a word has a role of its own in each event

    @classmethod
    def of(cls, words: Sequence[Word]) -> "Sentence":
        words = tuple(words)
        return cls(words, (words,) if words else ())

    @property
    def roles(self) -> list[str]:
        return [word.role for word in self.words]

    def class_of(self, role: str) -> str:
        """The class of a word that would join this sentence in a role."""
        return default_class(role, is_noun_headed(self.roles))

    def where(self, keep: Callable[[Word], bool]) -> "Sentence":
        events = (tuple(filter(keep, event)) for event in self.events)
        return Sentence(tuple(filter(keep, self.words)), tuple(event for event in events if event))

    def __str__(self) -> str:
        return " ".join(f"{word.lexeme}:{word.role}" if word.role else word.lexeme for word in self.words)


FitItems = tuple[list[Sentence], list[Word | None]]  # contexts, and a candidate for each unless its cell was empty


def is_structured(text: str) -> bool:
    return any(":" in token and _ends_in_role(token) for token in text.split())


def _ends_in_role(token: str) -> bool:
    _, *parts = token.split(":")
    return bool(as_role(parts[-1]) or as_role(":".join(parts[-2:])))


class SentenceReader:
    def __init__(self, lexicon: Lexicon, read_raw: Callable[[Sequence[str]], list[Sentence]]) -> None:
        self.lexicon, self._read_raw = lexicon, read_raw
        self._tokens: dict[str, Word] = {}  # of verb-headed events only, where a token always means the same

    def read(self, texts: Sequence[str]) -> list[Sentence]:
        """All the raw texts among them go to the parser together."""
        found = [self._structured(text) for text in texts]
        raw = list(dict.fromkeys(text for text, sentence in zip(texts, found, strict=True) if sentence is None))
        parsed = dict(zip(raw, self._read_raw(raw), strict=True)) if raw else {}
        return [parsed[text] if sentence is None else sentence for text, sentence in zip(texts, found, strict=True)]

    def read_fit_items(self, texts: Sequence[str], candidates: Sequence[str]) -> FitItems:
        contexts, words = self.read(texts), []
        for index, (text, candidate) in enumerate(zip(texts, candidates, strict=True)):
            word = self.token("_".join(str(candidate).split()), contexts[index].roles) if candidate else None
            words.append(word)
            contexts[index] = self.beside(text, contexts[index], word.role) if word else contexts[index]
        return contexts, words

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
        role = read_role(role, token)
        return self.lexicon.word(text, default_class(role, is_noun_headed([role, *among])), role)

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
