"""Opening a model of any released format."""

from pathlib import Path

from degsem_core.base.errors import DegsemError, suggest
from degsem_core.base.manifest import FORMAT_VERSION, find_output
from degsem_core.base.storage import Place, locate
from degsem_core.model.derived import CONVERTED, find_derived
from degsem_core.model.layout import Store
from degsem_core.model.packed.container import starts_as_a_pack
from degsem_core.model.packed.store import PackedStore

BUNDLED = "en-small"


def packed_file(model: str | Path) -> Place | None:
    """None for a folder. One that is called en-small comes before the bundled model."""
    place = locate(model)
    if str(model) == BUNDLED and not place.exists():
        return locate(Path(__file__).with_name(f"{BUNDLED}.degsem"))
    if place.is_local and not place.exists() and (hint := suggest(str(model), [BUNDLED])):
        raise DegsemError(f"{model} does not exist.{hint}")
    # A web server answers for a folder as it does for a file.
    return place if place.is_file() and (place.is_local or starts_as_a_pack(place)) else None


def open_store(folder: str | Path) -> Store:
    """From a build's folder, a model's own, a packed file, or the name of the model that comes with degsem."""
    if file := packed_file(folder):
        return PackedStore(file)
    output = find_output(folder, "model")
    if output.format_version == FORMAT_VERSION:
        return Store(output)
    if converted := find_derived(output, CONVERTED):
        return Store(converted, original=output)
    # Converting needs Arrow, whose import would take longer than a query.
    from degsem_core.model.migration import convert

    return Store(convert(output), original=output)
