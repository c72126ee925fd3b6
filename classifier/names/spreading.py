"""From the words that are surely names to their other halves and their other mentions."""

import numpy as np

from classifier.names.features import Candidates
from classifier.names.lexicon import Group
from classifier.names.mention import MAX_INITIALS
from classifier.names.standing import AS_OFTEN_CAPITALISED, LIKELY, Standing
from classifier.names.words import Flags, Keywords, Shape

RARE = 4  # a `frequency` up to which a word has hardly any use but as a name
MAX_FIRM = 4  # words on either side of one that is known

_OF = Keywords("of")


def spread_names(
    candidates: Candidates, standing: Standing, names: Flags, possible: Flags
) -> Flags:
    """`possible` are the words that need only the benefit of the doubt."""
    no_medicine = possible & ~standing.medical
    names = names | no_medicine & _among_names(candidates, names)
    names = _extend(candidates, names, no_medicine)
    likely = (standing.person > LIKELY) & (candidates.words.length[candidates.at] > 1)
    return _spread(candidates, names | candidates.anywhere(names) & likely, possible)


def spread_employers(candidates: Candidates, standing: Standing, employers: Flags) -> Flags:
    """To an employer's other mentions, but not from "Best Buy" to "best friend"."""
    employers = whole_firms(candidates, standing, employers)
    telling = standing.marked | ~standing.everyday
    telling |= standing.opens_a_firm | standing.continues_a_firm
    telling |= (candidates.fact("group") == Group.COMPANY) & ~standing.owned
    return employers | candidates.anywhere(employers) & telling


def whole_firms(candidates: Candidates, standing: Standing, firms: Flags) -> Flags:
    """Takes in the rest of "Bank of Tolland" or "best buy", since a part gives away the whole."""
    if not firms.any():
        return firms
    words, at = candidates.words, candidates.at
    before, after = words.neighbour(at, -1), words.neighbour(at, 1)
    joined_before = before - (words.is_any("&", before) | _OF.are(words, before))
    capital = standing.marked & (words.length[at] > 1) & (candidates.fact("group") != Group.PUBLIC)
    for _ in range(MAX_FIRM):
        is_firm = candidates.among_words(firms)
        firms = firms | (capital | standing.continues_a_firm) & is_firm[joined_before]
        firms |= (capital | standing.opens_a_firm) & is_firm[after]
    return firms


def _among_names(candidates: Candidates, names: Flags) -> Flags:
    """Capitals listed with a name ("Mara, Sky"), and letters in a post that uses initials."""
    words, at = candidates.words, candidates.at
    is_name = candidates.among_words(names)
    listed = words.is_any(",&/+", at - 1) & is_name[at - 2]
    listed |= words.is_any(",&/+", at + 1) & is_name[at + 2]
    letter, post = candidates.shape == Shape.CAPITAL_LETTER, words.post[at]
    article = words.is_any("a", at) & ~candidates.mid_sentence
    initial = letter & ~article & np.isin(post, post[names & letter])
    return listed & (candidates.shape >= Shape.TITLE) | initial


def _extend(candidates: Candidates, names: Flags, possible: Flags) -> Flags:
    """Takes in the other half of "Rose Marsh", "Ji-woo" or "new york"."""
    words, at = candidates.words, candidates.at
    is_name = candidates.among_words(names)
    before, after = (words.is_any("-", near) & words.touch(near - 1) for near in (at - 1, at + 1))
    beside = is_name[at - 1 - before] | is_name[at + 1 + after]
    fits = (candidates.shape >= Shape.MIXED) | (candidates.in_place > 0) | before
    return names | possible & beside & fits


def _spread(candidates: Candidates, names: Flags, possible: Flags) -> Flags:
    """One mention left behind gives away all the others, so only a plain word may stay."""
    is_name = candidates.anywhere(names)
    words, at = candidates.words, candidates.at
    letter = words.length[at] == 1
    only_a_name = ~letter & (
        (candidates.stem_fact("title_lead") > AS_OFTEN_CAPITALISED)
        | (candidates.stem_fact("frequency") <= RARE)
    )
    # "AB" is the same name again, but "WILL" is more likely a shouted word.
    short = words.length[at] <= MAX_INITIALS
    capital = (candidates.shape == Shape.TITLE) | short & (candidates.shape >= Shape.UPPER)
    opens_as_name = np.where(letter, words.first[at] != ord("a"), possible)
    return names | is_name & (only_a_name | capital & (candidates.mid_sentence | opens_as_name))
