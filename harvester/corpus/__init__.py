"""The stored corpus: its tables, key and coverage, and erasure's one owner."""
