"""Plumbing that knows nothing of posts: the console, files, dates and workers."""
