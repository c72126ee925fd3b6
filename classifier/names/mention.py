"""What the detector and the contact patterns report."""

from typing import Literal, NamedTuple

Kind = Literal["person", "place", "organisation", "handle", "link", "email", "phone", "address"]
Usage = Literal["either", "female", "male", "surname"]


class Mention(NamedTuple):
    start: int
    end: int
    kind: Kind
    usage: Usage = "either"  # how public name lists use a person's first word
