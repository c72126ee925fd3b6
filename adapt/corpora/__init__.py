"""Annotated corpora in their makers' formats, read into documents."""

from adapt.corpora.reader import read_corpus, read_gold

__all__ = ["read_corpus", "read_gold"]
