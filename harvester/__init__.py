"""From Reddit sources to a pseudonymised SQLite corpus, its samples and its exports."""
