"""What a build read, kept and dropped."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

from degsem_core.base.manifest import Output, find_output, read_output, stage_beside
from degsem_core.base.storage import locate
from degsem_core.model.derived import TABLES, find_derived
from degsem_core.model.opening import open_store, packed_file

_STAGES = ("inputs", "parsed", "events", "graph", "neighbors", "imported", "vectors", "phrases", "learned", "packed")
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
    neighbors: NotRequired[dict[str, Any]]
    imported: NotRequired[dict[str, Any]]
    vectors: NotRequired[dict[str, Any]]
    phrases: NotRequired[dict[str, Any]]
    learned: NotRequired[dict[str, Any]]
    packed: NotRequired[dict[str, Any]]


def public_facts(output: Output) -> dict[str, Any]:
    return {key: value for key, value in output.facts.items() if key not in _BOOKKEEPING}


def describe_folder(folder: str) -> Description:
    """A model or, in a build that has none yet, the stages that have finished."""
    if packed_file(folder):
        return describe([open_store(folder).output])
    place = locate(folder)
    stages = [output for stage in _STAGES if (output := read_output(place / stage))]
    return describe(stages if stages and not read_output(place / "model") else [find_output(folder, "model")])


def table_names(facts: Mapping[str, Any]) -> list[str]:
    """The tables that a model gives."""
    graph = [name for name, table in facts["graph"]["tables"].items() if table["rows"]]
    return ["lexemes", "roles", *graph, "neighbors", *["phrases"] * bool(facts.get("phrases", {}).get("phrases"))]


def _parquet_in(output: Output) -> list[str]:
    """A table is a folder of parts, or one file."""
    return sorted({name.partition("/")[0] for name in output.files if name.endswith(".parquet")})


def parquet_holders(model: Output) -> dict[str, Output]:
    """Where a model's tables are as Parquet: in it, exported beside it, or in the very stages that it was made of."""
    sources = model.facts.get("sources", {})
    stages = [stage_beside(model, stage) for stage in sources]
    outputs = [stage for stage in stages if stage and stage.fingerprint == sources[stage.stage] and not stage.damaged()]
    outputs += filter(None, [find_derived(model, TABLES), model])
    return {table.removesuffix(".parquet"): output for output in outputs for table in _parquet_in(output)}


def describe(outputs: Sequence[Output], original: Output | None = None) -> Description:
    """Of some stages, or of a model. One that was converted has its tables in its `original`."""
    last = outputs[-1]
    facts = last.facts if last.stage == "model" else {output.stage: public_facts(output) for output in outputs}
    holders = parquet_holders(original or last).values() if last.stage == "model" and "packed" not in facts else outputs
    tables = {
        table.removesuffix(".parquet"): (output / table).url for output in holders for table in _parquet_in(output)
    }
    description = {
        "format_version": last.format_version,
        "fingerprint": last.fingerprint,
        "versions": facts.get("versions", {}),
        "bytes": sum(size for output in outputs for size in output.files.values()),
        "tables": tables,
        "settings": {section: values for output in outputs for section, values in output.settings.items()},
        **{stage: facts[stage] for stage in _STAGES if stage in facts},
    }
    return cast(Description, description)


def description_lines(description: Description) -> Iterator[str]:
    if packed := description.get("packed"):
        yield from _packed_lines(packed)
    yield from (f"  {line}" if packed else line for line in summary_lines(description))
    yield f"size on disk: {description['bytes'] / 1e6:,.1f} MB"
    yield f"format version {description['format_version']}, fingerprint {description['fingerprint']}"
    yield from (f"{name} {version}" for name, version in description["versions"].items())
    yield "\ntables"
    yield from (f"  {name}: {url}" for name, url in description["tables"].items())
    if "packed" in description:
        yield "  none: this is a packed model"
    elif description["versions"] and (absent := set(table_names(description)) - description["tables"].keys()):
        yield f"  {', '.join(sorted(absent))}: held as arrays. For Parquet, run: degsem export tables DIR"
    yield "\nsettings"
    for section, values in description["settings"].items():
        yield from (f"  {section}.{key} = {value}" for key, value in values.items() if value is not None)


def _packed_lines(packed: Mapping[str, Any]) -> Iterator[str]:
    yield from filter(None, [packed["about"]])
    for name, kept in packed["tables"].items():
        yield f"{name} kept: {kept['rows']:,} directed rows, seen {kept['min_count']} or more times"
    yield "\nthe build that it was packed from"


def summary_lines(facts: Mapping[str, Any]) -> Iterator[str]:
    """`facts` has each finished stage's, by name."""
    if inputs := facts.get("inputs"):
        formats = ", ".join(f"{count:,} {name}" for name, count in inputs["formats"].items())
        yield f"files read: {formats} ({inputs['bytes'] / 1e6:,.1f} MB)"
        if inputs["skipped"]:
            yield f"files skipped as stray or empty: {inputs['skipped']:,}"
            yield from (f"  {url}" for url in inputs["skipped_files"])
        if inputs.get("doubles"):
            yield f"files skipped as another name for one that is read: {inputs['doubles']:,}"
            yield from (f"  {url}" for url in inputs["double_files"])
        for source, limit in inputs.get("limits", {}).items():
            yield f"limit: only the first {limit:,} sentences or paragraphs of {source}. Name it again for the rest"
    if parsed := facts.get("parsed"):
        used = parsed.get("parser")
        yield f"characters parsed: {parsed['characters']:,}" + (
            " (by {name} {model} {release})".format(**used) if used else ""
        )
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
            if vectors.get("skipped"):
                yield f"  left out, as their keys are no words: {vectors['skipped']:,}"
    if phrases := facts.get("phrases"):
        yield f"phrase vectors: {phrases['phrases']:,}"
    if learned := facts.get("learned"):
        yield f"learned from: {learned['examples']:,} examples of {learned['events']:,} events"
        if held := learned["held_out"]:
            yield f"held-out loss: {held['bits']:.2f} bits a noun ({held['bits_by_frequency']:.2f} by frequency alone)"


def tally_lines(tally: Mapping[str, int], faults: list[str]) -> Iterator[str]:
    for name, count in tally.items():
        if count or "dropped" not in name:
            yield f"{name}: {count:,}"
        if name.endswith("malformed"):
            yield from (f"  {fault}" for fault in faults)
