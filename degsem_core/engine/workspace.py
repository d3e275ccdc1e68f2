"""A build's folder: claiming it, and running a stage only when its output is out of date."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import BUILD_MARKER, FORMAT_VERSION, Output, check_version, read_output
from degsem_core.base.notices import say
from degsem_core.base.storage import Place, fingerprint
from degsem_core.config import Config
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.pieces import Shard, cut, pack, trial_shards
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.lock import LOCK, Check, locked
from degsem_core.model.derived import DERIVED

_DONE = "done"
Facts = dict[str, Any]


def saved_config(root: Place) -> Config | None:
    """The settings of the build in a folder; None if the folder is free. Any other folder is refused."""
    marker = root / BUILD_MARKER
    if marker.exists():
        record = marker.read_json()
        check_version(record, marker)
        return Config().updated(record["settings"])
    system, path = root.resolve()
    strangers = [child for child in root.children() if child.name != LOCK and not child.name.endswith(".draft")]
    if system.isfile(path) or strangers:
        raise DegsemError(f"{root} exists and is not a degsem build, so it is left alone. Choose another --out.")
    return None


@dataclass
class Workspace:
    root: Place
    config: Config
    cluster: Cluster
    check_lock: Check = lambda: None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        is_new = saved_config(self.root) is None
        self.root.make_folder()
        with locked(self.root) as self.check_lock:
            if is_new:
                self.save_config()
            self.root.remove_drafts()
            yield

    def save_config(self) -> None:
        self.check_lock()
        (self.root / BUILD_MARKER).write_json({"format_version": FORMAT_VERSION, "settings": self.config.model_dump()})

    def stage(
        self,
        name: str,
        settings: Mapping[str, Any],
        inputs: Sequence[Any],
        work: Callable[[Place], Facts],
        version: int,
        has_bar: bool = True,
    ) -> Output:
        """Give the stage's output, after running `work` into a fresh folder if need be.

        `version` is raised whenever the stage's own logic comes to give another output.
        """
        key = fingerprint(version, settings, inputs)
        current = read_output(self.root / name)
        if current and current.fingerprint == key and not current.damaged():
            say(f"{name}: up to date")
            return current
        folder = self.root / name / key
        self.check_lock()
        folder.remove()
        with self.cluster.stage(name) if has_bar else nullcontext():
            facts = work(folder)
        return self.commit(Output(name, key, folder, dict(settings), facts, folder.sizes()))

    def commit(self, output: Output) -> Output:
        """Publish an output, and only then delete what it replaces and what was derived from that."""
        self.check_lock()
        output.commit()
        for stale in output.folder.parent.children():
            if stale.name != output.folder.name and (is_fingerprint(stale.name) or stale.name in DERIVED):
                stale.remove()
        return output

    def plan(self, folder: Place, files: Sequence[CorpusFile]) -> tuple[list[Facts], list[Shard]]:
        """The reports of finished shards that still apply, and the shards that are left to do."""
        sizes = folder.sizes()
        reports = [(folder / name).read_json() for name in sorted(sizes) if name.startswith(f"{_DONE}/")]
        reports = [
            report for report in reports if all(sizes.get(name) == size for name, size in report["files"].items())
        ]
        trials = trial_shards([file for file in files if file.limit])
        finished = [report for report in reports if report["key"] in {shard.key for shard in trials}]
        trials = [shard for shard in trials if shard.key not in {report["key"] for report in finished}]

        shard_bytes = self.config.input.shard_bytes
        whole = [file for file in files if not file.limit]
        pieces = {piece.key: piece for file in whole for piece in cut(file, shard_bytes)}
        for report in reports:
            if report["limit"] is None and all(key in pieces for key in report["pieces"]):
                finished.append(report)
                for key in report["pieces"]:
                    del pieces[key]
        return finished, [*trials, *pack(pieces.values(), shard_bytes)]

    def run_shards(
        self, label: str, share: float, folder: Place, shards: Sequence[Shard], work: Callable[[Shard, Place], Facts]
    ) -> list[Facts]:
        def tokens(report: Facts) -> int:
            return report.get("tally", {}).get("tokens read", 0)

        def task(shard: Shard) -> Facts:
            return mark_done(shard, folder, work(shard, folder))

        shards = sorted(shards, key=lambda shard: -shard.cost)
        return self.cluster.map(label, share, task, shards, [shard.cost for shard in shards], tokens)

    def sharded_folder(
        self, name: str, settings: Mapping[str, Any], version: int, files: Sequence[CorpusFile]
    ) -> Place:
        """Where a corpus is gone and cannot be read again, what an older version made of it stays in use."""
        current, *older = (self.root / name / fingerprint(each, settings) for each in range(version, 0, -1))
        for folder in [current, *older] if any(folder.exists() for folder in older) else ():
            pending = {piece.file for shard in self.plan(folder, files)[1] for piece in shard.pieces}
            if all(file.exists() for file in pending):
                return folder
        return current

    def sharded_stage(
        self,
        name: str,
        settings: Mapping[str, Any],
        files: Sequence[CorpusFile],
        work: Callable[[Shard, Place], Facts],
        summarise: Callable[[list[Facts]], Facts],
        version: int,
    ) -> Output:
        """A stage that keeps each shard's output, so that it resumes and that new text alone is read."""
        folder = self.sharded_folder(name, settings, version, files)
        if folder.name != fingerprint(version, settings):
            say(f"{name}: a corpus is gone, so what an older degsem made of it is kept as it is")
        reports, shards = self.plan(folder, files)
        if shards:
            with self.cluster.stage(name):
                reports += self.run_shards("", 1, folder, shards, work)
        reports.sort(key=lambda report: report["key"])
        sizes = {file: size for report in reports for file, size in report["files"].items()}
        key = fingerprint(folder.name, [report["key"] for report in reports])
        if not shards and (current := read_output(folder.parent)) and current.fingerprint == key:
            say(f"{name}: up to date")
        output = self.commit(Output(name, key, folder, dict(settings), summarise(reports), sizes))
        kept = {*sizes, *(f"{_DONE}/{report['key']}.json" for report in reports)}
        for stale in sorted(set(folder.sizes()) - kept):
            (folder / stale).remove()
        return output


def mark_done(shard: Shard, folder: Place, facts: Facts) -> Facts:
    """`facts` names the files that were written for a shard. Its report is written last, and marks it done."""
    report = {"key": shard.key, "limit": shard.limit, "pieces": [piece.key for piece in shard.pieces], **facts}
    report["files"] = {name: (folder / name).size() for name in facts["files"]}
    (folder / _DONE / f"{shard.key}.json").write_json(report)
    return report


def is_fingerprint(name: str) -> bool:
    return len(name) == len(fingerprint()) and set(name) <= set("0123456789abcdef")
