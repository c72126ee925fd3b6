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
from adapt.comparison.controls import EVERYONE, least_represented, unknown_share
from adapt.corpora.summary import corpus_groups
from adapt.models import SHIPPED, load_model
from adapt.models.base import Tagger
from adapt.registry import KNOWN_GROUPS, LAST_INPUTS, Registry
from adapt.retrain import asking, teaching
from adapt.retrain.data import DividedGold, HarvestedText
from adapt.retrain.method import method_for, start_model
from adapt.retrain.report import write_report
from adapt.retrain.results import Retrained
from adapt.retrain.settings import RetrainSettings
from adapt.retrain.task import SharedInputs, retrain_task
from adapt.text.documents import Document, Task, fingerprint
from harvester.corpus import store
from harvester.errors import InputError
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
    teach: int = 0,
    jobs: int | None = None,
    notice: str | None = None,
) -> Retrained:
    """Adapts models to each group and promotes those that pass the gate.

    It does nothing if nothing has changed since the last run, unless `force` is set. `teach` asks
    so many questions for a later run to learn from. `notice` is shown at the top of the report.
    """
    started, registry = time.time(), Registry(workspace)
    if teach and (settings.source or "tagger" not in settings.tasks):
        raise InputError("--teach is for continuing a tagger; check --task and --source")
    with workspace.lock("retrain"):
        gold = {task: load_gold(workspace, task) for task in settings.tasks}
        groups = _groups(workspace, settings, gold)
        text = HarvestedText(workspace, groups, groups.names(*dict.fromkeys(settings.by)))
        words = teaching.word_gold(text, force) if "tagger" in gold and not settings.source else []
        open_round = asking.decide(registry, force) if "tagger" in gold else None
        asked = [open_round.inquiry] if open_round else []
        asked += teaching.ask(text, lambda: start_model("tagger", settings, registry)[1], teach)

        fresh = {"words": text.words(), "answers": len(words)}
        with workspace.open() as db:
            last = store.get_setting(db, LAST_INPUTS)
            # Candidates stay frozen, so new posts and answers wait for a run after their round.
            inputs = (last if open_round and last else fresh) | {
                "digest": _digest(settings, groups, gold)
            }
            if not (force or _is_due(last, inputs) or (open_round and open_round.decisions)):
                return Retrained(changed=False, questions=asked)
            store.set_setting(db, KNOWN_GROUPS, text.names)

        divided = {
            task: DividedGold(
                text.without_reposts(documents),
                groups,
                words if task == "tagger" and not open_round else (),
            )
            for task, documents in gold.items()
        }
        result = _run(registry, settings, text, divided, open_round, jobs)
        result.questions[:0] = asked
        report = write_report(workspace, result, settings, groups, notice)
        with workspace.open() as db, store.transaction(db):
            store.set_setting(db, LAST_INPUTS, inputs)
            details = {"promoted": result.promoted, "report": report.name}
            store.record_run(db, "retrain", started=started, details=details)
    return msgspec.structs.replace(result, report=report)


def _run(
    registry: Registry,
    settings: RetrainSettings,
    text: HarvestedText,
    gold: Mapping[Task, DividedGold],
    open_round: asking.Decided | None,
    jobs: int | None,
) -> Retrained:
    may_ask = "tagger" in gold and not gold["tagger"].can_judge and not open_round
    methods = {task: method_for(task, settings, registry, gold[task], may_ask) for task in gold}
    if open_round and not gold["tagger"].can_judge:
        methods["tagger"] = methods["tagger"]._replace(text_strategy=None, teacher=None)
    tagger = methods["tagger"].base if "tagger" in gold else load_model(registry.base("tagger"))
    rates = _unknown_words(cast(Tagger, tagger), text, gold.values())
    tested = sum(bool(each.of("test", text.names)) for each in gold.values())
    shared = SharedInputs(text.workspace, settings, text, least_represented(rates), tested, jobs)
    tasks, findings, asked = [], [], []
    for task, method in methods.items():
        result, found = retrain_task(shared, method, gold[task])
        if task == "tagger" and open_round:
            result.decisions[:0], found[:0] = open_round.decisions, open_round.findings
        elif task == "tagger" and may_ask:
            judge = None if gold[task].words((EVERYONE,)) else method.teacher
            asked.append(asking.ask(registry, text, result.decisions, judge))
        tasks.append(result)
        findings += found
    decisions = [decision for result in tasks for decision in result.decisions]
    promoted = [d.version for d in decisions if d.version and d.verdict == "promoted"]
    needs_gold = "tagger" not in gold and not any(result.control_sentences for result in tasks)
    batch = queue_batch(text.workspace, text.groups) if needs_gold else None
    return Retrained(True, promoted, tasks, findings, rates, asked, batch.id if batch else None)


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
    teacher = [settings.teacher] if settings.teacher and not settings.builds_teacher else []
    named = (*settings.source, *settings.base, *teacher, *SHIPPED.values())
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
    if not last or any(last.get(key, 0) != now.get(key, 0) for key in ("digest", "answers")):
        return True
    return any(n and n >= GROWTH * last["words"].get(name, 0) for name, n in now["words"].items())


def _unknown_words(
    tagger: Tagger, text: HarvestedText, gold: Iterable[DividedGold]
) -> dict[str, float]:
    """Measured on a group's harvested text or, where it has none, on its adaptation gold."""
    divided = max(gold, key=lambda each: len(each.of("adaptation", text.names)))
    samples = {
        name: text.documents(name, WORDS_FOR_RATES) or divided.of("adaptation", (name,))
        for name in text.names
    }
    return {name: unknown_share(each, tagger.unknown) for name, each in samples.items() if each}
