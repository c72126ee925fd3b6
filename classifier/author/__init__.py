"""Finds the age and gender that a post's author states, in the title or else in the body."""

from classifier.author.identification import ADULT_AGE, Identification, identify
from classifier.author.model import AuthorModel

__all__ = ["ADULT_AGE", "AuthorModel", "Identification", "identify"]
