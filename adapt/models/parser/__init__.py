"""An unlexicalised PCFG parser.

Training: `trees` -> `derivations` (with `heads`) -> `grammar` (with `splits`) and `lexicon`.
Parsing: `lexicon` -> `chart` (coarse CKY, pruning) -> `forest` (split grammar, best brackets).
"""
