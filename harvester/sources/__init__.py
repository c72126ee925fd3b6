"""Where posts come from. Every source yields `RawPost` records and nothing else of a post."""
