"""How well a model does against gold, and how sure we can be of that."""

from adapt.scoring.scores import METRIC, Score, compare, compare_boundaries, score

__all__ = ["METRIC", "Score", "compare", "compare_boundaries", "score"]
