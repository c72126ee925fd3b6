import pytest

from adapt.models import load_model, model_class
from adapt.models.base import Tagger
from adapt.scoring import score
from adapt.strategies import train_model
from adapt.text.documents import Document, Sentence, fingerprint
from adapt.text.domains import in_domains
from harvester.errors import InputError
from harvester.groups import Groups
from tests.adapt.toy_treebank import document, treebank

FAST, TNT = model_class("tagger", "fast"), model_class("tagger", "tnt")
SOURCE, TARGET = treebank(), treebank(5, like="UH")
TEXT = [Document(d.id, d.text) for d in treebank(20, like="UH")]
PROBE = ["The", "dog", "will", "sing", "like", "a", "cat", "."]


def like(model, *domains):
    return model.tag([PROBE], domains)[0][4]


@pytest.fixture(scope="module")
def base():
    return train_model("none", FAST, source=SOURCE)


class Teacher(Tagger):
    """Speaks the target's dialect, and counts the words that it is asked about."""

    kind, train, from_state, unknown = "teacher", None, None, None

    def __init__(self, like="UH"):
        self.like, self.words = like, 0
        self.model = TNT.train(treebank(like=like))

    def tag(self, sentences, domains=()):
        self.words += sum(map(len, sentences))
        return self.model.tag(sentences)

    def state(self):
        return self.model.state()


@pytest.mark.parametrize("kind", [FAST, TNT])
def test_naive_learns_from_both_corpora(kind):
    target = [document("new", ["Hmm/UH ./."])]
    model = train_model("naive", kind, source=SOURCE, target=target, seed=4)
    assert score(model, SOURCE + target).value == 1
    assert model.lineage == {
        "strategy": "naive",
        "seed": 4,
        "data": {
            "source": {"sha256": fingerprint(SOURCE), "sentences": 50},
            "target": {"sha256": fingerprint(target), "sentences": 1},
        },
    }


def test_a_saved_feda_model_speaks_the_targets_dialect(tmp_path):
    train_model("feda", FAST, source=SOURCE, target=TARGET).save(tmp_path)
    model = load_model(tmp_path)
    assert (like(model), like(model, "source")) == ("UH", "IN")


def test_feda_tells_gender_and_age_apart_at_once():
    target = [
        *treebank(4, like="UH", gender="female", birth_year=2000),
        *treebank(4, like="RB", gender="trans_male", birth_year=2000),
        *treebank(4, like="JJ", gender="female", birth_year=1960),
    ]
    groups = Groups.split_at(1980)
    model = train_model("feda", FAST, source=SOURCE, target=target, groups=groups)
    assert score(model, in_domains(target, groups)).value == 1
    assert like(model, "male", "young") == "RB"


def test_continue_learns_a_new_tag_and_saves_a_whole_model(base, tmp_path):
    train_model("continue", FAST, base=base, target=TARGET).save(tmp_path)
    model = load_model(tmp_path)
    assert (like(model), like(base)) == ("UH", "IN")
    assert model.lineage["step"] > 0
    assert model.lineage["base"] == base.lineage


def test_continue_cross_validates_within_a_single_document(base):
    target = [document("one", ["The/DT dog/NN will/MD sing/VB like/UH a/DT cat/NN ./."] * 10)]
    assert like(train_model("continue", FAST, base=base, target=target)) == "UH"


@pytest.mark.parametrize("target", [SOURCE, [document("one", ["like/UH"])]])
def test_continue_stays_put_without_evidence(base, target):
    model = train_model("continue", FAST, base=base, target=target)
    assert model.lineage["step"] == 0
    assert model.weights is base.weights
    assert base.lineage["strategy"] == "none"


def test_continue_adapts_a_splitter_too():
    def clauses(number):
        parts = [f"we saw {number} {thing} ;" for thing in ("boats", "owls", "kites")]
        text = " ".join(parts)
        spans = (Sentence(text.index(part), text.index(part) + len(part)) for part in parts)
        return Document(str(number), text, tuple(spans))

    base, gold = load_model("base-splitter"), list(map(clauses, range(12)))
    model = train_model("continue", type(base), base=base, target=gold[:10])
    assert score(base, gold[10:]).value < score(model, gold[10:]).value == 1


@pytest.mark.parametrize("start", ["source", "base"])
def test_self_training_learns_the_words_of_raw_text(base, start):
    text = [Document("raw", "The emu will sing like a cat. The emu will wait like a dog.")]
    inputs = {"source": SOURCE} if start == "source" else {"base": base}
    model = train_model("self-train", FAST, unlabelled=text, **inputs)
    assert (base.unknown(["emu"]), model.unknown(["emu"])) == ({"emu"}, set())
    assert model.lineage["labelled_sentences"] == 2


@pytest.mark.parametrize("start", ["source", "base"])
def test_distilling_passes_on_what_the_teacher_knows(base, start):
    inputs = {"source": SOURCE[:2]} if start == "source" else {"base": base}
    assert like(train_model("distill", FAST, unlabelled=TEXT, teacher=Teacher(), **inputs)) == "UH"


@pytest.mark.parametrize("text", [TEXT, TARGET, [Document("long", " ".join(PROBE * 99))]])
def test_the_teacher_labels_no_more_than_its_cap(base, text):
    teacher = Teacher()
    train_model("distill", FAST, base=base, unlabelled=text, teacher=teacher, teacher_words=100)
    assert 90 < teacher.words <= 100


def test_the_teacher_is_asked_about_what_the_student_doubts(base):
    known, odd = " ".join(PROBE), "Zebras glorp wibbly quuxes ."
    text = [Document(str(n), odd if n == 3 else known) for n in range(5)]
    model = train_model(
        "distill", FAST, base=base, unlabelled=text, teacher=Teacher(), teacher_words=9
    )
    assert model.lineage["labelled_sentences"] == 1
    assert not model.unknown(["glorp"])


def test_a_distilled_tagger_has_one_table_and_leaves_its_base_alone(base):
    words, cells = base.lexicon.words.copy(), base.weights.base.cells.copy()
    model = train_model("distill", FAST, base=base, unlabelled=TEXT, teacher=Teacher())
    assert not len(model.weights.delta.cells)
    assert (base.lexicon.words == words).all() and (base.weights.base.cells == cells).all()


def test_cached_labels_serve_only_their_teacher_and_hold_no_text(base, tmp_path):
    cache = tmp_path / "new" / "labels.db"
    teachers = [Teacher(), Teacher(), Teacher(like="RB")]
    models = [
        train_model("distill", FAST, base=base, unlabelled=TEXT, teacher=teacher, cache=cache)
        for teacher in teachers
    ]
    assert [teacher.words > 0 for teacher in teachers] == [True, False, True]
    assert list(map(like, models)) == ["UH", "UH", "RB"]
    assert b"baker" not in cache.read_bytes()


def test_another_file_is_not_taken_for_the_cache(base, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a database.")
    with pytest.raises(InputError, match="not a cache"):
        train_model("distill", FAST, base=base, unlabelled=TEXT, teacher=base, cache=notes)
    assert notes.read_text() == "Not a database."


@pytest.mark.parametrize(
    ("strategy", "kind", "inputs", "reason"),
    [
        ("magic", FAST, "source", "no strategy 'magic'"),
        ("feda", TNT, "source target", "copies features.*use naive"),
        ("continue", TNT, "source target", "weights.*use naive"),
        ("none", FAST, "", "needs source files or a model"),
        ("none", FAST, "source target", "makes no use of annotated target"),
        ("none", TNT, "base", "is a fast tagger, not a tnt"),
        ("naive", FAST, "base target", "needs the source files"),
        ("feda", FAST, "source", "needs annotated target"),
        ("self-train", FAST, "source", "needs unannotated text"),
        ("self-train", TNT, "base unlabelled", "needs the source files"),
        ("distill", FAST, "base unlabelled", "needs a stronger model"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(base, strategy, kind, inputs, reason):
    available = {"source": SOURCE, "target": TARGET, "base": base, "unlabelled": TEXT}
    with pytest.raises(InputError, match=reason):
        train_model(strategy, kind, **{name: available[name] for name in inputs.split()})
