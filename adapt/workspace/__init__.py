"""What needs both a corpus and its models: exports with tags, and the status."""
