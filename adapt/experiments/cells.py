"""A cell trains one model and scores it. It is the unit of parallel work, and of the cache.

A cell carries its own data, so a worker needs no shared disk. Its outcome holds only counts.
"""

import hashlib
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import msgspec

from adapt.models import model_class
from adapt.models.base import Model
from adapt.scoring import compare
from adapt.scoring.evaluation import confusions
from adapt.scoring.scores import Counts
from adapt.scoring.universal import with_universal_tags
from adapt.strategies import train_model
from adapt.text.documents import Document, Task
from harvester.common.console import log, progress
from harvester.common.files import atomic_file
from harvester.common.workers import spread

_PACKAGES = ("cohort-harvest", "nltk", "numba", "numpy", "scipy")


def pack(documents: Sequence[Document]) -> bytes:
    """Bytes are quick to hash and to send, and many cells can share one copy."""
    return msgspec.msgpack.encode(documents)


@lru_cache(maxsize=8)
def unpack(packed: bytes) -> list[Document]:
    return msgspec.msgpack.decode(packed, type=list[Document]) if packed else []


class Test(NamedTuple):
    gold: bytes
    universal: bool = False  # map gold and predictions to universal tags before scoring


class Base(NamedTuple):
    """An unadapted model."""

    task: Task
    kind: str
    source: bytes
    seed: int
    options: tuple[tuple[str, str | int], ...] = ()


class Cell(NamedTuple):
    base: Base
    tests: tuple[Test, ...]
    strategy: str = "none"
    target: bytes = b""
    unlabelled: bytes = b""


class Outcome(msgspec.Struct, frozen=True):
    """Of one cell on one test."""

    counts: list[Counts]  # for each document
    confusions: list[tuple[str, str, int]]


def run_cell(cell: Cell) -> list[Outcome]:
    task = cell.base.task
    from_scratch = cell.strategy in ("naive", "feda")
    model = None if from_scratch else _trained(cell.base)
    if not model or cell.strategy != "none":
        model = train_model(
            cell.strategy,
            model_class(task, cell.base.kind),
            base=model,
            source=() if cell.strategy == "continue" else unpack(cell.base.source),
            target=unpack(cell.target),
            unlabelled=unpack(cell.unlabelled),
            seed=cell.base.seed,
            **dict(cell.base.options),  # type: ignore[arg-type]
        )
    predictions = {gold: model.annotate(unpack(gold)) for gold in {t.gold for t in cell.tests}}
    outcomes = []
    for test in cell.tests:
        pair = [unpack(test.gold), predictions[test.gold]]
        if test.universal:
            pair = [with_universal_tags(documents) for documents in pair]
        mistakes = confusions(*pair) if task == "tagger" else {}
        counts = compare(task, *pair).counts.tolist()
        outcomes.append(Outcome(counts, sorted((*tags, n) for tags, n in mistakes.items())))
    return outcomes


@lru_cache(maxsize=1)
def _trained(base: Base) -> Model:
    """Cells run in order of their base, so each worker trains it once."""
    kind = model_class(base.task, base.kind)
    return kind.train(unpack(base.source), seed=base.seed, **dict(base.options))


@cache
def versions() -> dict[str, str]:
    """All that an outcome depends on beside its cell. A checkout changes under one version."""
    root, code = Path(__file__).parents[1], hashlib.sha256(Path(__file__).read_bytes())
    for package in ("models", "scoring", "strategies"):
        for file in sorted((root / package).rglob("*.py")):
            code.update(file.read_bytes())
    return {name: metadata.version(name) for name in _PACKAGES} | {"code": code.hexdigest()}


class Cache:
    """Finished cells, a file each, named by a hash of the cell and the versions."""

    def __init__(self, folder: Path, jobs: int | None) -> None:
        self.folder, self.jobs = folder, jobs

    def outcomes(self, cells: Collection[Cell], title: str) -> dict[Cell, list[Outcome]]:
        """Runs the cells that are not finished yet, and stores each as it comes."""
        paths = {cell: self._path(cell) for cell in cells}
        found = {cell: stored for cell, path in paths.items() if (stored := _read(path))}
        missing = sorted(paths.keys() - found.keys())
        log(f"{title}: {len(found):,} of {len(paths):,} cells are finished already")
        with progress(title, len(missing)) as advance:
            for cell, outcomes in zip(missing, spread(run_cell, missing, self.jobs), strict=True):
                with atomic_file(paths[cell]) as draft:
                    draft.write_bytes(msgspec.json.encode(outcomes))
                found[cell] = outcomes
                advance(1)
        return found

    def _path(self, cell: Cell) -> Path:
        digest = hashlib.sha256(msgspec.msgpack.encode([versions(), cell]))
        return self.folder / f"{digest.hexdigest()[:32]}.json"


def _read(path: Path) -> list[Outcome] | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Outcome])
    except (FileNotFoundError, msgspec.DecodeError):
        return None
