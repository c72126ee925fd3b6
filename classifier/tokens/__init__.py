"""Demographic tokens: the places where a text gives a person's present age, gender or both."""

from classifier.tokens.grammar import DemographicToken, find_tokens, token_spans

__all__ = ["DemographicToken", "find_tokens", "token_spans"]
