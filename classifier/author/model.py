"""The author model: logistic-regression weights over named features."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from classifier.author.features import FEATURE_SET
from classifier.model_folder import BadModel, read_model, write_model

SHIPPED = Path(__file__).parents[1] / "shipped" / "author"


@dataclass(frozen=True)
class AuthorModel:
    weights: Mapping[str, float]
    intercept: float
    threshold: float = 0.65  # a wrong author spoils a group; a missed one only costs a post
    provenance: Mapping[str, Any] = field(default_factory=dict)

    def odds(self, features: Iterable[str]) -> float:
        """The odds that a token with these features is stated to be the author's."""
        score = self.intercept
        for feature in features:
            score += self.weights.get(feature, 0.0)
        return math.exp(min(score, 30.0))

    def save(self, folder: Path) -> None:
        import numpy as np

        description = {
            "task": "author",
            "feature_set": FEATURE_SET,
            "threshold": self.threshold,
            "provenance": self.provenance,
            "features": list(self.weights),
        }
        arrays = {
            "weights": np.array(list(self.weights.values())),
            "intercept": np.array(self.intercept),
        }
        write_model(folder, description, arrays)

    @classmethod
    def load(cls, folder: Path) -> "AuthorModel":
        description, arrays = read_model(folder)
        if description.get("task") != "author":
            raise BadModel(f"{folder} is not an author model; make one with `harvest train author`")
        if description["feature_set"] > FEATURE_SET:
            raise BadModel(f"the model in {folder} uses newer features; upgrade cohort-harvest")
        weights = dict(zip(description["features"], arrays["weights"].tolist(), strict=True))
        return cls(
            weights, float(arrays["intercept"]), description["threshold"], description["provenance"]
        )


@cache
def shipped_model() -> AuthorModel:
    return AuthorModel.load(SHIPPED)


@cache
def subject_model() -> AuthorModel:
    """Weighs whether a post is about its writer. It serves beside a user's own model too."""
    return AuthorModel.load(SHIPPED.with_name("subject"))
