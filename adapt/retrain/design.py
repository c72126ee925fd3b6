"""Which models a run trains for one task, given how much gold each group has."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from adapt.retrain.gold import DividedGold
from adapt.retrain.results import EVERYONE, OPPOSITE, OWN, POOLED, RAREST
from adapt.retrain.settings import RetrainSettings
from adapt.retrain.trials import Recipe

_FROM_TEXT = {"distill": "distilled", "self-train": "self-trained"}


@dataclass(frozen=True)
class Design:
    """For each group, and for EVERYONE, recipes by the name under which they are reported."""

    controls: dict[str, dict[str, Recipe]]  # all of one size
    candidates: dict[str, dict[str, Recipe]]  # each with all the gold that it can have
    size: int
    rarest: str | None

    @property
    def recipes(self) -> list[Recipe]:
        tables = (*self.controls.values(), *self.candidates.values())
        return list(dict.fromkeys(recipe for table in tables for recipe in table.values()))


def design(
    gold: DividedGold,
    names: Sequence[str],
    settings: RetrainSettings,
    unknown_words: Mapping[str, float],
    with_text: Collection[str],
    text_strategy: str | None,
) -> Design:
    """`with_text` are the groups that have unannotated text, for a `text_strategy` to use."""
    sizes = {
        name: min(size, settings.max_sentences)
        for name in (EVERYONE, *names)
        if (size := gold.sentences(name)["adaptation"]) >= settings.min_sentences
    }
    size = min(sizes.values(), default=0)
    # A treebank seldom says who wrote it, so the group least represented in the base model's
    # training text is taken to be the one with the most words that the model never saw.
    rated = [name for name in names if name in sizes and name in unknown_words]
    rarest = max(rated, key=unknown_words.__getitem__, default=None)

    controls: dict[str, dict[str, Recipe]] = {}
    candidates: dict[str, dict[str, Recipe]] = {}
    for name in (EVERYONE, *names):
        opposites = () if name == EVERYONE else gold.groups.opposites(name)
        pools = {
            POOLED: [EVERYONE],
            OPPOSITE: opposites,
            OWN: [] if name == EVERYONE else [name],
            RAREST: [rarest],
        }
        controls[name] = {
            control: Recipe(enough, size)
            for control, pool in pools.items()
            if (enough := tuple(group for group in pool if group and group in sizes))
        }
        label = POOLED if name == EVERYONE else OWN
        candidates[name] = {label: Recipe((name,), sizes[name])} if name in sizes else {}
        if text_strategy and name in with_text:
            recipe = Recipe((name,), sizes.get(name, 0), with_text=True)
            candidates[name][f"{label}, {_FROM_TEXT[text_strategy]}"] = recipe
    if rarest:
        candidates[EVERYONE][f"{RAREST} ({rarest})"] = Recipe((rarest,), sizes[rarest])
    return Design(controls, candidates, size, rarest)
