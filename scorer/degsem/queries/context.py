"""The incremental interface: start, add a word, look inside."""

from collections.abc import Callable
from typing import Any, Generic, Self

from degsem.composers.base import Expectation
from degsem.composers.scoring import Scorer
from degsem.composers.sums import lexical_meaning
from degsem.composers.thesis.composer import Thesis
from degsem.frames import Columns, Table, columns_of
from degsem.queries.expectations import fillers
from degsem.queries.structure import next_roles
from degsem.reading.roles import CORE_ROLES, is_noun_headed
from degsem.reading.sentences import Sentence
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError

_ROLES_SHOWN = 5


class Context(Generic[Table]):
    """A sentence as far as it has been heard. `Model.start` makes one."""

    def __init__(self, scorer: Scorer, tabulate: Callable[[Columns], Table]) -> None:
        self._scorer, self._tabulate, self._reader = scorer, tabulate, scorer.knowledge.reader
        self._tokens: list[str] = []
        self.sentence = Sentence.of([])

    def add(self, word: str, role: str | None = None) -> Self:
        """Hear `add("student:nsubj")` or `add("student", "nsubj")`."""
        tokens = [*self._tokens, *(["_".join(word.split()) + f":{role}"] if role else word.split())]
        roles = [self._reader.token(token).role for token in tokens]
        self._tokens, self.sentence = tokens, Sentence.of([self._reader.token(token, roles) for token in tokens])
        return self

    @property
    def lm(self) -> Array:
        """Lexical meaning, in the model's word vectors."""
        composer, known = self._scorer.composer, [self.sentence.where(lambda word: word.row >= 0)]
        return (composer.lm(known) if isinstance(composer, Thesis) else lexical_meaning(composer.knowledge, known))[0]

    def ac(self, role: str | None = None) -> Array:
        """The active context as one vector (§5.3): of one role, or of all."""
        if not isinstance(self._scorer.composer, Thesis):
            raise DegsemError("Only the thesis composer sums its active context into a vector. Try `expect`.")
        return self._scorer.composer.ac(self._scorer.known([self.sentence]), role and self._reader.lexicon.role(role))[
            0
        ]

    def expect(self, role: str, top: int = 10) -> Table:
        return self._tabulate(fillers(self._scorer, self.sentence, self._reader.lexicon.role(role), top))

    def lists(self, role: str, top: int = 10) -> Table:
        """The weighted lists that the context holds for a role, and the word that each came from."""
        found = role_lists(self._scorer, self.sentence, self._reader.lexicon.role(role), top)
        rows = [(each["source"], item["lexeme"], item["weight"]) for each in found for item in each["fillers"]]
        return self._tabulate(columns_of(("source", "lexeme", "weight"), rows))

    def __repr__(self) -> str:
        return f"Context({str(self.sentence)!r}, composer={self._scorer.name!r})"


def role_lists(scorer: Scorer, context: Sentence, role: str, top: int) -> list[dict[str, Any]]:
    """A composer that keeps no lists shows its ranking as one."""
    [context] = scorer.known([context])
    lists = scorer.composer.lists(context, role)
    if lists is None:
        bearers = [word for word in (context.events or [()])[-1] if word.role == role]
        lists = [Expectation(word.lexeme) for word in bearers]
        if not lists:
            nodes, scores, probabilities, _ = scorer.expect(context, role, top)
            lists = [Expectation("context", nodes, scores if probabilities is None else probabilities)]
    spell = scorer.knowledge.lexicon.spell

    def weighted(each: Expectation) -> list[tuple[str, float]]:
        if each.nodes is None or each.weights is None:
            return [(each.source, 1.0)]
        return list(zip(spell(each.nodes[:top]), each.weights[:top].tolist(), strict=True))

    return [
        {
            "role": role,
            "source": each.source,
            "heard": each.nodes is None,
            "fillers": [{"lexeme": lexeme, "weight": weight} for lexeme, weight in weighted(each)],
        }
        for each in lists
    ]


def explain(scorer: Scorer, sentence: Sentence, top: int) -> list[dict[str, Any]]:
    """The active context after each word of each event."""
    steps = []
    for number, event in enumerate(sentence.events):
        named = [word.role for word in event]
        roles = dict.fromkeys(named if is_noun_headed(named) else [*CORE_ROLES, *named])
        for heard, word in enumerate(event, 1):
            likely = next_roles(scorer.knowledge.graph, event[:heard])
            steps.append(
                {
                    "event": number,
                    "lexeme": word.lexeme,
                    "role": word.role,
                    "known": scorer.knows(word),
                    "expectations": [
                        each for role in roles for each in role_lists(scorer, Sentence.of(event[:heard]), role, top)
                    ],
                    "next_roles": dict(list(likely.items())[:_ROLES_SHOWN]),
                }
            )
    return steps
