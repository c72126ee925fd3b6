"""Ways to adapt a model to a target, written once for taggers, splitters and parsers."""

from adapt.strategies.training import STRATEGIES, check_strategy, train_model

__all__ = ["STRATEGIES", "check_strategy", "train_model"]
