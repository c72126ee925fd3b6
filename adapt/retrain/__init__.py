"""A per-group run: candidates and controls, the gate, promotion and a report."""
