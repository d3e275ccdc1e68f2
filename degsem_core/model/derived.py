"""What is worked out from a model once and then kept: beside it or, if that cannot be written to, in the user's cache.

The model itself is only read. Like a stage's output, the result counts only once its manifest is written.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import FORMAT_VERSION, MANIFEST, Output, read_output
from degsem_core.base.storage import Place, cache_folder, fingerprint

CONVERTED, TABLES = DERIVED = (f"format-{FORMAT_VERSION}", "tables")
Work = Callable[[Place], dict[str, Any]]  # writes into a folder, and gives the facts


def _homes(model: Output, name: str) -> tuple[Place, Place]:
    return model.folder.parent / name, cache_folder() / name / fingerprint(model.folder.url, model.files)


def find_derived(model: Output, name: str) -> Output | None:
    found = (read_output(home) for home in _homes(model, name))
    return next((each for each in found if each and each.fingerprint == model.fingerprint and not each.damaged()), None)


def derive(model: Output, name: str, work: Work, beside: bool = True) -> Output:
    failures = []
    for home in _homes(model, name)[not beside :]:
        try:
            with _alone_in(home):
                return find_derived(model, name) or _write(model, home, work)
        except OSError as error:
            failures.append(f"{home} ({error.strerror or error})")
    raise DegsemError(
        f"Nothing could be written to {' or to '.join(failures)}. The model is as it was. "
        "Free some space, or set XDG_CACHE_HOME to a folder that has some."
    )


def _alone_in(home: Place) -> AbstractContextManager[Any]:
    """Processes that open a model at once wait for the first. On an object store they write the same files."""
    from filelock import FileLock

    home.make_folder()
    return FileLock((home / ".lock").url) if home.is_local else nullcontext()


def _write(model: Output, home: Place, work: Work) -> Output:
    folder = home / model.fingerprint
    (home / MANIFEST).remove()
    folder.remove()
    try:
        facts = work(folder)
        output = replace(model, folder=folder, facts=facts, files=folder.sizes(), format_version=FORMAT_VERSION)
        output.commit()
    except BaseException:
        with suppress(OSError):
            folder.remove()
        raise
    return output
