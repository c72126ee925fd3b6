"""Invents people, places and organisations, and fills the templates of lists.toml with them."""

import random
import re
import string
from collections.abc import Callable, Mapping
from functools import partial
from itertools import accumulate

from training.names import LISTS
from training.names.corpora import Example
from training.names.sources import Sources

_SLOT = re.compile(r"\{(\w+)\}")
_SLOT_CLASSES = {
    "name": "person",
    "surname": "person",
    "place": "place",
    "region": "place",
    "street": "place",
    "site": "place",
    "school": "organisation",
    "employer": "organisation",
}
_LETTERS = string.ascii_uppercase.replace("I", "")

Draw = Callable[[], str]


class Inventor:
    def __init__(self, sources: Sources, generator: random.Random) -> None:
        self._random = generator
        self._frequency = sources.log_frequency
        choice = generator.choice

        self._american = self._rare({name: n**0.7 for name, n in sources.births.items()})
        self._foreign = self._rare({name: n**2 for name, n in sources.name_lists.items()})
        self._surname = self._rare({name: n**-0.7 for name, n in sources.surname_rank.items()})
        towns = {
            name: population**0.8
            for name, population in sources.population.items()
            if name not in sources.countries and re.fullmatch("[a-z .-]+", name)
        }
        town = self._rare(towns)
        regions = sources.states + sorted(
            r.upper() if len(r) < 4 else r.title() for r in sources.regions
        )
        regions += LISTS["short_places"] * 2
        words = sorted(w for w in sources.dictionary if w.isalpha() and -14 < self._log(w) < -10)
        word_names = [
            name for name, n in sources.births.items() if n > 3000 and self._log(name) > -13
        ]

        self._slots: dict[str, Draw] = {
            "name": self._either(self._people(word_names)),
            "alias": lambda: choice(choice([LISTS["aliases"], words])).title(),
            "surname": self._either({self._surname: 7, self._coined: 3}),
            "coined": self._coined,
            "place": self._either({town: 4, partial(choice, regions): 1}),
            "region": partial(choice, regions),
            "shop": lambda: choice(LISTS["companies"]).title(),
            "age": lambda: choice(LISTS["ages"]).format(generator.randint(18, 59)),
        }

    def draw(self, slot: str) -> str:
        """A slot with no rule of its own is filled from a list: `school` from `schools`."""
        if slot in self._slots:
            return self._slots[slot]()
        return _SLOT.sub(lambda inner: self.draw(inner[1]), self._random.choice(LISTS[f"{slot}s"]))

    def fill(self, template: str, **given: str) -> Example:
        return [
            (given.get(part) or self.draw(part), _SLOT_CLASSES.get(part, "none"))
            if index % 2
            else (part, "none")
            for index, part in enumerate(_SLOT.split(template))
        ]

    def _people(self, word_names: list[str]) -> dict[Draw, float]:
        """Ways to be named, weighted towards those that are hard to find."""
        choice = self._random.choice
        return {
            self._american: 30,
            self._foreign: 18,
            self._coined: 8,
            self._surname: 3,
            lambda: choice(LISTS["word_names"]).title(): 16,
            lambda: choice(LISTS["hardest_names"]).title(): 4,
            lambda: choice(word_names).title(): 5,
            lambda: choice(_LETTERS + "AAAABBCJM"): 20,
            lambda: choice(_LETTERS) + choice(_LETTERS + "JJJ"): 2,
            lambda: f"{choice(_LETTERS)}.{choice(_LETTERS)}.": 1,
            lambda: f"{choice([self._american, self._foreign])()} {self.draw('surname')}": 6,
            lambda: f"{choice(LISTS['word_names']).title()} {self.draw('surname')}": 1,
            lambda: f"{self._foreign()} {self.draw('particle')}{self._surname()}": 1,
            lambda: f"{self._american()} {choice(_LETTERS)}": 0.5,
            lambda: f"{self._american()}-{self._american()}": 0.5,
            lambda: f"{self._foreign()[:4]}-{self._foreign()[:3].lower()}": 1,
        }

    def _coined(self) -> str:
        """A name on no list."""
        head, tail = self._foreign(), self._random.choice([self._foreign, self._surname])()
        return head[: len(head) // 2 + 1] + tail[len(tail) // 2 :].lower()

    def _either(self, weights: Mapping[Draw, float]) -> Draw:
        return lambda: self._random.choices(list(weights), list(weights.values()))[0]()

    def _rare(self, weights: Mapping[str, float]) -> Draw:
        """Draws from a public list, leaving out its entries that are common words."""
        words = [word for word in weights if len(word) > 1 and self._log(word) < -11.5]
        sums = list(accumulate(map(weights.__getitem__, words)))
        return lambda: self._random.choices(words, cum_weights=sums)[0].title()

    def _log(self, word: str) -> float:
        return self._frequency.get(word, -20)
