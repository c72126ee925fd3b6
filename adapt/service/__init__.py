"""The HTTP service: tagging and splitting by group, the annotation page, and reports."""
