"""The one linear learner behind the taggers and the splitters."""

from adapt.models.linear.learner import Examples, Linear, Training, stable_hash

__all__ = ["Examples", "Linear", "Training", "stable_hash"]
