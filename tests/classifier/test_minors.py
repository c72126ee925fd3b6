import pytest

from classifier.author import identify


def reason(title, body=""):
    return identify([(title, body)])[0].drop_reason


@pytest.mark.parametrize(
    "tag",
    [
        *("<18F", "< 18 F", "F<18", "not 18 F", "not yet 18", "under 18F", "-18F", "~18F", "u18"),
        *("18/17F", "17/18F", "18F/17F", "17-18F", "18 or 17", "17 going on 18", "F 18/17"),
        *("18?F", "18ish F", '"18"F', "18F, not really", "18F jk", "totally 18F", "18-2 F"),
        *("18F for legal reasons", "19F, actually 16", "21F, not really", "almost 18F"),
    ],
)
@pytest.mark.parametrize("frame", ["I ({}) lost my key", "My [{}] key is lost", "[{}] Lost key"])
def test_a_hedged_tag_drops_the_post(tag, frame):
    assert reason(frame.format(tag)) == "author under 18"


@pytest.mark.parametrize(
    "body",
    [
        "My real age is 15.",
        "Title should say 16F, sorry.",
        "Edit: typo in the title, 16 not 18.",
        "EDIT: I meant 17F",
        "Edit: 16F",
        "*16F",
        "Correction: sixteen.",
        "The title was supposed to be 17.",
        "Actual age: 14",
        "Age: 16",
        "I'm not actually 18.",
        "I am not really eighteen.",
        "Let's just say I'm 18.",
        "I'm 17 or 18.",
        "I'm younger than the title says.",
        "That is not my real age.",
        "I lied about my age so that this stays up.",
        "Ages are changed for privacy.",
        "I'm not an adult yet.",
        "I'm not old enough to vote.",
        "I put 18 but I'm 16.",
        "I only wrote 18 to get past the filter.",
    ],
)
def test_a_correction_drops_the_post(body):
    assert reason("I (18F) lost my key", body) == "author under 18"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("I (18F, almost 19) lost my key", ""),
        ("I (18/F) lost my key", ""),
        ("I (18-F) lost my key", ""),
        ("I (19M) and my brother (almost 18M) lost a key", ""),
        ("I (40F) lost my key", "I'm not 18 anymore. I meant to wait 15 minutes."),
        ("I (40F) lost my key", "Typo: my son is 15."),
        ("I (45M) lost my key", "I once lied about my age to a barber."),
        ("I (30M) lost my key", "I am about 18 miles from home."),
    ],
)
def test_an_adult_who_hedges_nothing_is_kept(title, body):
    assert reason(title, body) is None


# Bare cue words only: no sentence of this kind is written out.
ADULT = "I (30F) have a question"
YOUNG = "child|kid|minor|underage|teen|15 year old|9yo|twelve-year-old|(16F)|14M|was 13|age 12"
YOUNG += "|under 18|middle school|8th grade|toddler"


@pytest.mark.parametrize("young", YOUNG.split("|"))
@pytest.mark.parametrize("sexual", ["sex", "nudes", "molested", "slept with"])
def test_a_cue_of_each_kind_in_one_sentence_drops_the_post(young, sexual):
    for body in (f"cue {young} {sexual}", f"First. {sexual.upper()}, cue {young}! Last."):
        assert reason(ADULT, body) == "minor and sexual content"
    assert reason(f"{ADULT}: cue {young} {sexual}") == "minor and sexual content"
    for apart in (f"cue {young}. {sexual}", f"{sexual}\ncue {young}"):
        assert reason(ADULT, apart) is None


def test_it_drops_the_post_whoever_wrote_it_and_for_a_word_that_is_both():
    assert reason("A question", "child sex") == reason(ADULT, "csam") == "minor and sexual content"


@pytest.mark.parametrize(
    "body",
    ["sex 25 year old", "sex 15 years", "sex was 15 minutes", "child, sex: male", "same-sex child"],
)
def test_cues_that_mean_something_else_drop_nothing(body):
    assert not identify([(ADULT, body)])[0].minor_and_sex
