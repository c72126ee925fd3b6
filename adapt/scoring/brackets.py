"""Labelled brackets, counted as EVALB (Sekine and Collins) does under COLLINS.prm.

Unlike EVALB, punctuation is found by the gold tags alone, so no sentence is ever set aside.
"""

from collections import Counter
from itertools import accumulate

from adapt.models.parser.trees import ROOT, Node, read_tree

PUNCTUATION = frozenset({",", ":", ".", "``", "''"})


def bracket_counts(gold_tree: str, predicted_tree: str) -> tuple[int, int, int]:
    """How many brackets match, how many the gold tree has, and how many the predicted one."""
    gold, predicted = read_tree(gold_tree), read_tree(predicted_tree)
    counted = [node.label not in PUNCTUATION for node in gold.nodes() if node.word]
    if len(counted) != sum(1 for node in predicted.nodes() if node.word):
        raise ValueError("the two trees are not over the same words")
    offsets = [0, *accumulate(counted)]
    wanted, given = _brackets(gold, offsets), _brackets(predicted, offsets)
    return (wanted & given).total(), wanted.total(), given.total()


def _brackets(root: Node, offsets: list[int]) -> Counter[tuple[str, int, int]]:
    found: Counter[tuple[str, int, int]] = Counter()

    def visit(node: Node, start: int) -> int:
        if node.word:
            return start + 1
        end = start
        for child in node.children:
            end = visit(child, end)
        if node.label != ROOT and offsets[start] < offsets[end]:
            found["ADVP" if node.label == "PRT" else node.label, offsets[start], offsets[end]] += 1
        return end

    visit(root, 0)
    return found
