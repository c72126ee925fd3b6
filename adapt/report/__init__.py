"""Self-contained HTML reports with plots, and model cards."""
