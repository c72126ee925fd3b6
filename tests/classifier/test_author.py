import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.author import identify
from tests.classifier.test_tokens import PIECES


def author(title, body=""):
    [found] = identify([(title, body)])
    return found


def who(title, body=""):
    found = author(title, body)
    return found.abstained or (found.age or found.age_range, found.gender)


@pytest.mark.parametrize(
    "title",
    [
        "My (24F) boyfriend (27M) hums all day",
        "My boyfriend (27M) and I (24F) argue about maps",
        "My (27M) boyfriend hides the remote from me (24F)",
        "I (24F) love my (27M) boyfriend's cat",
        "My (24F) boyfriend hums",
        "My (24F) father collects clocks",
        "My [24F] pen pal of three years [27M] stopped writing",
        "[24F] How do I make friends at pottery?",
        "How do I make friends at pottery? [24F]",
        "(27M) (24F) He will not share the armchair",
        "I'm a 24 year old woman and I cannot whistle",
        "24F wondering about my 27M flatmate",
        "I F24 want a bigger shed",
        "I (F) want a tandem and we are both 24",
        "My husband and I (M and F, both 24) keep bees",
        "I'm a girl (F24) who cannot whistle",
        "My [24F] friend-with-benefits [27M] hums",
        "24F & 56M I borrowed his wife's ladder",
        "A friend of mine (27M) owes me (24F) a cake",
        "My 24F long distance boyfriend 27M hums",
        "Learning to skate as a rather clumsy lady [24F]",
        "New mum (24F) here, my husband (27M) hums",
        "The kite was never his (F24 and M27)",
        "Update to [24F] the bees have left",
        "(27M) keeps texting me (24F)",
        "[24F] Stress is killing me",
        "Guy I like (24F) hums",
    ],
)
def test_the_author_is_told_from_other_people(title):
    assert who(title) == (24, "female")


@pytest.mark.parametrize(
    ("title", "reason"),
    [
        ("How do I keep basil alive?", "author not stated"),
        ("My boyfriend (27M) hums", "author not stated"),
        ("Nadia (27F) keeps moving my bookmarks", "author not stated"),
        ("Went skating with a 30 year old man", "author not stated"),
        ("The girl I'm dating (27F) hums", "author not stated"),
        ("27M keeps texting me", "author not stated"),
        ("(27M) won't talk to me", "author not stated"),
        ("Boyfriend wants to retrain as a nurse (27M)", "author not stated"),
        ("I brought my mum (57F) here", "author not stated"),
        ("I'm a father of two (5M, 14F)", "author not stated"),
        ("Someone scratched my dads canoe (57M)", "author not stated"),
        ("My (27M) boyfriend hums", "author ambiguous"),
        ("We (25F, 27M) cannot pick a film", "author ambiguous"),
        ("I (24F) hum and I (31M) whistle", "author ambiguous"),
    ],
)
def test_in_doubt_it_abstains(title, reason):
    found = author(title)
    assert (found.abstained, found.age, found.gender) == (reason, None, None)
    assert not any(token.is_author for token in found.tokens)


@pytest.mark.parametrize(
    "title",
    ["I (24) am a mother and my husband (27M) hums", "I'm a 24 year old wife", "Me (24 she/her)"],
)
def test_gender_is_never_inferred(title):
    assert who(title) == (24, "unknown")


SPELLINGS = {
    "nonbinary": "24NB|24nb|NB24|24 NB|24/NB|nb, 24|24 enby|24enby|24 non-binary|24 nonbinary|24X"
    "|24, non binary|24 genderfluid|24 gender-fluid|24 genderqueer|24 agender|24 demigirl|24 N-B"
    "|24 AFAB NB|24NB, amab|24F/NB|24NB they/them|24 transmasc nb|Nonbinary 24|24GQ",
    "trans_female": "24MtF|24 MTF|MtF 24|mtf24|24 M2F|24/mtf|24TF|TF24|24 trans F|24F trans"
    "|24F, trans|24 trans woman|24 transwoman|24 transfem|24, transgender female|trans woman, 24"
    "|trans F 24|24 M->F|24 male to female|24 trans girl|24 trans-female|24transF",
    "trans_male": "24FtM|24 FTM|FtM 24|24 F2M|24/ftm|24TM|24 trans M|24M trans|24M, trans"
    "|24 trans man|24 transman|24 trans guy|24 transmasc|24 transgender male|trans man, 24"
    "|24 F to M|24M FtM|24 AFAB trans man",
    "unknown": "24 trans|24 AFAB|24 they/them|24T|24 M/F",
}


@pytest.mark.parametrize("gender", SPELLINGS)
@pytest.mark.parametrize(
    "frame", ["I ({}) cannot whistle", "My [{}] partner [30M] hums", "[{}] How do I knit?"]
)
def test_non_binary_and_trans_spellings(gender, frame):
    found = {tag: who(frame.format(tag)) for tag in SPELLINGS[gender].split("|")}
    assert found == dict.fromkeys(found, (24, gender))


@pytest.mark.parametrize(
    ("body", "stated"),
    [
        ("Long story. I (31M) own a canoe.", (31, "male")),
        ("My sister (29F) visits. For context, I'm 31.", (31, "unknown")),
        ("My (31M) wife (29F) paints.", (31, "male")),
        ("Hi all, 31M here.", (31, "male")),
        ("I'm a straight guy, 31, with a canoe.", (31, "male")),
        ("My wife and I (both 31) paint.", (31, "unknown")),
        ("I am a woman in my late twenties.", ((27, 29), "female")),
        ("I'm a 31 year old trans woman.", (31, "trans_female")),
        ("As a 31 year old woman, I find canoes odd.", (31, "female")),
        ("I'm 31 and female.", (31, "female")),
        ("I'm M and 31, with a canoe.", (31, "male")),
        ("My age is 31.", (31, "unknown")),
        ("When I was 16 I rowed. I am now thirty-one.", (31, "unknown")),
    ],
)
def test_the_body_speaks_when_the_title_is_silent(body, stated):
    assert who("Canoe trouble", body) == stated
    assert author("Canoe trouble", body).stated_in == "body"


@pytest.mark.parametrize(
    "body",
    [
        "We row every week with Sam (31M)",
        "A friend of mine (31M) rows.",
        "The coach who taught me is 31.",
        "I row with Sam and Jo (both 31).",
        "I have two brothers, both 31.",
        'He shouted "I am 45 years old and I can row" at the ducks.',
        "She treats me like I'm 12.",
        "He said: I'm 45 and I can row.",
        "She wrote 'I am 45 years old' on the oar.",
        "He acts as though I'm 50.",
        "My fake card says I'm 21.",
        "As a 25 year old I rowed.",
        "I'm 20 or so minutes from the lake.",
        "When we met we were both young (19).",
    ],
)
def test_other_people_and_other_times_in_a_body_are_not_the_author(body):
    found = author("Canoe trouble", body)
    assert found.abstained and not found.minor


def test_title_and_body_add_to_each_other():
    assert who("I (31) row", "I'm a woman, by the way.") == (31, "female")
    assert who("I (30s F) row", "I am 31.") == (31, "female")
    assert who("I (31F) row", "I'm a trans woman.") == (31, "trans_female")
    assert who("Rowing trouble (29M, 31F)", "I am 31.") == (31, "female")
    assert author("I (31F) row", "I am 31.").stated_in == "title"


@pytest.mark.parametrize("body", ["I (32F) row.", "I (31M) row.", "I am in my 40s."])
def test_title_and_body_that_disagree_mean_abstention(body):
    assert who("I (31F) row", body) == "title and body disagree"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("I (16F) lost my locker key", ""),
        ("Locker trouble (17F) (18M)", ""),
        ("I (19M) lost my locker key", "Actually I'm only 16."),
        ("I (19M) lost my locker key", "I turn 18 in May."),
        ("I (19M) lost my locker key", "I'm a minor, so they will not cut one."),
        ("Locker trouble", "I am an underage cashier."),
        ("Locker trouble", "I turned 14 last winter."),
        ("Locker trouble", "We're both fifteen."),
        ("Locker trouble", "We are 17 and 18."),
        ("I (F) lost my locker key", "I'm in 9th grade."),
        # An age that is yet to come
        ("Locker trouble", "I'm 18 in two months."),
        ("I (18F next week) lost my locker key", ""),
        ("I (soon to be 18F) lost my locker key", ""),
        ("I (18F) lost my locker key", "I won't be 18 until June."),
        ("I (18F) lost my locker key", "They will not cut one until I'm 18."),
        ("I (18F) lost my locker key", "My 18th birthday is next month."),
        ("I (18F) lost my locker key", "I'm technically 17."),
        # An adult's tag that may be someone else's
        ("[22M] and his locker key [16F]", ""),
        ("Locker trouble [19M]", "My (16F) sister has the key."),
        ("Locker trouble [19M]", "Being 16, I cannot get another."),
        ("Locker trouble [22M]", "I'm in my senior year of high school."),
        ("Locker trouble (18M)", "I'm a freshman in high school."),
        ("Locker trouble (20M)", "We are both minors."),
    ],
)
def test_a_possible_minor_is_flagged_even_on_abstention(title, body):
    assert author(title, body).minor


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("I (40F) and my son (15M) row", "My daughter (9F) steers. When I was 14 I rowed too."),
        ("I (18M) lost my locker key", "I'm in high school."),
        ("I (30M) row", "I'll be 15 minutes late and I'm a minor character in all this."),
        ("I (30M) row", "It's like we're in high school. I'm in year 7 of my marriage."),
        ("I (30M) row", "Being 16, I was slow. As a 17 year old I won. I'll be 31 soon."),
        ("I (30F) row", "I'm literally 15 feet from the water, and I will be 17 weeks on Monday."),
        ("[35F] My son (15M) will not row", ""),
        ("Rowing trouble (17F) (19M)", "I (19M) am the coxswain."),
    ],
)
def test_an_adult_is_not_taken_for_a_minor(title, body):
    assert not author(title, body).minor


TEXTS = st.lists(st.sampled_from(PIECES.split("|")), max_size=20).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_post_gets_an_author_or_a_reason(title, body):
    found = author(title, body)
    assert (found.gender is None) == (found.abstained is not None) == (found.stated_in is None)
    assert 0 <= found.probability <= 1
    assert found.minor or (found.age or 18) >= 18


@pytest.mark.parametrize("unit", ["(25F) ", "I (25F) and ", "[", "222 ", '"a ', "i'm a ", "my 2 "])
def test_repetitive_input_does_not_stall(unit):
    assert author(unit * 3000, unit * 3000).age in (None, 25)
