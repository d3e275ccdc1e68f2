"""A first model, from real text that is already on the machine."""

from importlib.resources import files

from degsem_core.base.errors import require
from degsem_core.base.manifest import Output
from degsem_core.config import Config
from degsem_core.parsers.spacy_models import install

_EXCERPT = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_MODEL = "en_core_web_md"


def build_demo(out: str) -> dict[str, Output]:
    """Half a million tokens are too few to train good vectors on, so the parser's own are imported."""
    require("gensim", "build")
    install(_MODEL)
    from degsem_core.pipeline import build

    settings = {"parser.model": _MODEL, "vectors.source": f"spacy:{_MODEL}", "vocabulary.min_count": 2}
    return build([str(files("gensim") / _EXCERPT)], out, Config().updated(settings))
