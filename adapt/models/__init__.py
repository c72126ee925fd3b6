"""Every kind of model by name. A kind's module, and what it imports, loads on first use."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from adapt.models.base import Model
from adapt.text.documents import Task
from classifier.model_folder import read_model
from harvester.errors import InputError

# The first kind of each task is its default.
KINDS: dict[Task, dict[str, str]] = {
    "tagger": {
        "fast": "adapt.models.taggers.fast:FastTagger",
        "perceptronix": "adapt.models.taggers.perceptronix:PerceptronixTagger",
        "tnt": "adapt.models.taggers.tnt:TntTagger",
        "small": "adapt.models.small.tagger:SmallTagger",
        "bilstm-crf": "adapt.models.neural.tagger:NeuralTagger",
    },
    "splitter": {
        "fast": "adapt.models.splitters.fast:FastSplitter",
        "perceptronix": "adapt.models.splitters.perceptronix:PerceptronixSplitter",
        "detector-morse": "adapt.models.splitters.detector_morse:DetectorMorseSplitter",
        "punkt": "adapt.models.splitters.punkt:PunktSplitter",
        "hybrid": "adapt.models.splitters.hybrid:HybridSplitter",
    },
    "parser": {"pcfg": "adapt.models.parser.pcfg:PcfgParser"},
}
SHIPPED = {
    name: Path(__file__).parent / "shipped" / name
    for name in ("reddit-tagger", "reddit-splitter", "base-tagger", "base-splitter")
}
# What serves, and what adapting starts from, until a workspace chooses otherwise.
DEFAULTS: dict[Task, str] = {"tagger": "reddit-tagger", "splitter": "reddit-splitter"}


def default_model(task: Task) -> str:
    """The name of the task's default model. No parser ships, as `load_model` explains."""
    return DEFAULTS.get(task, f"base-{task}")


def splitter_beside(tagger: object) -> str | None:
    """The base models go together, so that naming the tagger keeps every network out."""
    return "base-splitter" if str(tagger) == "base-tagger" else None


def model_class(task: Task, kind: str | None = None) -> type[Model]:
    kinds = KINDS[task]
    kind = kind or next(iter(kinds))
    if kind == "flair":
        raise InputError(
            "the neural tagger is not built on the flair library; use --kind bilstm-crf"
        )
    if kind not in kinds:
        raise InputError(f"there is no {task} of kind {kind!r}; choose from {', '.join(kinds)}")
    return resolve_name(kinds[kind])


def load_model(name: str | Path, task: Task | None = None) -> Model:
    """Loads a shipped model by name, or a model folder, which must be for `task` if given."""
    if name == "base-parser":
        raise InputError(
            "no parser ships with the tool; make one with `harvest train parser` and name it"
        )
    description, arrays = read_model(SHIPPED.get(str(name), Path(name)))
    found: Any = description.get("task")
    if found not in ([task] if task else KINDS):
        wanted = task or "tagger, splitter or parser"
        raise InputError(f"{name} is a model for the task {found!r}; name a {wanted}")
    model = model_class(found, description["kind"]).from_state(description["settings"], arrays)
    model.lineage = description["lineage"]
    return model
