"""The features of a token, as strings that a linguist can read in a saved model."""

import re
from collections import Counter
from collections.abc import Iterator

from classifier.author.roles import FIRST_PERSON, Reading, Role, clashes
from classifier.tokens.genders import UNKNOWN
from classifier.tokens.grammar import REACH, Token
from classifier.tokens.people import PEOPLE, PRONOUNS, Person

FEATURE_SET = 1  # stored in each model: weights mean nothing under other features

_CLAIMED = {Role.SELF, Role.MY}
_SETTLED = {Role.SELF, Role.SHARED, Role.OTHER, Role.UNREAL}
_SOMEONE_ELSES = {Role.OTHER, Role.BEFORE_NOUN, Role.OBJECT, Role.UNREAL}
_UNATTACHED = {Role.LOOSE, Role.CLOSING, Role.IN_PASSING}
# A capitalised word after a plain one, so that Titles Written Like This do not count.
_NAME = re.compile(r"""\b(?!(?:in|at|for|of) )[a-z]{2,},? ["“]?[A-Z][a-z]*["”]?,? ?\\?[(\[]?$""")


def features(text: str, tokens: list[Token], readings: list[Reading]) -> Iterator[list[str]]:
    """Describes each token by its role, its neighbours, and the roles of the other tokens.

    `text` is as written, not folded: capitals tell names from other words.
    """
    roles = [reading.role for reading in readings]
    claims = {(t.youngest, t.gender) for t, r in zip(tokens, roles, strict=True) if r in _CLAIMED}
    # Counted once, so that a text of many tokens still takes linear time.
    open_roles = Counter(role for role in roles if role not in _SOMEONE_ELSES)
    for token, (role, left, right) in zip(tokens, readings, strict=True):
        found = [f"role: {role}", *_thesis_features(token, right)]
        if role not in _SETTLED:
            if (
                claims
                and claims != {(token.youngest, token.gender)}
                and _adds_nothing(token, claims)
            ):
                rivals = "another token is the author's"
            elif len(tokens) == 1:
                rivals = "the only token"
            elif open_roles.total() == (role not in _SOMEONE_ELSES):
                rivals = "the other tokens are other people's"
            elif open_roles[Role.OPENING] and role != Role.OPENING:
                rivals = "another token opens the title"
            else:
                rivals = "another token is unclear"
            found += [rivals, f"role: {role}; {rivals}"]
        if role in _UNATTACHED:
            found += _surroundings(token, role, left, right)
            if _NAME.search(text, max(0, token.start - REACH), token.start):
                found.append("unattached, after a name")
        yield found


def _adds_nothing(token: Token, claims: set[tuple[int | None, str]]) -> bool:
    """False when the author's own tokens give only a gender, and this one only an age."""
    return token.gender != UNKNOWN or len(claims) > 1 or next(iter(claims))[0] is not None


def _thesis_features(token: Token, right: list[str]) -> Iterator[str]:
    """The three features of Morini (2019)."""
    if token.owner.kind in ("self", "my"):
        yield "follows I, me or my"
    if token.owner.word.endswith(("'s", "s'")):
        yield "follows a possessive"
    if token.owner.kind == "person" or (right and right[0] in PEOPLE):
        yield "next to a person noun"


def _surroundings(token: Token, role: Role, left: list[str], right: list[str]) -> Iterator[str]:
    mentioned = "nobody"
    for distance, word in enumerate(reversed(left)):
        person = PEOPLE.get(word) or (Person(PRONOUNS[word], "any") if word in PRONOUNS else None)
        if person:
            mentioned = "someone who clashes" if clashes(token, person) else "someone who fits"
        elif word in FIRST_PERSON:
            mentioned = "my thing" if word == "my" and distance <= 2 else "the author"
        else:
            continue
        break
    yield f"{role}; last mentioned: {mentioned}"
    if token.owner.kind == "break":
        yield "after the end of a sentence"
    if token.age is None or token.gender == UNKNOWN:
        yield "unattached and incomplete"
    if right and right[0] in FIRST_PERSON:
        yield "unattached, before I, me or my"
    elif mentioned in ("nobody", "my thing") and not {"me", "i", "my"}.isdisjoint(right[:8]):
        yield "unattached subject of a sentence about the author"
