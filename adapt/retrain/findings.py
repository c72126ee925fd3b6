"""What the test authors show. They are only ever reported: no decision reads this."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from adapt.comparison.gate import MIN_AUTHORS
from adapt.retrain.results import AFTER, BEFORE, EVERYONE, NONE, OWN, POOLED, Gap
from adapt.scoring import Score, statistics
from adapt.scoring.statistics import Figure
from harvester.groups import Groups

# By group and then by control, each seed's score on the group's test authors.
TestScores = Mapping[str, Mapping[str, Sequence[Score]]]


def gaps(scores: TestScores, groups: Groups) -> list[Gap]:
    names = [name for name in scores if name != EVERYONE]
    return [
        Gap(
            (a, b),
            *(Figure.of(statistics.gap(scores[a][t], scores[b][t])) for t in (BEFORE, AFTER)),
        )
        for a, b in combinations(names, 2)
        if b in groups.opposites(a)
    ]


def finding(scores: TestScores, metric: str, size: int) -> str:
    """One plain sentence: did adapting help, and did it matter whose sentences were used?"""
    if not size:
        return "There is too little gold to adapt on, so nothing is known yet of what helps."
    pairs = {name: (POOLED, NONE) if name == EVERYONE else (OWN, POOLED) for name in scores}
    gains = {
        name: statistics.paired_gain(scores[name][new], scores[name][old])
        for name, (new, old) in pairs.items()
        if new in scores[name] and scores[name][new][0].authors >= MIN_AUTHORS
    }
    if EVERYONE not in gains:
        return f"Fewer than {MIN_AUTHORS} test authors have gold, too few to tell what helps."
    # The main question is asked once, so its answer agrees with its interval. The groups are many.
    overall = gains.pop(EVERYONE)
    adjusted = statistics.holm([gain.p for gain in gains.values()])
    clear = {name for name, p in zip(gains, adjusted, strict=True) if p < statistics.ALPHA}

    verb = "raised" if overall.value > 0 else "lowered"
    effect = (
        f"{verb} {metric}" if overall.p < statistics.ALPHA else f"made no clear change to {metric}"
    )
    first = (
        f"Adapting on {size:,} pooled sentences {effect}: {Figure.of(overall).points('+')} points"
    )
    if not (overall.value or overall.error):
        # An interval of no width would claim to know that more gold cannot help either.
        first = f"Adapting on {size:,} pooled sentences left {metric} as it was for every author"
    if not gains:
        return f"{first}; no group has enough gold and test authors to try its own."
    differences = [
        f"{word} than pooled for {' and '.join(found)}"
        for word, sign in (("better", 1), ("worse", -1))
        if (found := [name for name, g in gains.items() if name in clear and sign * g.value > 0])
    ]
    second = " and ".join(differences) or "no better than pooled, as far as these authors can show"
    tried = "" if len(gains) == len(scores) - 1 else f" (tested only for {', '.join(gains)})"
    return f"{first}; a group's own sentences did {second}{tried}."
