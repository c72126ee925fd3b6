"""What all of a task's models start from, and how they are adapted."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from adapt.corpora import read_gold
from adapt.models import load_model, model_class
from adapt.models.base import Model
from adapt.registry import Registry
from adapt.retrain.data import DividedGold
from adapt.retrain.settings import RetrainSettings
from adapt.retrain.teacher import teacher_for
from adapt.strategies import check_strategy, train_model
from adapt.text.documents import Document, Task
from harvester.common.console import log
from harvester.errors import InputError


class Method(NamedTuple):
    strategy: str  # for gold
    base: Model
    source: Sequence[Document]  # only for strategies that train on it again
    text_strategy: str | None  # for unannotated text: distill or self-train
    inherited: frozenset[str]  # the documents behind a base or a teacher from this workspace
    teacher: Model | None = None


def method_for(
    task: Task, settings: RetrainSettings, registry: Registry, gold: DividedGold, may_ask: bool
) -> Method:
    """Loads or trains the task's base model, having first refused what cannot work.

    If the run `may_ask` questions, a teacher is sought even where the settings name none.
    """
    parents = []
    source: Sequence[Document] = ()
    if settings.source:
        kind = model_class(task, settings.kind)
        strategy = settings.gold_strategy(kind.linear)
        check_strategy(strategy, kind, ["source", "target"])
        source = _not_held_out(read_gold(settings.source, task, part="train"), gold)
        base = train_model("none", kind, source=source)
    else:
        path, base = start_model(task, settings, registry)
        parents.append(path)
        strategy = settings.gold_strategy(base.linear)
        check_strategy(strategy, type(base), ["base", "target"])
    teacher = None
    if task == "tagger":
        start = parents[0] if parents and may_ask else None
        if taught_by := teacher_for(registry.workspace, settings, start):
            teacher = load_model(taught_by, task)
            parents.append(taught_by)
    unaided = "self-train" if settings.strategy == "self-train" else None
    return Method(
        strategy,
        base,
        () if strategy == "continue" else source,
        "distill" if teacher else unaided,
        frozenset(document for parent in parents for document in registry.documents_of(parent)),
        teacher,
    )


def start_model(task: Task, settings: RetrainSettings, registry: Registry) -> tuple[Path, Model]:
    given = {model.task: (path, model) for path in settings.base for model in [load_model(path)]}
    if len(given) < len(settings.base) or set(given) - set(settings.tasks):
        raise InputError("--from takes one model for each task of the run; check it and --task")
    if task == "parser" and task not in given:
        raise InputError("no parser ships with the tool; name a treebank with --source")
    return given.get(task) or (registry.base(task), load_model(registry.base(task)))


def _not_held_out(source: Sequence[Document], gold: DividedGold) -> list[Document]:
    """The treebank may be the very one that was imported as gold."""
    authors = {document.author for document in gold.held_out} - {None}
    ids = {document.id for document in gold.held_out}
    kept = [d for d in source if d.author not in authors and d.id not in ids]
    if not kept:
        raise InputError("all of --source is development or test gold here; name another treebank")
    if len(kept) < len(source):
        log(f"Left out of --source: {len(source) - len(kept):,} documents of held-out authors")
    return kept
