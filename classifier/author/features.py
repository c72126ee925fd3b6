"""The features of a token, as strings that a linguist can read in a saved model."""

import re
from collections.abc import Iterator

from classifier.author.roles import FIRST_PERSON, Reading, Role, clashes
from classifier.tokens.genders import UNKNOWN, binary_side
from classifier.tokens.people import PEOPLE, PREPOSITIONS, PRONOUNS, Person
from classifier.tokens.token import REACH, DemographicToken

FEATURE_SET = 1  # stored in each model: weights mean nothing under other features

_CLAIMED = {Role.SELF, Role.MY}
_SETTLED = {Role.SELF, Role.SHARED, Role.OTHER, Role.UNREAL}
_SOMEONE_ELSES = {Role.OTHER, Role.BEFORE_NOUN, Role.OBJECT, Role.UNREAL}
_UNATTACHED = {Role.LOOSE, Role.CLOSING, Role.IN_PASSING}
# A capitalised word after a plain one, so that Titles Written Like This do not count.
_NAME = re.compile(r"""\b(?!(?:in|at|for|of) )[a-z]{2,},? ["“]?[A-Z][a-z]*["”]?,? ?\\?[(\[]?$""")


def features(
    text: str, tokens: list[DemographicToken], readings: list[Reading]
) -> Iterator[list[str]]:
    """Describes each token by its role, its neighbours, and the roles of the other tokens.

    `text` is as written, not folded: capitals tell names from other words.
    """
    # Gathered once, so that a text of many tokens still takes linear time.
    claims, open_roles, open_ages = set(), [], set()
    for token, (role, _, _) in zip(tokens, readings, strict=True):
        if role in _CLAIMED:
            claims.add((token.youngest, token.gender))
        if role not in _SOMEONE_ELSES:
            open_roles.append(role)
            open_ages.add(token.age)
    open_ages.discard(None)
    sides = {
        binary_side(t.gender)
        for t, r in zip(tokens, readings, strict=True)
        if r.role not in _SOMEONE_ELSES
    }
    # "24F ... I'm 24": one person, said twice.
    is_repeated = len(open_roles) > 1 and len(open_ages) < 2 and len(sides - {UNKNOWN}) < 2

    for token, (role, left, right) in zip(tokens, readings, strict=True):
        found = ["role: " + role, *_thesis_features(token, right)]
        if role not in _SETTLED:
            if is_repeated and role == Role.OPENING:
                rivals = "the only token"
            elif claims and _is_displaced(token, claims):
                rivals = "another token is the author's"
            elif len(tokens) == 1:
                rivals = "the only token"
            elif len(open_roles) == (role not in _SOMEONE_ELSES):
                rivals = "the other tokens are other people's"
            elif readings[0].role == Role.OPENING != role:
                rivals = "another token opens the title"
            else:
                rivals = "another token is unclear"
            found += [rivals, f"role: {role}; {rivals}"]
        if role in _UNATTACHED:
            found += _surroundings(token, role, left, right)
            if _NAME.search(text, max(0, token.start - REACH), token.start):
                found.append("unattached, after a name")
        yield found


def _is_displaced(token: DemographicToken, claims: set[tuple[int | None, str]]) -> bool:
    """Whether the tokens after "I" or "my" say something else than this one."""
    if len(claims) > 1:
        return True
    [(age, gender)] = claims
    completes = age is None and token.gender == UNKNOWN  # "I (F) ..., both 25"
    return not completes and (age, gender) != (token.youngest, token.gender)


def _thesis_features(token: DemographicToken, right: list[str]) -> Iterator[str]:
    """The three features of Morini (2019)."""
    if token.owner.kind in ("self", "my"):
        yield "follows I, me or my"
    if token.owner.word.endswith(("'s", "s'")):
        yield "follows a possessive"
    if token.owner.kind == "person" or (right and right[0] in PEOPLE):
        yield "next to a person noun"


def _surroundings(
    token: DemographicToken, role: Role, left: list[str], right: list[str]
) -> Iterator[str]:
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
    if role == Role.LOOSE and token.owner.earlier in PREPOSITIONS:
        yield "loose, after a preposition's object"
    if token.owner.kind == "break":
        yield "after the end of a sentence"
    if token.age is None or token.gender == UNKNOWN:
        yield "unattached and incomplete"
    if right and right[0] in FIRST_PERSON:
        yield "unattached, before I, me or my"
    elif mentioned in ("nobody", "my thing") and not {"me", "i", "my"}.isdisjoint(right[:8]):
        yield "unattached subject of a sentence about the author"
