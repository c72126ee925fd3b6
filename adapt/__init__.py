"""Corpora, models and strategies that adapt language tools to a group of authors."""
