import random
from collections import Counter

import pytest
from nltk import Tree

from adapt.scoring.brackets import bracket_counts

GOLD = "(ROOT (S (NP (PRP We)) (VP (VBD gave) (PRT (RP up))) (. .)))"


@pytest.mark.parametrize(
    ("gold", "predicted", "counts"),
    [
        (GOLD, GOLD, (4, 4, 4)),
        # Function tags, indices, empty elements, tags, PRT against ADVP and the root do not count.
        (
            "( (S (NP-SBJ=2 (PRP We)) (VP (VBD gave) (NP (-NONE- *T*-1)) (PRT (RP up))) (. .)))",
            "(TOP (S (NP (NN We)) (VP (NN gave) (ADVP (RB up))) (. .)))",
            (4, 4, 4),
        ),
        # Nor does where punctuation hangs, even when it was tagged as a word.
        (GOLD, "(ROOT (S (NP (PRP We)) (VP (VBD gave) (PRT (RP up) (NN .)))))", (4, 4, 4)),
        (GOLD, "(ROOT (S (NP (PRP We)) (VP (VBD gave) (PRT (RP up))) (X (. .))))", (4, 4, 4)),
        (GOLD, "(ROOT (S (NP (NP (PRP We))) (VP (VBD gave) (PRT (RP up))) (. .)))", (4, 4, 5)),
        (GOLD, "(ROOT (SQ (NP (PRP We)) (VP (VBD gave)) (PRT (RP up)) (. .)))", (2, 4, 4)),
        (GOLD, "(ROOT (PRP We) (VBD gave) (RP up) (. .))", (0, 4, 0)),
        # Parentheses are words.
        (
            "(ROOT (NP (NN tea) (-RRB- -RRB-)))",
            "(ROOT (NP (NN tea)) (-RRB- -RRB-))",
            (0, 1, 1),
        ),
    ],
)
def test_brackets_are_counted_by_evalbs_conventions(gold, predicted, counts):
    assert bracket_counts(gold, predicted) == counts


def test_trees_over_different_words_are_refused():
    with pytest.raises(ValueError, match="same words"):
        bracket_counts(GOLD, "(ROOT (NP (PRP We)))")


def random_tree(leaves, rng):
    if len(leaves) == 1 and rng.random() < 0.6:
        return leaves[0]
    cuts = sorted(rng.sample(range(1, len(leaves)), min(rng.randrange(3), len(leaves) - 1)))
    parts = [leaves[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    label = rng.choice(["NP", "NP-SBJ", "PRT", "ADVP"])
    return f"({label} {' '.join(random_tree(part, rng) for part in parts)})"


def word_sets(line):
    """Brackets as sets of numbered words, by way of NLTK's reader."""
    phrases = [tree for tree in Tree.fromstring(line).subtrees() if tree.height() > 2]
    return Counter(
        (tree.label().split("-")[0].replace("PRT", "ADVP"), words)
        for tree in phrases
        if (words := frozenset(word for word, tag in tree.pos() if tag == "NN"))
    )


@pytest.mark.parametrize("seed", range(50))
def test_counts_agree_with_an_independent_scorer(seed):
    rng = random.Random(seed)
    leaves = [f"({rng.choice(['NN', 'NN', ',', '``'])} w{i})" for i in range(rng.randint(2, 7))]
    gold, predicted = random_tree(leaves, rng), random_tree(leaves, rng)
    wanted, given = word_sets(gold), word_sets(predicted)
    expected = (wanted & given).total(), wanted.total(), given.total()
    assert bracket_counts(gold, predicted) == expected
