import gzip
import io
import random
import shutil
import tarfile
import threading
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapt.corpora import catalogue, read_corpus, read_gold
from adapt.corpora.conllu import conllu_blocks, read_conllu
from adapt.corpora.plain import read_tagged
from adapt.corpora.trees import read_trees
from adapt.text.documents import count_sentences, draw_sentences, sentences_of
from harvester.corpus import store
from harvester.errors import InputError
from tests.released import unpack


def rows(tagged):
    pairs = (item.rsplit("/", 1) for item in tagged.split())
    return "".join(f"{n}\t{w}\t_\t_\t{t}\t_\t_\t_\t_\t_\n" for n, (w, t) in enumerate(pairs, 1))


CONLLU = (
    "# newdoc id = first\n# author = a1\n# gender = F\n# birth_year = 1980\n# text = Cats nap.\n"
    f"{rows('Cats/NNS nap/VBP ./.')}\n# newpar\n# text = We don't\n"
    + rows("We/PRP do/VBP n't/RB").replace("2\tdo", "2-3\tdon't" + "\t_" * 8 + "\n2\tdo")
    + f"\n# newdoc id = second\n{rows('Hi/UH')}\n"
)
TREES = """( (S (NP-SBJ (NNS Cats)) (VP (VBP nap) (NP (-NONE- *T*-1)))
   (. .)) )
(TOP (NP (NN
  friend-LRB-s-RRB-) (EDITED (RM (-DFL- \\[)))))
"""


def save(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_conllu_gives_text_sentences_and_authors(tmp_path):
    first, second = read_corpus(save(tmp_path, "a.conllu", CONLLU))
    assert (first.id, first.author, first.gender, first.birth_year) == (
        "first",
        "a1",
        "female",
        1980,
    )
    assert first.text == "Cats nap.\n\nWe don't"
    assert [(s.start, s.end) for s in first.sentences] == [(0, 9), (11, 19)]
    assert first.sentences[1].words == ("We", "do", "n't")
    assert (second.author, second.sentences[0].tags) == (None, ("UH",))


@pytest.mark.parametrize(
    "saved",
    [
        ("\ufeff" + CONLLU).replace("\n", "\r\n"),
        CONLLU.replace("\n\n", "\n\t\t\t\n\n").rstrip(),
        CONLLU.replace("\n\n", "\n"),
        CONLLU.replace("\t", "  ").replace("NNS", "nns"),
        gzip.compress(CONLLU.encode()),
    ],
    ids=["windows", "spreadsheet", "no blank lines", "typed", "compressed"],
)
def test_conllu_reads_the_same_however_it_was_saved(tmp_path, saved):
    clean = read_corpus(save(tmp_path, "clean.conllu", CONLLU))
    assert read_corpus(save(tmp_path, "saved.CONLLU", saved)) == clean


@pytest.mark.parametrize(
    "comments",
    [
        "# newdoc_id = d\n# Author: a1\n# Sex: Female\n# Birth year: 1980\n",
        "#newdoc = d\n#author_id=a1\n#author-gender=f\n#birthYear=1980\n",
        "# doc_id = d\n# speaker = a1\n# speaker_sex = F\n# born = 1980\n",
        "# newdoc id = d\n# meta::author = a1\n# meta::gender = F\n# meta::birthYear = 1980\n",
    ],
)
def test_an_author_is_found_under_any_usual_comment(tmp_path, comments):
    [d] = read_corpus(save(tmp_path, "a.conllu", f"{comments}{rows('Hi/UH')}\n{rows('So/UH')}"))
    assert (d.id, d.author, d.gender, d.birth_year) == ("d", "a1", "female", 1980)


def test_turns_of_undescribed_speakers_do_not_cut_a_document(tmp_path):
    turns = "".join(f"# speaker = {name}\n{rows('Hi/UH')}\n" for name in "AB")
    [document] = read_corpus(save(tmp_path, "a.conllu", f"# meta::author = A site\n{turns}"))
    assert document.author is None


def test_an_author_described_once_is_described_throughout(tmp_path):
    texts = '{"text": "A", "Speaker": 7, "sex": "M", "born": 1980}\n{"text": "B", "speaker": 7}'
    found = read_corpus(save(tmp_path, "a.jsonl", texts))
    assert [(d.author, d.gender, d.birth_year) for d in found] == [("7", "male", 1980)] * 2


def test_a_side_table_finds_a_file_whatever_system_named_it(tmp_path):
    table = save(tmp_path, "who.csv", "file,gender\nC:\\texts\\Zo\u00eb.txt,F\n")
    [document] = read_corpus(save(tmp_path, "zoe\u0308.txt", "Hi/UH"), authors=table)
    assert document.gender == "female"


def test_a_side_table_may_list_authors_in_place_of_documents(tmp_path):
    table = save(tmp_path, "who.csv", "author,gender\nA1,male\n")
    found = read_corpus(save(tmp_path, "a.conllu", CONLLU), authors=table)
    assert [d.gender for d in found] == ["male", None]


def test_trees_lose_what_is_not_speech_and_gain_one_root(tmp_path):
    [document] = read_corpus(save(tmp_path, "wsj_0001", TREES))
    first, second = document.sentences
    assert (document.id, document.text) == ("wsj_0001", "Cats nap. friend(s)")
    assert first.tags == ("NNS", "VBP", ".")
    assert first.tree == "(ROOT (S (NP-SBJ (NNS Cats)) (VP (VBP nap) (NP (-NONE- *T*-1))) (. .)))"
    assert second.tree == "(ROOT (NP (NN friend-LRB-s-RRB-)))"


def test_brown_is_rewritten_as_penn(tmp_path):
    brown = "\tThe/at mayor's/nn$ dogs/nns don't/do* go/vb to/in Elm/np-tl Street/nn-tl ./.\n"
    [sentence] = sentences_of(read_corpus(save(tmp_path, "ca01", brown)))
    assert " ".join(map("/".join, zip(sentence.words, sentence.tags, strict=True))) == (
        "The/DT mayor/NN 's/POS dogs/NNS do/VBP n't/RB go/VB to/TO Elm/NNP Street/NNP ./."
    )


PENN_POS = """*x*   Copyright (C) nobody   *x*

======================================

``/``
[ Who/WP ]
rang/VBD ?/.

''/'' asked/VBD
[ the/DT porter/NN ]
./.
[ Nobody/NN ]

knew/VBD ./.

''/''
======================================
[ Late/JJ news/NN ]
======================================
[ It/PRP ]
was/VBD
[ 1\\/2/CD ]
./.
"""


@pytest.mark.parametrize("name", ["wsj.pos", "wsj"])
def test_a_chunk_a_line_gives_its_true_sentences(tmp_path, name):
    [document] = read_corpus(save(tmp_path, name, PENN_POS))
    assert [" ".join(sentence.words) for sentence in document.sentences] == [
        "`` Who rang ? '' asked the porter .",
        "Nobody knew . ''",
        "Late news",
        "It was 1/2 .",
    ]


def test_chunks_within_lines_leave_a_sentence_a_line():
    [document] = read_tagged("[ Nobody/NN ]\n[ It/PRP ] rang/VBD\nOh/UH", "name")
    assert len(document.sentences) == 3


def test_only_the_files_that_are_read_need_be_utf_8(tmp_path):
    save(tmp_path, "bank/combined/a.mrg", "(S (NN cafe))")
    save(tmp_path, "bank/raw/a", "").write_bytes("A café.".encode("latin-1"))
    [document] = read_corpus(shutil.make_archive(tmp_path / "bank", "zip", tmp_path / "bank"))
    assert document.text == "cafe"
    with pytest.raises(InputError, match="raw/a is not UTF-8"):
        read_corpus(tmp_path / "bank/raw")


@pytest.mark.parametrize(
    ("columns", "lines"),
    [
        ("ID FORM XPOS OURS:NE", "1\t#\tSYM\t*\n2\tOslo\tNNP\tLOC"),
        ("OURS:NE XPOS FORM", "*\tSYM\t#\nLOC\tNNP\tOslo"),
        ("FORM XPOS", "#\tSYM\nOslo\tNNP"),
    ],
)
def test_conllu_plus_is_read_by_its_columns(tmp_path, columns, lines):
    text = f"# global.columns = {columns}\n{lines}\n\n# text = # Oslo\n{lines}\n\n"
    [document] = read_corpus(save(tmp_path, "plus.txt", text))
    assert [(s.words, s.tags) for s in document.sentences] == [(("#", "Oslo"), ("SYM", "NNP"))] * 2
    written = "".join(block.written() for block in conllu_blocks(text.split("\n"), "name"))
    with_upos = "\n".join(line + "\t_" for line in lines.split("\n"))
    assert written == text.replace(lines, with_upos).replace(columns, columns + " UPOS")


def test_a_second_test_list_is_not_part_of_the_first(tmp_path):
    lists = "See 'test2'.\n## test\n * a\n\n## test2\n * b\n * absent\n\n## train\n * c\n"
    save(tmp_path, "splits.md", lists)
    for name in "abc":
        save(tmp_path, f"dep/{name}.conllu", rows(f"{name}/NN"))
    parts = ("test", "test2", "train")
    assert [[d.id for d in read_corpus(tmp_path, part=part)] for part in parts] == [
        *map(list, "abc")
    ]


def test_only_an_exact_age_is_read(tmp_path):
    text = "".join(f"# newdoc\n# Age: {age}\n{rows('a/DT')}\n" for age in ("31", "31.0", "30-39"))
    assert [d.age for d in read_corpus(save(tmp_path, "a.conllu", text))] == [31, 31, None]


def test_a_sentence_a_line_keeps_paragraphs(tmp_path):
    [document] = read_corpus(save(tmp_path, "a.txt", "One and/or two.\nThree\n\nFour!\n"))
    assert document.text == "One and/or two. Three\n\nFour!"
    assert len(document.sentences) == 3


def test_switchboard_gives_each_side_its_speaker_and_each_tree_once(tmp_path):
    sides = ",".join(f"{s},{s}_sex,{s}_birth_year" for s in ("from_caller", "to_caller"))
    save(tmp_path, "swda-metadata.csv", f"conversation_no,{sides}\n15,7,FEMALE,1950,8,MALE,1970\n")
    tree = "(S (NP (PRP I)) (VP (VBP see)) (-DFL- E_S))"
    save(
        tmp_path,
        "sw00utt/sw_1_15.utt.csv",
        "conversation_no,caller,pos,trees,ptb_treenumbers\n"
        f"15,A,[ I/PRP ],{tree},1\n15,B,Oh/UH /.\n15,A,see/VBP,{tree},1\n",
    )
    a, b = read_corpus(tmp_path)
    assert (a.author, a.gender, a.birth_year, a.text) == ("7", "female", 1950, "I see")
    assert (b.gender, b.sentences[0].words) == ("male", ("Oh",))
    assert count_sentences(read_corpus(tmp_path, trees=True)) == 1


def test_no_switchboard_speaker_is_both_trained_and_tested_on(tmp_path):
    calls = "".join(f"{n},{n % 23},{100 + n % 17}\n" for n in range(80))
    save(tmp_path, "swda-metadata.csv", f"conversation_no,from_caller,to_caller\n{calls}")
    said = "".join(f"{n},{side},Oh/UH\n" for n in range(80) for side in "AB")
    save(tmp_path, "sw00utt/sw_1.utt.csv", f"conversation_no,caller,pos\n{said}")
    train, test = ({d.author for d in read_corpus(tmp_path, part=p)} for p in ("train", "test"))
    assert len(train) > len(test) > 0 and len(train) + len(test) == 23 + 17


@pytest.mark.parametrize("packed", [None, "gztar", "zip"])
def test_a_corpus_with_a_usual_split_gives_only_the_part_asked_for(tmp_path, packed):
    folder = tmp_path / "latest-test"
    save(folder, "README.txt", "Not a corpus.")
    save(folder, "xx-train.conllu", rows("Learn/VB"))
    save(folder, "xx-test.conllu", rows("Score/VB"))
    path = shutil.make_archive(folder, packed, folder) if packed else folder
    assert [d.text for d in read_corpus(path, part="train")] == ["Learn"]
    assert [d.text for d in read_corpus(path, part="all")] == ["Score", "Learn"]
    with pytest.raises(InputError, match="has no dev part"):
        read_corpus(path, part="dev")
    assert [d.text for d in read_corpus(folder / "xx-test.conllu", part="train")] == ["Score"]


def test_a_side_table_from_a_spreadsheet_gives_authors(tmp_path):
    table = "\ufeffAuthors\r\n\r\nDoc ID;Speaker;Sex;Born\r\nSECOND.txt;b2;Man;1991.0\r\n;;;\r\n"
    corpus = save(tmp_path, "a.conllu", CONLLU)
    first, second = read_corpus(corpus, authors=save(tmp_path, "who.csv", table))
    assert (first.author, second.author, second.gender, second.birth_year) == (
        "a1",
        "b2",
        "male",
        1991,
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("document,gender\nfirst,2\n", "line 2: the gender '2'"),
        ("document,birth_year\nfirst,85\n", "line 2: '85' is not a birth year"),
        ("document,gender\nfirst,f\nfirst,m\n", "line 3: an earlier row"),
        ("document,gender\nother,f\n", "none of the documents"),
    ],
)
def test_a_doubtful_side_table_is_refused(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        read_corpus(save(tmp_path, "a.conllu", CONLLU), authors=save(tmp_path, "who.csv", table))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", rows("a/DT") + "2\tb\tNN\n", "line 2: CoNLL-U has 10 columns"),
        ("a.conllu", rows("a/DT b/_"), "line 2: this word has no tag"),
        ("a.conllu", rows("a/DT b/NN").replace("\n2", "\n\n2"), "line 3: word number 1"),
        ("a.ptb", "(S (NN a))\n(S (NN b)", "line 2: this tree does not close"),
        ("a.ptb", "(S (NN a))\n\n(S (NN b)))", "line 3: a tree should open"),
        ("a.ptb", "(S (NP a b))", "line 1: a word of this tree has no tag"),
        ("a.ptb", "(S " * 5000 + "(NN a)" + ")" * 5000, "line 1: .* 200 levels"),
        ("a.txt", "a/DT b/NN\nc/DT d\n", "line 2: a word has no tag"),
        ("a.jsonl", '{"text": "Hi", "sentences": [[0, 9]]}', "line 1: the sentence"),
        ("a.txt", "Just words.", "holds no tagged sentences"),
        ("a.conllu", "", "holds no corpus"),
        ("a.tar", "x" * 600, "damaged"),
        ("a.conllu", rows("a/DT").replace("1", "1-" + "9" * 5000), "line 1: word number 1"),
        ("a.utt.csv", f"conversation_no,caller,pos\n{'9' * 5000},A,a/DT", "line 2: conversation"),
    ],
    ids=range(14),
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_gold([save(tmp_path, name, content)], "tagger")


def test_a_brown_tag_with_no_word_is_passed_over():
    [document] = read_tagged("The/at /nn-tl dog's/nn$ bone/nn", "name")
    assert document.sentences[0].words == ("The", "dog", "'s", "bone")


@given(st.data())
def test_a_damaged_corpus_is_read_soundly_or_refused(data):
    readers = {
        CONLLU: lambda text, name: read_conllu(text.split("\n"), name),
        TREES: read_trees,
        "The/at dog's/nn$ can't/md* ./.\n": read_tagged,
    }
    text, read = data.draw(st.sampled_from(list(readers.items())))
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text("()\t\n /#-.1_*$+٣", max_size=3))
        text = text[:at] + noise + text[at + data.draw(st.integers(0, 9)) :]
    with suppress(InputError):
        for document in read(text, "name"):
            for sentence in document.sentences:
                assert 0 <= sentence.start < sentence.end <= len(document.text)
                assert len(sentence.tags) in (0, len(sentence.words))


@pytest.mark.parametrize("whole", [False, True])
def test_a_draw_has_exactly_its_size_and_follows_its_seed(whole):
    lines = "\n".join(f"w{n}/NN" for n in range(7))
    documents = [d for name in "abcdef" for d in read_tagged(lines, name)]
    for count in random.Random(0).sample(range(1, 50), 10):
        drawn = draw_sentences(documents, count, count, whole=whole)
        assert count_sentences(drawn) == min(count, 42)
        assert drawn == draw_sentences(documents, count, count, whole=whole)
        assert not whole or all(d.sentences[-1].end == len(d.text) for d in drawn)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves an invented EWT, whose checksum is the one pinned."""
    treebank, files = catalogue.CATALOGUE["ewt"], {"en_ewt-ud-dev.conllu": CONLLU.encode()}
    pinned = treebank._replace(checksum=catalogue.checksum(files))
    monkeypatch.setitem(catalogue.CATALOGUE, "ewt", pinned)
    path = save(tmp_path, f"site/{treebank.repository}/archive/{treebank.commit}.tar.gz", "")
    with tarfile.open(path, "w:gz") as archive:
        for name, content in {**files, "../../escape": b"x"}.items():
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield ["--mirror", f"http://127.0.0.1:{server.server_port}", "--out", tmp_path / "got"]
        server.shutdown()


def test_download_then_inspect(harvest, mirror, tmp_path):
    harvest("corpora", "download", "ewt", *mirror)
    assert [path.name for path in (tmp_path / "got").rglob("*.*")] == ["en_ewt-ud-dev.conllu"]
    summary = harvest("corpora", "inspect", tmp_path / "got/ewt", "--json").json
    assert (summary["sentences"], summary["sentences_by_group"]) == (3, {"female": 2})


def test_a_changed_or_missing_download_keeps_nothing(harvest, mirror, tmp_path):
    catalogue.CATALOGUE["ewt"] = catalogue.CATALOGUE["ewt"]._replace(checksum="0")
    assert "checksum" in harvest("corpora", "download", "ewt", *mirror, status=1).stderr
    assert "404" in harvest("corpora", "download", "gum", *mirror, status=1).stderr
    assert not (tmp_path / "got").exists()


@pytest.mark.parametrize("name", ["ewt", "tweebank"])
def test_pinned_checksums_are_those_of_the_real_corpora(shared, name):
    files = {p.stem: gzip.decompress(p.read_bytes()) for p in shared.glob(f"corpora/{name}/*.gz")}
    assert catalogue.checksum(files) == catalogue.CATALOGUE[name].checksum


@pytest.mark.parametrize(
    ("name", "sentences", "words"),
    [("ewt/en_ewt-ud-test.conllu.gz", 2077, 25_094), ("gum-reddit.tar.gz", 895, 16_364)],
)
def test_real_corpora_have_their_published_sizes(shared, name, sentences, words):
    found = list(sentences_of(read_corpus(shared / "corpora" / name)))
    assert (len(found), sum(len(s.words) for s in found)) == (sentences, words)


@pytest.mark.parametrize("form", ["jsonl", "csv", "parquet"])
def test_our_own_export_is_a_corpus_of_texts(harvest, tmp_path, form):
    workspace = unpack(tmp_path)
    harvest("export", tmp_path / "out", "--all", "--format", form, "--workspace", workspace.path)
    with workspace.open() as db:
        posts = {(p.id, p.text, p.gender, p.age) for p in store.stream_posts(db)}
    assert {(d.id, d.text, d.gender, d.age) for d in read_corpus(tmp_path / "out")} == posts
