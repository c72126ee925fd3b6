"""Demographic tokens: the places where a text gives a person's present age, gender or both."""

from classifier.tokens.grammar import find_tokens, token_spans
from classifier.tokens.token import DemographicToken

__all__ = ["DemographicToken", "find_tokens", "token_spans"]
