"""Documents, words and tags: what corpora, models and gold have in common."""
