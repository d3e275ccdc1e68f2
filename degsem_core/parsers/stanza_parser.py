"""Stanza, batched, on a GPU where there is one, and never downloading."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from degsem_core.base.errors import DegsemError
from degsem_core.base.storage import fingerprint
from degsem_core.corpus.passages import Passage

_BATCH_PASSAGES = 500


def find_model(model: str | None) -> str:
    """The folder of Stanza's resources: `parser.model`, or Stanza's own default."""
    from stanza.resources.common import DEFAULT_MODEL_DIR

    folder = Path(os.fspath(model or DEFAULT_MODEL_DIR)).expanduser()
    if not (folder / "resources.json").is_file() or not (folder / "en").is_dir():
        raise DegsemError(
            f"Stanza's English models are not in {folder}. On every machine that parses, run: "
            f"python -c \"import stanza; stanza.download('en', {str(model) if model else None!r})\"".replace(
                ", None", ""
            )
        )
    return model or ""


def release(model: str) -> str:
    """Stanza's list of resources has each model's checksum."""
    from stanza.resources.common import DEFAULT_MODEL_DIR

    listing = Path(model or DEFAULT_MODEL_DIR).expanduser() / "resources.json"
    return fingerprint(json.loads(listing.read_text(encoding="utf-8"))["en"])


class StanzaParser:
    def __init__(self, folder: str, entities: bool, card: int | None) -> None:
        import stanza
        from stanza.resources.common import DEFAULT_MODEL_DIR

        folder = str(Path(folder or DEFAULT_MODEL_DIR).expanduser())
        available = json.loads((Path(folder) / "resources.json").read_text(encoding="utf-8"))["en"]
        wanted = ["tokenize", *(["mwt"] if "mwt" in available else []), "pos", "lemma", "depparse"]
        self._syntax, self._entities = wanted, entities
        self._document = stanza.Document
        self._pipeline = stanza.Pipeline(
            "en",
            dir=folder,
            processors=",".join([*wanted, *(["ner"] if entities else [])]),
            download_method=None,
            device=None if card is None else f"cuda:{card}",
            logging_level="ERROR",
        )

    def parse(self, passages: Sequence[Passage]) -> list[bytes]:
        parsed: dict[int, bytes] = {}
        for keep_whole in (False, True):
            chosen = [index for index, passage in enumerate(passages) if (passage.kind == "sentence") == keep_whole]
            self._pipeline.processors["tokenize"].config["no_ssplit"] = keep_whole
            for start in range(0, len(chosen), _BATCH_PASSAGES):
                batch = chosen[start : start + _BATCH_PASSAGES]
                parsed.update(zip(batch, self._parse_batch([passages[index].text for index in batch]), strict=True))
        return [parsed[index] for index in range(len(passages))]

    def _parse_batch(self, texts: list[str]) -> list[bytes]:
        documents = self._pipeline([self._document([], text=text) for text in texts], processors=self._syntax)
        named = [doc for doc in documents if any(word.upos == "PROPN" for word in doc.iter_words())]
        if self._entities and named:
            self._pipeline.processors["ner"].bulk_process(named)
        return ["".join(map(_conllu, document.sentences)).encode() for document in documents]


def _conllu(sentence: Any) -> str:
    lines = []
    for word in sentence.words:
        entity = word.parent.ner
        misc = f"NER={entity}" if entity not in (None, "O") else None
        fields = (word.id, word.text, word.lemma, word.upos, word.xpos, word.feats, word.head, word.deprel, None, misc)
        lines.append("\t".join("_" if field in (None, "") else str(field) for field in fields))
    return "\n".join(lines) + "\n\n"
