"""What gain a set of gold can detect, to be known before the hours are spent on it."""

import math
from statistics import NormalDist

from adapt.text.documents import Task

LEVEL = 0.05
POWER = 0.8
# Morini (2019) had 3,700 tokens in 200 sentences.
TOKENS_PER_SENTENCE = 18.5
# Assumed: the share of tokens, or of whole sentences, that just one of two close models gets right.
DISCORDANT: dict[Task, float] = {"tagger": 0.025, "splitter": 0.05}


def detectable_gain(task: Task, sentences: int) -> float | None:
    """The least gain, from 0 to 1, that McNemar's test finds four times in five.

    It treats tokens as independent and makes one comparison, so the gate needs somewhat more.
    """
    if not sentences:
        return None
    trials = sentences * (TOKENS_PER_SENTENCE if task == "tagger" else 1)
    quantile = NormalDist().inv_cdf
    return (quantile(1 - LEVEL / 2) + quantile(POWER)) * math.sqrt(DISCORDANT[task] / trials)


def power_statement(task: Task, development: int, test: int) -> str:
    name, unit = ("Tags", "tokens") if task == "tagger" else ("Boundaries", "sentences")
    sets = [
        f"{size:,} {part} sentences detect a gain of about {100 * gain:.1f} points"
        if (gain := detectable_gain(task, size))
        else f"with no {part} sentences {loss}"
        for part, size, loss in (
            ("development", development, "nothing can be promoted"),
            ("test", test, "nothing can be reported"),
        )
    ]
    statement = f"{name}, per group: {sets[0]}; {sets[1]}."
    if not development and not test:
        return statement
    return (
        f"{statement} Half that gain takes four times the sentences. "
        f"(At best: {POWER:.0%} power, p < {LEVEL}, models that differ on "
        f"{DISCORDANT[task]:.1%} of {unit}.)"
    )
