"""What the detector and the patterns report."""

from typing import Literal, NamedTuple

Kind = Literal[
    "person", "place", "organisation",
    "handle", "link", "email", "phone", "address", "ip_address",
    "birth_date", "id_number", "card", "bank_account", "plate", "password",
]  # fmt: skip
Usage = Literal["either", "female", "male", "surname"]

MAX_INITIALS = 2  # a longer word in capitals is a name that is shouted

# A pattern for what joins a surname to the name before it: "van der ", "al-".
PARTICLES = r"(?:(?:van|von|de|der|den|del|da|dos|di|la|le|bin|ibn|al|el)[ -]){1,3}"


class Mention(NamedTuple):
    start: int
    end: int
    kind: Kind
    usage: Usage = "either"  # how public name lists use a person's first word
