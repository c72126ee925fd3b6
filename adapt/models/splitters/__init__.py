"""Sentence splitters. For all of them, a blank line ends a sentence."""
