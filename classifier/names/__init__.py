"""Finds what identifies a person in a text: names by a trained model, the rest by pattern."""
