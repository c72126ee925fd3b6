from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from adapt.corpora.layout import Line, lay_out
from adapt.experiments.corpora import divide
from harvester.groups import Groups


def document(name, sentences=2, **about):
    return lay_out(
        str(name), [Line(text=f"Line {n} of {name}.") for n in range(sentences)], **about
    )


def lines(documents):
    return Counter(d.text[s.start : s.end] for d in documents for s in d.sentences)


@given(
    st.lists(
        st.tuples(
            st.integers(2, 9),
            st.none() | st.sampled_from("abcdefgh"),
            st.sampled_from([None, "train", "test"]),
        ),
        min_size=1,
        max_size=30,
    ),
    st.sampled_from([0.2, 0.5]),
    st.integers(0, 9),
)
def test_every_sentence_is_on_one_side_and_no_author_on_both(shapes, share, seed):
    documents = [document(n, s, author=a, part=p) for n, (s, a, p) in enumerate(shapes)]
    train, test, how = divide(documents, share, Groups(), seed)
    assert train and test
    assert not {d.writer for d in train} & {d.writer for d in test}
    if how == "its usual split":
        documents = [d for d in documents if d.part]
    assert lines(train) + lines(test) == lines(documents)


def test_the_usual_split_is_kept_only_if_it_shares_no_author():
    documents = [document(n, author=f"a{n}", part="test" if n < 6 else "train") for n in range(30)]
    assert divide(documents, 0.5, Groups(), 0)[1] == documents[:6]
    documents[-1] = replace(documents[-1], author="a0")
    assert divide(documents, 0.5, Groups(), 0)[2] == "15 of 29 authors held out"


def test_a_small_group_is_on_both_sides():
    documents = [document(n, gender="male" if n < 2 else "female") for n in range(40)]
    for seed in range(20):
        test = divide(documents, 0.5, Groups(), seed)[1]
        assert Counter(d.gender for d in test) == {"male": 1, "female": 19}


def test_one_document_is_cut_into_passages_that_keep_their_boundaries():
    train, test, how = divide([document("book", 1000)], 0.2, Groups(), 0)
    assert how == "20 of 100 passages held out"
    assert {len(passage.sentences) for passage in (*train, *test)} == {10}


def test_documents_stay_whole_if_enough_of_them_can_be_tested():
    documents = [document(n, 50, part="test" if n < 2 else "train") for n in range(18)]
    assert divide(documents, 1, Groups(), 0)[1] == documents
    assert divide(documents, 0.5, Groups(), 0)[2] == "9 of 18 documents held out"
