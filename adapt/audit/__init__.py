"""How well any tagger or splitter serves each group: on gold, or on answers to questions."""
