"""The domains of a document, for which FEDA (Daumé III 2007) keeps copies of each feature."""

from collections.abc import Sequence

from msgspec.structs import replace

from adapt.text.documents import Document
from harvester.groups import Groups

SOURCE, TARGET = "source", "target"


def in_domains(
    documents: Sequence[Document], groups: Groups | None, corpus: str = TARGET
) -> list[Document]:
    """Marks each document with the domains that FEDA sees: its corpus, gender and age group."""

    def domains(document: Document) -> tuple[str, ...]:
        author = (document.gender, document.birth_year, document.age)
        own = (groups.on("gender", *author), groups.on("age", *author)) if groups else ()
        return tuple(dict.fromkeys(filter(None, (corpus, *own, *document.domains))))

    return [replace(document, domains=domains(document)) for document in documents]
