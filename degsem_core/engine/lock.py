"""One build at a time in a folder."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from degsem_core.base.background import repeating
from degsem_core.base.errors import DegsemError
from degsem_core.base.storage import Place

Check = Callable[[], None]
LOCK = ".lock"
LEASE_SECONDS = 120.0


@contextmanager
def locked(folder: Place) -> Iterator[Check]:
    """Gives a check, to be made before anything is published or deleted, that the folder is still ours."""
    with (_file_lock if folder.is_local else _lease)(folder / LOCK) as check:
        yield check


@contextmanager
def _file_lock(place: Place) -> Iterator[Check]:
    """The system lets go of this lock when its holder dies, however it dies."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(place.url).acquire(blocking=False)
    except Timeout:
        raise DegsemError(
            f"Another build is running in {place.parent}. Wait for it, or choose another --out."
        ) from None
    with held:
        yield lambda: None


@contextmanager
def _lease(place: Place) -> Iterator[Check]:
    """Object stores have no locks, so the holder keeps renewing a file that others leave alone while it is fresh."""
    system, path = place.resolve()
    holder = uuid.uuid4().hex

    def write(mode: str) -> None:
        system.pipe_file(path, f"{holder} {time.time()}".encode(), mode=mode)

    def is_ours() -> bool:
        return place.exists() and system.cat_file(path).split()[:1] == [holder.encode()]

    def renew() -> None:
        with suppress(OSError):
            if is_ours():
                write("overwrite")

    def check() -> None:
        if not is_ours():
            raise DegsemError(f"This build stalled, and another has taken over {place.parent}. It stops here.")

    if place.exists() and time.time() - float(system.cat_file(path).split()[1]) > LEASE_SECONDS:
        place.remove()
    try:
        # Not every store honours an exclusive create, so the plain check comes first.
        if place.exists():
            raise FileExistsError
        write("create")
    except FileExistsError:
        raise DegsemError(
            f"Another build is running in {place.parent}. If it was killed, try again in {LEASE_SECONDS:.0f} seconds."
        ) from None
    try:
        with repeating(LEASE_SECONDS / 4, renew):
            yield check
    finally:
        if is_ours():
            place.remove()
