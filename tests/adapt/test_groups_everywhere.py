"""`old` means the same in all that one workspace writes."""

import pytest
from msgspec.structs import replace

from adapt.corpora.reader import read_corpus
from adapt.corpora.summary import corpus_groups
from harvester.errors import InputError
from harvester.groups import Groups
from harvester.sampling import frozen_groups
from tests.harvester.invented_corpus import make_corpus, stored_post


def test_an_export_is_read_with_its_workspaces_old_and_not_its_own_median(harvest, tmp_path):
    posts = [stored_post(n, birth_year=1980 + n, text="It rained.") for n in range(6)]
    workspace = make_corpus(tmp_path / "w", posts)
    frozen_groups(workspace, 1981)
    harvest(
        "export", tmp_path / "out", "--all", "--format", "conllu", "--workspace", workspace.path
    )
    documents = read_corpus(tmp_path / "out/data/part-00000.conllu")
    assert corpus_groups(documents) == Groups.split_at(1981)
    unmarked = [replace(document, young_from=None) for document in documents]
    assert corpus_groups(unmarked) == Groups.split_at(1983)
    with pytest.raises(InputError, match="choose with --bands"):
        corpus_groups([*documents, replace(documents[0], young_from=1990)])
