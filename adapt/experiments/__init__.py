"""The experiments of Morini (2019) and McDonnell, on any corpora. They say what to compare."""
