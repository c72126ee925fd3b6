"""Corpora, models and strategies that adapt language tools to a group of authors."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that importing any part of the package does not bring in NumPy.
_HOMES = {
    "Document": "adapt.text.documents",
    "Pipeline": "adapt.workspace.pipeline:WorkspacePipeline",
    "load_model": "adapt.models",
    "model_class": "adapt.models",
    "read_corpus": "adapt.corpora",
    "sample_frame": "harvester.export.tables",
    "sample_table": "harvester.export.tables",
    "score": "adapt.scoring",
    "train_model": "adapt.strategies",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'adapt' has no attribute {name!r}")
    module, _, own_name = _HOMES[name].partition(":")
    return getattr(import_module(module), own_name or name)
