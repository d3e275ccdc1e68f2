"""Opening a model of any released format."""

from pathlib import Path

from degsem_core.base.manifest import FORMAT_VERSION, find_output
from degsem_core.model.derived import CONVERTED, find_derived
from degsem_core.model.layout import Store


def open_store(folder: str | Path) -> Store:
    """From a build's folder or from a model's own."""
    output = find_output(folder, "model")
    if output.format_version == FORMAT_VERSION:
        return Store(output)
    if converted := find_derived(output, CONVERTED):
        return Store(converted, original=output)
    # Converting needs Arrow, whose import would take longer than a query.
    from degsem_core.model.migration import convert

    return Store(convert(output), original=output)
