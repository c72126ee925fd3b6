"""The experiments of Morini (2019) and McDonnell, on any corpora. `run.run_experiment` runs one.

An experiment in `definitions` asks a `Study` for the scores of some cells, and turns them into
tables and charts. Everything else here is shared by all five.
"""
