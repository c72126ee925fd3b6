"""Which models a run trains for one task, given how much gold each group has."""

from collections.abc import Mapping
from typing import NamedTuple

from adapt.comparison.controls import EVERYONE, OWN, POOLED, RAREST, Pool, control_pools
from adapt.retrain.data import DividedGold
from adapt.retrain.settings import RetrainSettings

_FROM_TEXT = {"distill": "distilled", "self-train": "self-trained"}


class Recipe(NamedTuple):
    """What a model learns from: so many gold sentences of these groups, and maybe their text."""

    groups: Pool
    sentences: int
    with_text: bool = False
    with_words: bool = False  # the gold of single words


# For each group, and for EVERYONE, recipes by the name under which they are reported.
Recipes = dict[str, dict[str, Recipe]]


def design(
    gold: DividedGold,
    words: Mapping[str, int],
    settings: RetrainSettings,
    rarest: str | None,
    text_strategy: str | None,
) -> tuple[Recipes, Recipes]:
    """The controls and the candidates. `words` has each group's unannotated text.

    A group's controls are all of one size, the most that every group on its axis can supply. A
    candidate gets all the gold that it can have.
    """
    groups = gold.groups
    sizes = {
        name: min(size, settings.max_sentences)
        for name in words
        if (size := gold.sentences(name)["adaptation"]) >= settings.min_sentences
    }
    controls: Recipes = {}
    candidates: Recipes = {}
    for name in words:
        like = rarest if name == EVERYONE else name
        peers = groups.names(groups.axis(like)) if like else ()
        size = min((sizes[g] for g in (EVERYONE, *peers) if g in sizes), default=0)
        pools = control_pools(name, groups, sizes)
        if rarest and 0 < size <= sizes.get(rarest, 0):
            pools[RAREST] = (rarest,)
        controls[name] = {control: Recipe(pool, size) for control, pool in pools.items()}
        label = POOLED if name == EVERYONE else OWN
        answered = len(gold.words((name,)))
        recipe = Recipe((name,), sizes.get(name, 0), with_words=bool(answered))
        enough = name in sizes or answered >= settings.min_sentences
        candidates[name] = {label: recipe} if enough else {}
        if text_strategy and words[name]:
            recipe = recipe._replace(with_text=True)
            candidates[name][f"{label}, {_FROM_TEXT[text_strategy]}"] = recipe
    if rarest and rarest in sizes:
        candidates[EVERYONE][f"{RAREST} ({rarest})"] = Recipe((rarest,), sizes[rarest])
    return controls, candidates
