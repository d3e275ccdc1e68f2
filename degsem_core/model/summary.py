"""What a build read, kept and dropped."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

from degsem_core.base.manifest import FORMAT_VERSION, Output, find_output, read_output
from degsem_core.base.storage import locate

_STAGES = ("inputs", "parsed", "events", "graph", "imported", "vectors", "phrases")
_BOOKKEEPING = ("groups", "sizes")


class Description(TypedDict):
    """A build or a model. Each stage that has run adds its counts under its own name."""

    format_version: int
    fingerprint: str
    versions: dict[str, str]
    bytes: int
    tables: dict[str, str]  # the path of each Parquet table
    settings: dict[str, dict[str, Any]]
    inputs: NotRequired[dict[str, Any]]
    parsed: NotRequired[dict[str, Any]]
    events: NotRequired[dict[str, Any]]
    graph: NotRequired[dict[str, Any]]
    imported: NotRequired[dict[str, Any]]
    vectors: NotRequired[dict[str, Any]]
    phrases: NotRequired[dict[str, Any]]


def public_facts(output: Output) -> dict[str, Any]:
    return {key: value for key, value in output.facts.items() if key not in _BOOKKEEPING}


def describe_folder(folder: str) -> Description:
    """A model or, in a build that has none yet, the stages that have finished."""
    place = locate(folder)
    stages = [output for stage in _STAGES if (output := read_output(place / stage))]
    return describe(stages if stages and not read_output(place / "model") else [find_output(folder, "model")])


def describe(outputs: Sequence[Output]) -> Description:
    last = outputs[-1]
    facts = last.facts if last.stage == "model" else {output.stage: public_facts(output) for output in outputs}
    tables = {
        table.removesuffix(".parquet"): (output / table).url
        for output in outputs
        for table in sorted({name.partition("/")[0] for name in output.files if name.endswith(".parquet")})
    }
    description = {
        "format_version": FORMAT_VERSION,
        "fingerprint": last.fingerprint,
        "versions": facts.get("versions", {}),
        "bytes": sum(size for output in outputs for size in output.files.values()),
        "tables": tables,
        "settings": {section: values for output in outputs for section, values in output.settings.items()},
        **{stage: facts[stage] for stage in _STAGES if stage in facts},
    }
    return cast(Description, description)


def description_lines(description: Description) -> Iterator[str]:
    yield from summary_lines(description)
    yield f"size on disk: {description['bytes'] / 1e6:,.1f} MB"
    yield f"format version {description['format_version']}, fingerprint {description['fingerprint']}"
    yield from (f"{name} {version}" for name, version in description["versions"].items())
    yield "\ntables"
    yield from (f"  {name}: {url}" for name, url in description["tables"].items())
    yield "\nsettings"
    for section, values in description["settings"].items():
        yield from (f"  {section}.{key} = {value}" for key, value in values.items() if value is not None)


def summary_lines(facts: Mapping[str, Any]) -> Iterator[str]:
    """`facts` has each finished stage's, by name."""
    if inputs := facts.get("inputs"):
        formats = ", ".join(f"{count:,} {name}" for name, count in inputs["formats"].items())
        yield f"files read: {formats} ({inputs['bytes'] / 1e6:,.1f} MB)"
        if inputs["skipped"]:
            yield f"files skipped as stray or empty: {inputs['skipped']:,}"
            yield from (f"  {url}" for url in inputs["skipped_files"])
    if parsed := facts.get("parsed"):
        yield f"characters parsed: {parsed['characters']:,}"
    if events := facts.get("events"):
        yield from tally_lines(events["tally"], events["faults"])
    if graph := facts.get("graph"):
        yield f"participants dropped: rare: {graph['rare_participants']:,}"
        yield f"lexemes: {graph['lexemes']:,}"
        for name, table in graph["tables"].items():
            yield f"{name}: {table['rows']:,} directed rows" + (
                f", {table['pruned']:,} pruned" if table["pruned"] else ""
            )
    for stage, label in (("imported", "imported vectors"), ("vectors", "trained vectors")):
        if vectors := facts.get(stage):
            yield f"{label}: {vectors['words']:,} of {vectors['dimensions']} dimensions"
    if phrases := facts.get("phrases"):
        yield f"phrase vectors: {phrases['phrases']:,}"


def tally_lines(tally: Mapping[str, int], faults: list[str]) -> Iterator[str]:
    for name, count in tally.items():
        if count or "dropped" not in name:
            yield f"{name}: {count:,}"
        if name.endswith("malformed"):
            yield from (f"  {fault}" for fault in faults)
