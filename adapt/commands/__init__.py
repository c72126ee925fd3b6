"""Thin shells over importable functions. Heavy libraries load inside the command."""
