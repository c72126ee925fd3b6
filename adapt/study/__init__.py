"""How the groups write: a concordance, and a comparison of their words, tags and habits."""
