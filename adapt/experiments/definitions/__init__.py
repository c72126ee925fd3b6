"""The five experiments. Each turns a `Study` into sections of tables and charts."""
