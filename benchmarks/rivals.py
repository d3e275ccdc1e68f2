"""all-mpnet-base-v2 and GPT-2, dressed as scorers so that they run the same tasks."""

from types import SimpleNamespace

import numpy as np

from degsem.composers.base import Scores
from degsem.composers.scoring import Expected, Plausibility, Scorer
from degsem.reading.sentences import BLANK, is_structured

KNOWS_EVERY_WORD = SimpleNamespace(knows=lambda word: True)  # all that a task asks of a composer


class Mpnet(Scorer):
    """Cosines of sentence embeddings, on the items' words in order. A relative clause keeps its "that"."""

    TASKS = ("relpron", "tss", "gs2011", "dtfit", "bicknell", "anomalies", "hard-similarity")

    def __init__(self, model):
        from sentence_transformers import SentenceTransformer

        self.name, self.composer, self.knowledge = "mpnet", KNOWS_EVERY_WORD, model.knowledge
        self._encoder = SentenceTransformer("sentence-transformers/all-mpnet-base-v2")

    def _embed(self, sequences, relative=False):
        words = [[word.lexeme[:-2].replace("_", " ") for word in sequence] for sequence in sequences]
        texts = [" ".join([first, *["that"] * relative, *rest]) for first, *rest in words]
        return self._encoder.encode(texts, normalize_embeddings=True).astype(float)

    def similarity(self, first, second):
        return Scores.of(
            (self._embed(each.words for each in first) * self._embed(each.words for each in second)).sum(axis=1)
        )

    def fit(self, contexts, candidates):
        return Scores.of(
            (self._embed(each.words for each in contexts) * self._embed([word] for word in candidates)).sum(axis=1)
        )

    def fit_all(self, contexts, roles, candidates):
        return Scores.of(
            self._embed((each.words for each in contexts), True) @ self._embed([word] for word in candidates).T
        )


class Gpt2(Scorer):
    """Log probabilities of sentences. Words with roles are put in the future tense, which needs no inflection.

    A candidate's fit is that of its sentence, less that of the same sentence with a bland word in its place.
    """

    TASKS = ("dtfit", "bicknell", "anomalies", "sp10k", "thematic-fit", "events-adapt", "pep3k", "cloze")
    _BATCH = 64

    def __init__(self, model):
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.name, self.composer = "gpt2", KNOWS_EVERY_WORD
        self._tokenizer = AutoTokenizer.from_pretrained("openai-community/gpt2")
        self._tokenizer.pad_token = self._tokenizer.eos_token
        self._network = AutoModelForCausalLM.from_pretrained("openai-community/gpt2").eval()
        # Raw text reaches GPT-2 as it was written, not parsed.
        reader = SimpleNamespace(
            lexicon=model.lexicon,
            read=lambda texts: [
                self.render(model.reader.read([text])[0].words) if is_structured(text) else text for text in texts
            ],
            read_gaps=lambda texts, _: [(BLANK.split(text)[0].rstrip(), None) for text in texts],
        )
        self.knowledge = SimpleNamespace(lexicon=model.lexicon, reader=reader)
        nodes = model.lexicon.offered("N")
        spelt = self._tokenizer([f" {lexeme[:-2]}" for lexeme in model.lexicon.spell(nodes)]).input_ids
        self._nouns, self._noun_tokens = np.array(
            [(node, *ids) for node, ids in zip(nodes, spelt, strict=True) if len(ids) == 1]
        ).T

    @staticmethod
    def render(words):
        said = {word.role: word.lexeme[:-2].replace("_", " ") for word in words}
        parts = [f"The {said['nsubj']}" if "nsubj" in said else "They", "will", said.get("root", "do")]
        parts.append(f"the {said['obj']}" if "obj" in said else "it")
        parts += [
            f"{role.partition(':')[2] or 'at'} the {text}" for role, text in said.items() if role.startswith("obl")
        ]
        return " ".join(parts) + "."

    def _logits(self, texts):
        """Batch by batch: the tokens, which of them are real, and the logits after each."""
        import torch

        for start in range(0, len(texts), self._BATCH):
            batch = [self._tokenizer.bos_token + text for text in texts[start : start + self._BATCH]]
            encoded = self._tokenizer(batch, return_tensors="pt", padding=True)
            with torch.inference_mode():
                yield encoded.input_ids, encoded.attention_mask, self._network(**encoded, use_cache=False).logits

    def log_probabilities(self, texts):
        distinct, found = sorted(set(texts), key=len), []
        for tokens, mask, logits in self._logits(distinct):
            own = logits[:, :-1].gather(2, tokens[:, 1:, None])[..., 0] - logits[:, :-1].logsumexp(2)
            found += (own * mask[:, 1:]).sum(1).tolist()
        return np.array(list(map(dict(zip(distinct, found, strict=True)).get, texts)))

    def fit(self, contexts, candidates):
        def sentences(filler):
            return [
                self.render([*context.words, filler(word)]) for context, word in zip(contexts, candidates, strict=True)
            ]

        bland = sentences(lambda word: word._replace(lexeme="do/V" if word.role == "root" else "one/N"))
        return Scores.of(self.log_probabilities(sentences(lambda word: word)) - self.log_probabilities(bland))

    def plausibility(self, sentences):
        return Plausibility(self.log_probabilities(sentences), [None] * len(sentences))

    def expect(self, context, role, top):
        """Among our nouns that are one token to GPT-2."""
        [(_, _, logits)] = self._logits([context])
        scores = logits[0, -1].numpy()[self._noun_tokens]
        best = np.argsort(-scores)[:top]
        return Expected(self._nouns[best], scores[best], None, np.nan)
