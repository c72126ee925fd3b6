import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.tokens import find_tokens, token_spans
from classifier.tokens.folding import fold


def read(text):
    return [(token.age or token.age_range, token.gender) for token in find_tokens(text)]


@pytest.mark.parametrize(
    "written",
    [
        r"(25F)",
        r"[25f]",
        r"{25 F}",
        r"(F25)",
        r"[F/25]",
        r"(f, 25)",
        r"( 25-F )",
        r"(25F]",
        r"\[F25\]",
        r"（２５Ｆ）",
        r"【25F】",
        r"25F",
        r"F25",
        r"F 25",
        r"25/f",
        r"25 (F)",
        r"F[25]",
        r"[25]F",
        r"(25) (F)",
        r"(25yo F)",
        r"(25 y/o female)",
        r"(Female, 25)",
        r"(25yF)",
        r"(~25F?)",
        r"(**25F**)",
        r"(25W)",
        r"(age 25 female)",
        r"(25 cis F)",
        r"(25, bi F)",
        r"(25♀)",
        r"(25 woman)",
        r"(25F she/her)",
    ],
)
def test_every_way_to_write_a_tag(written):
    assert read(f"Today I {written} baked") == [(25, "female")]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("We (25F, 27M)", [(25, "female"), (27, "male")]),
        ("We (F25/M27)", [(25, "female"), (27, "male")]),
        ("We [25f &amp; 27m]", [(25, "female"), (27, "male")]),
        ("We F 25 M 27", [(25, "female"), (27, "male")]),
        ("We 25 F 27 M", [(25, "female"), (27, "male")]),
        ("[Female 25] [Male 27]", [(25, "female"), (27, "male")]),
        ("my sons (5 and 7)", [(5, "unknown"), (7, "unknown")]),
        ("We are 29 and 30", [(29, "unknown"), (30, "unknown")]),
        ("my cousin (5m)", [(5, "male")]),
        ("me (F)", [(None, "female")]),
        ("they (40s M/F)", [((40, 49), "unknown")]),
        ("she (late 20sF)", [((27, 29), "female")]),
        ("he (M, mid-30's)", [((34, 36), "male")]),
        ("he (50ish M)", [((50, 50), "male")]),
        ("she (F55+)", [((55, None), "female")]),
        ("I'm in my early thirties", [((30, 33), "unknown")]),
        ("I am twenty-two years old", [(22, "unknown")]),
        ("I'm a 31-year-old single man", [(31, "male")]),
        ("a 30 year old father", [(30, "unknown")]),
        ("I m 25 and I M 25", [(25, "unknown"), (25, "male")]),
        ("tea for [M]e 25 [w/ 27 F]", [(25, "male"), (27, "female")]),
        ("he (20s/30sM)", [((20, 39), "male")]),
        ("I?m 25", [(25, "unknown")]),
    ],
)
def test_pairs_ranges_and_prose(text, tokens):
    assert read(text) == tokens


@pytest.mark.parametrize(
    "text",
    [
        "together (6 months), married [10 years] (2.5 yrs)",
        "[Update 2] (1/3) (50/50) on call (24/7)",
        "I'm 5'10 and I'm 6 feet tall, he is 1.85m",
        "I'm 15 minutes late, I'm 99% sure, I'm 31 weeks pregnant, I'm 20 credits short",
        "I'm 10 years older and I am 20x as nervous",
        "it cost $25m (£30) or 20k, at 10:30 p.m. or 11 pm",
        "the shop is 50m away and we watch F1 over 20 M&Ms",
        "when I was 16, at 12 years old, he was 25",
        "we met young (then 19F) (20M at the time)",
        "our 15 year old car and 14 female colleagues",
        "she told me 20 and I'm a solid 10",
        "https://example.org/u84f28r4",
        "dinner w 25 people",
    ],
)
def test_durations_measures_money_and_past_ages_are_no_tokens(text):
    assert read(text) == []


def test_offsets_index_the_text_as_given():
    text = r"İ &amp; 🙂 me \[M20\], her ［２１Ｆ］, him 23 (M)"
    assert [text[start:end] for start, end in token_spans(text)] == ["M20", "２１Ｆ", "23 (M)"]


@given(st.text(max_size=40))
def test_folding_moves_no_character(text):
    assert len(fold(text)) == len(text)


PIECES = "25|7|30s|F|m|nb|trans| |(|)|[|]|,|/|-|I|I'm|my|wife|both|and|in|year old|twenty|&amp;|\n"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25).map("".join))
def test_tokens_are_in_order_and_apart(text):
    edges = [edge for span in token_spans(text) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= len(text) for start, end in token_spans(text))
