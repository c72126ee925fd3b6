"""The author classifier on a user's own files: identifying, and training with an audit."""
