"""A sentence's active context step by step and, for two sentences, what makes up their similarity."""

from collections.abc import Iterator
from typing import Any

from degsem.composers.scoring import Scorer
from degsem.frames import format_value, plain
from degsem.queries.context import explain
from degsem.reading.sentences import Sentence
from degsem_core.base.errors import DegsemError


def explanation(scorer: Scorer, text: str, other: str | None, top: int) -> dict[str, Any]:
    texts = [text] if other is None else [text, other]
    sentences = scorer.knowledge.reader.read(texts)
    for each, sentence in zip(texts, sentences, strict=True):
        if not sentence.events:
            raise DegsemError(f"{each!r} has no event to explain. Give it a verb, or roles, as in book:obj.")
    found: dict[str, Any] = {
        "composer": scorer.name,
        "sentences": [
            {"text": each, "steps": explain(scorer, sentence, top)}
            for each, sentence in zip(texts, sentences, strict=True)
        ],
    }
    if other is not None:
        found["similarity"] = take_apart(scorer, *sentences)
    return plain(found)


def take_apart(scorer: Scorer, first: Sentence, second: Sentence) -> dict[str, Any]:
    """The score's two parts, which sum to it, and what it would lose without each word."""
    whole = {name: part[0] for name, part in scorer.similarity([first], [second]).columns().items()}
    words = []
    for number, (own, other) in enumerate(((first, second), (second, first)), 1):
        for word in own.words:
            without = own.where(lambda each, word=word: each.lexeme != word.lexeme)  # type: ignore[misc]
            adds = whole["score"] - scorer.similarity([without], [other]).score[0]
            words.append({"sentence": number, "lexeme": word.lexeme, "role": word.role, "adds": adds})
    return {**whole, "words": words}


def explanation_lines(found: dict[str, Any]) -> Iterator[str]:
    for sentence in found["sentences"]:
        yield sentence["text"]
        for step in sentence["steps"]:
            yield f"\n+ {step['lexeme']}:{step['role']}" + ("" if step["known"] else " (unknown, left out)")
            for each in step["expectations"]:
                fillers = ", ".join(f"{item['lexeme']} {item['weight']:.2f}" for item in each["fillers"])
                source = "" if each["source"] == "context" else f"from {each['source']}: "
                yield f"  {each['role']:<9} " + (
                    f"= {each['source']}" if each["heard"] else source + (fillers or "nothing")
                )
            if step["next_roles"]:
                yield f"  {'next':<9} " + ", ".join(
                    f"{role} {chance:.0%}" for role, chance in step["next_roles"].items()
                )
        yield ""
    if parts := found.get("similarity"):
        yield "similarity {} = LM {} + AC {}".format(*(format_value(parts[name]) for name in ("score", "lm", "ac")))
        yield from (
            f"  {format_value(word['adds']):>6}  {word['lexeme']} (sentence {word['sentence']})"
            for word in parts["words"]
        )
