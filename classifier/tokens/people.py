"""Words for people.

A noun's gender and generation serve only to tell that a token is *not* that person's: in
"my (25F) boyfriend" it must be the author's. They never become anyone's stated gender.
"""

import re
from typing import NamedTuple

WORDS = re.compile(r"s/o\b|[^\W\d_]+(?:'[a-z]{0,2})?|[,:=&+/.!?;\n|-]|\d+")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Person(NamedTuple):
    gender: str | None
    generation: str  # "older", "younger", "partner" or "any", as seen from the author
    plural: bool = False


_NOUNS = {
    ("female", "partner"): "girlfriend gf gfriend wife wifey exgf exwife exgirlfriend missus",
    ("male", "partner"): "boyfriend bf bfriend husband hubby exbf exhusband exboyfriend",
    # Authors do not keep fiancé and fiancée apart.
    (None, "partner"): "partner spouse ex so s/o fiance fiancé fiancee fiancée fiancè lover crush "
    "fwb date sweetheart soulmate hookup fling situationship",
    ("female", "older"): "mother mom mum mommy momma mama stepmom stepmum stepmother mil aunt "
    "auntie grandma grandmother grandmom granny gran nana nan",
    ("male", "older"): "father dad daddy stepdad stepfather fil uncle grandpa grandfather "
    "granddad grandad",
    (None, "older"): "parent grandparent",
    ("female", "younger"): "daughter stepdaughter niece granddaughter dil",
    ("male", "younger"): "son stepson nephew grandson",
    (
        None,
        "younger",
    ): "kid kiddo child baby infant newborn toddler stepkid teenager teen oldest youngest eldest",
    ("female", "any"): "sister sis stepsister sil girl woman lady gal chick bride bridesmaid "
    "sahm mistress landlady waitress female",
    ("male", "any"): "brother bro stepbrother bil guy man boy dude groom groomsman sahd male",
    (None, "any"): "friend freind bestfriend bff bestie buddy pal mate roommate roomate roomie "
    "flatmate housemate classmate teammate workmate coworker worker colleague boss manager "
    "supervisor employee employer neighbor neighbour landlord tenant cousin sibling twin teacher "
    "professor prof student therapist doctor dentist nurse trainer tutor instructor barista "
    "cashier waiter pastor priest client customer acquaintance stranger person someone somebody "
    "other law inlaw relative member stalker bully nanny babysitter coach mentor intern match "
    "interest meta metamour hairdresser stylist barber counselor counsellor psychologist advisor "
    "assistant abuser lawyer owner director patient",
}
PEOPLE = {
    noun + ending: Person(gender, generation, plural=ending in ("s", "s'"))
    for (gender, generation), nouns in _NOUNS.items()
    for noun in nouns.split()
    for ending in ("", "s", "'s", "s'")
    if noun + ending not in ("sos", "dates", "interests")
} | dict.fromkeys(
    word_set("children people men women couple folks bosses coaches babies buddies ladies"),
    Person(None, "any", True),
)

SMALL = word_set("baby infant newborn toddler")

PRONOUNS = (
    dict.fromkeys(word_set("she her hers she's shes she'll she'd herself"), "female")
    | dict.fromkeys(word_set("he him his he's hes he'll he'd himself"), "male")
    | dict.fromkeys(word_set("they them their they're theyre who who's whos"), None)
)
PREPOSITIONS = word_set("of for since from at in with by to on about between towards against")

# What people call themselves between "I'm a" and "man", or between "year old" and "woman".
ADJECTIVES = word_set(
    "single married divorced separated widowed engaged straight gay bi bisexual lesbian queer "
    "asexual pansexual hetero heterosexual young white black asian indian american british "
    "chinese korean mexican latino latina hispanic european african canadian australian german "
    "muslim christian jewish virgin shy introverted autistic disabled pregnant lonely average "
    "normal typical grown adult teenage college professional healthy fit attractive closeted"
)
ADJECTIVE = f"(?:{'|'.join(sorted(ADJECTIVES))})"

# What stands beside an age in a list of someone's particulars.
PARTICULARS = ADJECTIVES | word_set(
    "age aged sex gender height ht weight wt race ethnicity location bmi sw cw gw h w m f male "
    "female cis years year yrs yr y o yo old cm cms kg kgs kilos kilograms lb lbs pound pounds "
    "st stone ft feet foot in inch inches tall meters metres approx approximately about around "
    "roughly ish non no not never smoker nonsmoker smoking drinker meds medication medications "
    "mixed caucasian caucasion south east middle eastern native arab filipino irish uk us usa "
    "overweight underweight obese skinny slim athletic active otherwise generally relatively "
    "fairly very biological biologically"
)
