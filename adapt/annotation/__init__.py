"""Gold: drawing batches, storing what annotators make of them, and exchanging it as files."""
