"""Finding and installing spaCy's English models."""

import importlib
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from degsem_core.base.errors import DegsemError, require

# The medium model parses as well as the large one, and loads sooner.
PREFERRED = ("en_core_web_md", "en_core_web_lg", "en_core_web_sm", "en_core_web_trf")


def is_installed(model: str) -> bool:
    return (model.isidentifier() and find_spec(model) is not None) or (Path(model) / "config.cfg").is_file()


def find_model(model: str | None) -> str:
    """The named model, or else the best one installed."""
    found = next(filter(is_installed, [model] if model else PREFERRED), None)
    if found is None:
        wanted = model or PREFERRED[0]
        raise DegsemError(f"The spaCy model {wanted} is not installed. Run: degsem install-parser {wanted}")
    return found


def release(model: str) -> str:
    spec = find_spec(model) if model.isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else Path(model)
    return str(json.loads((folder / "meta.json").read_text(encoding="utf-8"))["version"])


def install(model: str) -> None:
    """From conda-forge where there is a conda client, else by spaCy's own download."""
    require("spacy", "spacy")
    if is_installed(model):
        return
    if not re.fullmatch(r"[a-z]{2,3}_\w+", model):
        raise DegsemError(f"{model!r} is not the name of a spaCy model, such as {PREFERRED[0]}.")
    client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not (client and _copy_from_conda(client, model)):
        subprocess.run([sys.executable, "-m", "spacy", "download", model], stdout=2, check=False)
    importlib.invalidate_caches()
    if not is_installed(model):
        raise DegsemError(f"{model} could not be installed. Check the name and the network.")


def _copy_from_conda(client: str, model: str) -> bool:
    """A model is pure data, so its package serves in any Python environment."""
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "model"
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([client, "create", *options, "--prefix", prefix, f"spacy-model-{model}"], stdout=2, check=False)
        for found in prefix.rglob(f"{model}-*.dist-info"):
            for folder in (found, found.with_name(model)):
                shutil.copytree(folder, Path(sysconfig.get_path("purelib")) / folder.name, dirs_exist_ok=True)
            return True
    return False
