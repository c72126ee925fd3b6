"""How often the anonymiser removes a name, by the name's origin, in invented sentences.

The names are Faker's. The detector was not built from Faker, but its own lists hold many of them.
"""

import random
import re
from importlib import import_module

import numpy as np

from benchmarks.anonymiser_labels import Labelled, found_in, score
from benchmarks.measure import report
from classifier.names.detector import shipped_detector
from classifier.names.words import key_of
from harvester.anonymiser.surrogates import fold

NAMES = 100  # given names of each origin, at most
LATIN = re.compile(r"[A-Za-z\u00c0-\u024f\u1e00-\u1eff]")
LOCALES = {
    "English": "en_GB", "Irish": "ga_IE", "French": "fr_FR", "German": "de_DE",
    "Spanish": "es_MX", "Portuguese": "pt_BR", "Polish": "pl_PL", "Hungarian": "hu_HU",
    "Finnish": "fi_FI", "Turkish": "tr_TR", "Algerian": "fr_DZ", "Uzbek": "uz_UZ",
    "Pakistani": "en_PK", "Indian": "en_IN", "Chinese": "zh_CN", "Japanese": "ja_JP",
    "Vietnamese": "vi_VN", "Indonesian": "id_ID", "Yoruba": "yo_NG", "Igbo": "ig_NG",
    "Swahili": "sw", "Zulu": "zu_ZA",
}  # fmt: skip
# Each is a post of its own, so that no other mention helps.
FRAMES = {
    "Introduced": [
        "My friend {given} has not spoken to me since the wedding.",
        "I share a flat with my cousin {given}, who never cleans.",
    ],
    "Bare": [
        "{given} says that I should see a doctor about it.",
        "Last week I lent some money to {given} and now I regret it.",
    ],
    "Lower case": [
        "so yesterday {lower} told me that i was being unfair",
        "i had dinner with {lower} and we argued about the rent",
    ],
    "Full name": [
        "The letter was signed by {given} {surname} and sent last week.",
        "{given} {surname} is the one who called about the loan.",
    ],
}


def names_of(locale: str, part: str) -> list[str]:
    """In Latin letters. `part` is "first" or "last"."""
    provider = import_module(f"faker.providers.person.{locale}").Provider
    lists = (
        names
        for attribute, names in vars(provider).items()
        if re.search(rf"{part}_(?:romanized_)?names", attribute)
    )
    return sorted({name.strip() for names in lists for name in names if LATIN.match(name)})


def filled(frame: str, given: str, surname: str) -> Labelled:
    values = {"given": given, "lower": given.lower(), "surname": surname}
    before, *_, after = re.split(r"\{\w+\}", frame)
    text = frame.format(**values)
    return Labelled([text], [(len(before), len(text) - len(after), "PERSON")])


def is_listed(name: str) -> bool:
    lexicon = shipped_detector().lexicon
    rows = lexicon.rows(np.array([key_of(word) for word in re.findall(r"\w+", fold(name))]))
    return bool((lexicon.facts["given"][rows] | lexicon.facts["abroad"][rows]).all())


def by_origin() -> None:
    rows = [("Origin", "Names", "On our lists", *FRAMES)]
    for origin, locale in LOCALES.items():
        draw, pool = random.Random(locale), names_of(locale, "first")
        names = draw.sample(pool, min(NAMES, len(pool)))
        surnames = draw.choices(names_of(locale, "last"), k=len(names))
        shares = [sum(map(is_listed, names)) / len(names)]
        for frames in FRAMES.values():
            posts = [filled(f, *name) for f in frames for name in zip(names, surnames, strict=True)]
            shares.append(score(posts, found_in(posts))["names removed"] / len(posts))
        rows.append((origin, len(names), *(f"{share:.0%}" for share in shares)))
    report("Names removed whole, by origin", rows)
