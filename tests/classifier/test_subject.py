"""Forms of other communities, and posts about someone else. All posts here are invented."""

from pathlib import Path

import pytest

from classifier.author import AuthorModel, identify
from classifier.tokens import find_tokens, token_spans

MINE = "I have had a cough for a week, and my throat hurts."


def who(title, body=""):
    [found] = identify([(title, body)])
    return found.abstained or (found.age or found.age_range, found.gender)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("58M chest pain - asking for my husband", ""),
        ("72F confused after a fall", "Posting for my grandmother"),
        ("My dad burned his hand", "58M, 5'9"),
        ("My dad burned his hand", "58M, 5'9, 170 lbs. I put water on it and I am worried."),
        ("Wheezing at night", "Age: 66\nSex: Female\n\nMy mother wheezes. She takes nothing."),
        ("Wheezing at night", "My wife wheezes and her chest is tight.\n\n41F, no medications"),
        ("[35F] low iron, what next?", "My sister got her results today. She feels dizzy."),
        ("Is this mole odd? (47M)", "I am writing on behalf of my uncle."),
        ("63M has no savings", "My father stops work in May. He rents his flat."),
        ("69F, how to claim a pension", "This is for my neighbour, not me."),
        ("21M plays games all night", "Our son came home in June, and he will not get a job."),
        ("18m will not nap", "My toddler used to sleep for hours. He screams now."),
        ("Knee swelling", "Male, Asian, 61\n\nGrandpa's knee is swollen and he cannot walk."),
        ("Worried about my daughter 19m", "She does not point yet."),
        ("Headache 30M", "He has had it for a week. His doctor is away."),
    ],
)
def test_a_tag_that_may_be_a_patients_or_a_relatives_gives_no_author(title, body):
    [found] = identify([(title, body)])
    assert found.gender is None and found.drop_reason


def test_the_reason_says_that_the_post_is_about_someone_else():
    assert who("58M chest pain - asking for my husband") == "post about someone else"


@pytest.mark.parametrize(
    "title",
    [
        "My colleague next to me [40ishF] broke her jaw",
        "The guy sitting behind me (52M) hums",
        "A woman who lives across the hall from me (60F) keeps bees",
        "Dating a man older than me (45M)",
    ],
)
def test_me_that_only_places_someone_does_not_own_the_tag(title):
    assert isinstance(who(title), str)


@pytest.mark.parametrize(
    ("title", "body", "stated"),
    [
        ("My dad burned his hand", "I (24F) put water on it.\n\n58M, 5'9", (24, "female")),
        (
            "Asking for my son",
            "I'm 44.\nAge: 15\nSex: M\nHe has a rash on his arm.",
            (44, "unknown"),
        ),
        ("24F my dad is ill and I cannot cope", "He is in hospital.", (24, "female")),
        ("52M is my heart at risk?", "My mother had a stroke. I feel fine.", (52, "male")),
        ("When do covid patients recover?", "40F. I tested positive today.", (40, "female")),
        ("[31F] My husband hums", "He does it all day, and I mind.", (31, "female")),
        ("My boyfriend shouted in front of me (24F)", "", (24, "female")),
    ],
)
def test_a_writer_is_still_found_in_a_post_that_speaks_of_others(title, body, stated):
    [found] = identify([(title, body)])
    assert (found.age, found.gender, found.drop_reason) == (*stated, None)


@pytest.mark.parametrize(
    "form",
    [
        "Age: 41\nSex: Male",
        "Sex: M\nHeight: 180 cm\nDrugs: none that matter much\nAge: 41",
        "- Age - 41\n- Gender - male",
        "AGE 41\nGENDER MALE",
        "Age: 41 years\nSex: male",
        "Age/sex: 41/M",
        "Hi docs. 41M, 180 cm.",
        "Stats: 41M 5'6",
        "Hi all 41M here",
        "I'm a 41 year old 160 pound male.",
        "Male, Asian, 41",
        "41 white male, non smoker",
        "Male\n41\n5'9",
        "41\nMale\nCanada",
        "41 years old\nMale",
        "Male. 41. 6'2",
        "Male / 41 / British",
        "41M, no medications",
        "For context, 41 year old male.",
        "I'm 41, white, male.",
        "I am a 41 year old 5'9\" 160 lb healthy man.",
        "I'm a 5'10 white male, 41 years old.",
        "I (white, 41M) run.",
        "I (male) am 41.",
        "M/41/5'11 SW: 200 CW: 180",
    ],
)
@pytest.mark.parametrize("frame", ["{}\n\n" + MINE, MINE + "\n\n{}", f"{MINE}\n{{}}\nThanks."])
def test_particulars_are_read_wherever_they_stand(form, frame):
    assert who("A cough", frame.format(form)) == (41, "male")


@pytest.mark.parametrize(
    ("title", "stated"),
    [
        ("25 [M4F]", (25, "male")),
        ("25 [F4M] Leeds - looking for a 30-40M to walk with", (25, "female")),
        ("[F4A] 25, night owl", (25, "female")),
        ("25 M4M anyone for chess?", (25, "male")),
        ("25 [NB4R] pen pal wanted", (25, "nonbinary")),
        ("25 [R4R] pen pal wanted", (25, "unknown")),
        ("[M4F] 30-40 preferred", (None, "male")),
        ("25 [MF4F] board games", "author not stated"),
        ("How do I open 25 m4a files?", "author not stated"),
        ("F/28/5'4\" [200lbs > 150lbs = 50lbs] (14 months)", (28, "female")),
        ("30M, 80k salary: is my budget sane?", (30, "male")),
        ("Knee pain 23 year old female", (23, "female")),
        ("27M so is this normal?", (27, "male")),
        ("27M high bilirubin", (27, "male")),
    ],
)
def test_titles_of_adverts_fitness_finance_and_health(title, stated):
    assert who(title, MINE if "pain" in title else "") == stated


@pytest.mark.parametrize(
    "body",
    [
        "Age: 18 months\nSex: F",
        "Retirement age: 65",
        "Female, 5'2, 98",
        "Weight: 70\nSex: M",
        "We met in May.\n\n24F, 29M.",
        "My cat, male, 14, sneezes.",
        "The fund has grown.\n20M in assets.",
        "Time saved: 9d, 21h, 55m",
        "Her age: 25\nSex: Female",
    ],
)
def test_numbers_in_a_list_that_are_not_the_writers_age(body):
    [found] = identify([("A question", body)])
    assert found.age is None


def test_whom_an_advert_seeks_is_no_token_and_a_field_is_no_initial():
    assert [(t.age, t.gender) for t in find_tokens("25 [M4F]")] == [(25, "male")]
    text = "Age: 41\nTown: Leeds\nSex: M"
    assert [text[start:end] for start, end in token_spans(text)] == ["41", "M"]


def test_a_model_trained_by_the_first_release_gains_the_forms_and_the_abstention():
    model = AuthorModel.load(Path(__file__).with_name("released_author_model"))
    posts = [
        ("My (24F) boyfriend (27M) hums", ""),
        ("A cough", f"{MINE}\nAge: 41\nSex: Male"),
        ("58M chest pain - asking for my husband", ""),
    ]
    assert [found.age for found in identify(posts, model)] == [24, 41, None]
