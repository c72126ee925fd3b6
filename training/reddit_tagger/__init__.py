"""Rebuilds `reddit-tagger`."""
