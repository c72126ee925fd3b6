"""A whole retraining run: whether one is due, each task in turn, and the report."""

import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, cast

import msgspec

from adapt.annotation.batches import queue_batch
from adapt.annotation.gold import load_gold
from adapt.comparison.controls import least_represented, unknown_share
from adapt.corpora.summary import corpus_groups
from adapt.models import SHIPPED, load_model
from adapt.models.base import Tagger
from adapt.registry import KNOWN_GROUPS, LAST_INPUTS, Registry
from adapt.retrain.data import DividedGold, HarvestedText
from adapt.retrain.method import method_for
from adapt.retrain.report import write_report
from adapt.retrain.results import Retrained
from adapt.retrain.settings import RetrainSettings
from adapt.retrain.task import SharedInputs, retrain_task
from adapt.text.documents import Document, Task, fingerprint
from harvester.corpus import store
from harvester.groups import Groups
from harvester.sampling import frozen_groups
from harvester.workspace import Workspace

GROWTH = 1.2  # a run is due when a group's text has grown by a fifth
WORDS_FOR_RATES = 50_000

Gold = Mapping[Task, Sequence[Document]]


def retrain(
    workspace: Workspace,
    settings: RetrainSettings = RetrainSettings(),  # noqa: B008 (frozen)
    *,
    force: bool = False,
    jobs: int | None = None,
    notice: str | None = None,
) -> Retrained:
    """Adapts models to each group and promotes those that pass the gate.

    It does nothing if nothing has changed since the last run, unless `force` is set. `notice` is
    shown at the top of the report.
    """
    started = time.time()
    with workspace.lock("retrain"):
        gold = {task: load_gold(workspace, task) for task in settings.tasks}
        groups = _groups(workspace, settings, gold)
        names = groups.names(*dict.fromkeys(settings.by))
        text = HarvestedText(workspace, groups, names)
        inputs = {"digest": _digest(settings, groups, gold), "words": text.words()}
        with workspace.open() as db:
            if not force and not _is_due(store.get_setting(db, LAST_INPUTS), inputs):
                return Retrained(changed=False)
            store.set_setting(db, KNOWN_GROUPS, names)

        divided = {task: DividedGold(text.without_reposts(gold[task]), groups) for task in gold}
        registry = Registry(workspace)
        methods = {task: method_for(task, settings, registry, divided[task]) for task in gold}
        tagger = methods["tagger"].base if "tagger" in gold else load_model(registry.base("tagger"))
        rates = _unknown_words(cast(Tagger, tagger), text, divided.values(), names)
        tested = sum(bool(each.of("test", names)) for each in divided.values())
        shared = SharedInputs(workspace, settings, text, least_represented(rates), tested, jobs)
        done = [retrain_task(shared, methods[task], divided[task]) for task in gold]
        tasks = [task for task, _ in done]
        decisions = [decision for task in tasks for decision in task.decisions]
        batch = None if any(t.control_sentences for t in tasks) else queue_batch(workspace, groups)
        result = Retrained(
            changed=True,
            promoted=[d.version for d in decisions if d.version and d.verdict == "promoted"],
            tasks=tasks,
            findings=[finding for _, findings in done for finding in findings],
            unknown_words=rates,
            queued_batch=batch.id if batch else None,
        )
        report = write_report(workspace, result, settings, groups, notice)
        with workspace.open() as db, store.transaction(db):
            store.set_setting(db, LAST_INPUTS, inputs)
            details = {"promoted": result.promoted, "report": report.name}
            store.record_run(db, "retrain", started=started, details=details)
    return msgspec.structs.replace(result, report=report)


def _groups(workspace: Workspace, settings: RetrainSettings, gold: Gold) -> Groups:
    if chosen := Groups.chosen(settings.bands, settings.ages):
        return chosen
    groups = frozen_groups(workspace, settings.split_year)
    # A workspace with no posts has only its gold from outside to take a median of.
    outside = corpus_groups([document for documents in gold.values() for document in documents])
    if groups.bands or not outside.bands:
        return groups
    return frozen_groups(workspace, outside.bands[-1].first)


def _digest(settings: RetrainSettings, groups: Groups, gold: Gold) -> str:
    """Changes with the settings, the gold, the files that the settings name, and the tool."""
    named = (*settings.source, *settings.base, *filter(None, [settings.teacher]), *SHIPPED.values())
    inputs = [
        metadata.version("cohort-harvest"),
        settings,
        groups,
        [fingerprint(documents) for documents in gold.values()],
        [_stamps(SHIPPED.get(str(path), path)) for path in named],
    ]
    return hashlib.sha256(msgspec.json.encode(inputs, enc_hook=str)).hexdigest()


def _stamps(path: Path) -> list[tuple[int, int]]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]


def _is_due(last: dict[str, Any] | None, now: dict[str, Any]) -> bool:
    if not last or last["digest"] != now["digest"]:
        return True
    return any(n and n >= GROWTH * last["words"][name] for name, n in now["words"].items())


def _unknown_words(
    tagger: Tagger, text: HarvestedText, gold: Iterable[DividedGold], names: tuple[str, ...]
) -> dict[str, float]:
    """Measured on a group's harvested text or, where it has none, on its adaptation gold."""
    divided = max(gold, key=lambda each: len(each.of("adaptation", names)))
    samples = {
        name: text.documents(name, WORDS_FOR_RATES) or divided.of("adaptation", (name,))
        for name in names
    }
    return {name: unknown_share(each, tagger.unknown) for name, each in samples.items() if each}
