"""Posts as a table in memory, for notebooks."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa

from harvester import sampling
from harvester.corpus import store
from harvester.corpus.posts import Post
from harvester.errors import MissingExtra
from harvester.export.shards import NUMBER_FIELDS
from harvester.workspace import Workspace

if TYPE_CHECKING:
    import pandas

_MARK = {"field": pa.string(), "start": pa.int64(), "end": pa.int64(), "kind": pa.string()}
_TYPES = {
    **dict.fromkeys(NUMBER_FIELDS, pa.int64()),
    "is_update": pa.bool_(),
    "surrogates": pa.list_(pa.struct(_MARK)),
}
_BATCH = 10_000  # posts


def as_arrow(posts: Sequence[Post], fields: Sequence[str] = Post.__struct_fields__) -> pa.Table:
    columns = {field: list(map(attrgetter(field), posts)) for field in fields}
    if "surrogates" in columns:
        columns["surrogates"] = msgspec.to_builtins(columns["surrogates"])
    return pa.table(columns, pa.schema((f, _TYPES.get(f, pa.string())) for f in fields))


def sample_table(
    workspace: Workspace | str | os.PathLike[str], sample: str | None = sampling.CURRENT
) -> pa.Table:
    """A sample, or for None every settled post, with an export's columns and each post's groups."""
    workspace = workspace if isinstance(workspace, Workspace) else Workspace(workspace)
    with workspace.open(sampling.MIGRATIONS) as db:
        groups = sampling.groups_of(workspace, sampling.describe(db, sample) if sample else None)
        chosen = (sampling.IN_SAMPLE, [sample]) if sample else ("settled", [])
        posts, pieces = store.stream_posts(db, *chosen), list[pa.Table]()
        while (batch := list(islice(posts, _BATCH))) or not pieces:
            piece = as_arrow(batch)
            for axis in ("gender", "age"):
                names = [groups.on(axis, post.gender, post.birth_year, post.age) for post in batch]
                piece = piece.append_column(f"{axis}_group", pa.array(names, pa.string()))
            pieces.append(piece)
    return pa.concat_tables(pieces)


def sample_frame(
    workspace: Workspace | str | os.PathLike[str], sample: str | None = sampling.CURRENT
) -> pandas.DataFrame:
    """`sample_table` for pandas. Ages stay whole numbers though some are missing."""
    try:
        import pandas
    except ImportError:
        raise MissingExtra.named("pandas", "a data frame") from None
    whole = {pa.int64(): pandas.Int64Dtype()}
    return sample_table(workspace, sample).to_pandas(types_mapper=whole.get)
