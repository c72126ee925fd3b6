"""An export in any format, with predicted tags for CoNLL-U: for the command and for jobs alike."""

import re
from collections.abc import Sequence
from pathlib import Path

from harvester.corpus.posts import Post
from harvester.errors import InputError
from harvester.export.manifest import ExportSettings, Manifest
from harvester.export.writing import Annotator, write_export
from harvester.workspace import Workspace

__all__ = ["ExportSettings", "export"]

_NEW_DOCUMENT = re.compile(r"^# newdoc id = (\S+)\n", re.MULTILINE)
_TOKEN = re.compile(r"^(\d+\t([^\t]+)\t.*\t)(.*)$", re.MULTILINE)
_ABOUT_AUTHOR = ("author", "subreddit", "month", "age", "birth_year", "gender")


def export(
    workspace: Workspace,
    folder: Path,
    settings: ExportSettings,
    *,
    tagger: str | None = None,
    splitter: str | None = None,
) -> Manifest:
    """Writes shards, a manifest and a data statement. The models default to its base ones."""
    if settings.format == "conllu":
        from adapt.registry import Registry

        base = Registry(workspace).base
        annotator = _annotator(tagger or str(base("tagger")), splitter or str(base("splitter")))
        return write_export(workspace, folder, settings, annotator)
    if tagger or splitter:
        raise InputError("only CoNLL-U has sentences and tags; add --format conllu")
    return write_export(workspace, folder, settings)


def _annotator(tagger: str, splitter: str) -> Annotator:
    from adapt.pipeline.passages import SplitPassage
    from adapt.pipeline.streaming import ConlluWriter
    from adapt.pipeline.texts import Pipeline

    pipeline = Pipeline(tagger, splitter)
    writer = ConlluWriter(pipeline.tagger)
    models: dict[str, object] = {
        model.task: {"name": Path(name).name, "kind": model.kind}
        for name, model in ((tagger, pipeline.tagger), (splitter, pipeline.splitter))
    }

    def conllu(posts: Sequence[Post]) -> str:
        texts = [f"{post.title}\n\n{post.text}" for post in posts]
        split = zip(posts, texts, pipeline.splitter.split(texts), strict=True)
        tagged = writer.passages(
            [SplitPassage(text, spans, id=post.id) for post, text, spans in split]
        )
        by_id = {post.id: post for post in posts}
        before, *parts = _NEW_DOCUMENT.split(tagged)
        return before + "".join(
            f"# newdoc id = {name}\n{_comments(by_id[name])}{_marked(by_id[name], sentences)}"
            for name, sentences in zip(parts[::2], parts[1::2], strict=True)
        )

    return Annotator(conllu, models)


def _comments(post: Post) -> str:
    known = ((field, getattr(post, field)) for field in _ABOUT_AUTHOR)
    lines = [f"# {field} = {value}\n" for field, value in known if value is not None]
    lines += [
        f"# is_update = {'yes' if post.is_update else 'no'}\n",
        f"# surrogates = {'unknown' if post.surrogates is None else len(post.surrogates)}\n",
        "# annotation = predicted sentences, tokens and tags; not gold\n",
    ]
    return "".join(lines)


def _marked(post: Post, sentences: str) -> str:
    """Says in the last column of each token that overlaps a surrogate what kind that is."""
    if not post.surrogates:
        return sentences
    text, shifts = f"{post.title}\n\n{post.text}", {"title": 0, "text": len(post.title) + 2}
    kinds = {
        place + shifts[mark.field]: mark.kind
        for mark in post.surrogates
        for place in range(mark.start, mark.end)
    }
    end = 0

    def mark(row: re.Match[str]) -> str:
        nonlocal end
        head, word, misc = row.groups()
        if (start := text.find(word, end)) < 0:
            return row[0]
        end = start + len(word)
        kind = next(filter(None, map(kinds.get, range(start, end))), None)
        return f"{head}{'' if misc == '_' else f'{misc}|'}Surrogate={kind}" if kind else row[0]

    return _TOKEN.sub(mark, sentences)
