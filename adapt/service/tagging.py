"""Tagging and splitting, each with the model that serves the group at that moment."""

from collections.abc import Callable
from typing import Annotated, TypeVar, cast

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from adapt.models.base import Splitter, Tagger
from adapt.pipeline.texts import Pipeline, TaggedSentence
from adapt.service.bodies import described, json_response, read_body
from adapt.service.serving import ServingCache

MAX_TEXTS = 1000
# Less takes a few milliseconds, and threads would lose more than that waiting for one another.
CHARACTERS_FOR_A_THREAD = 20_000

T = TypeVar("T")

router = APIRouter()


# Unknown fields are refused, or a mistyped `group` would quietly get the pooled model.
class Text(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    group: str | None = None


class Texts(msgspec.Struct, forbid_unknown_fields=True):
    texts: Annotated[list[str], msgspec.Meta(max_length=MAX_TEXTS)]
    group: str | None = None


class PlainSentence(msgspec.Struct, gc=False):
    text: str
    start: int
    end: int


class Tagged(msgspec.Struct):
    sentences: list[TaggedSentence]
    model: str
    splitter: str


class Split(msgspec.Struct):
    sentences: list[PlainSentence]
    model: str


class TaggedBatch(msgspec.Struct):
    results: list[Tagged]


class SplitBatch(msgspec.Struct):
    results: list[Split]


def tag_texts(serving: ServingCache, texts: list[str], group: str | None) -> list[Tagged]:
    tagger, splitter = serving("tagger", group), serving("splitter", group)
    pipeline = Pipeline(cast(Tagger, tagger.model), cast(Splitter, splitter.model))
    return [Tagged(each, tagger.name, splitter.name) for each in pipeline.tag_texts(texts)]


def split_texts(serving: ServingCache, texts: list[str], group: str | None) -> list[Split]:
    name, splitter = serving("splitter", group)
    return [
        Split([PlainSentence(text[start:end], start, end) for start, end in spans], name)
        for text, spans in zip(texts, cast(Splitter, splitter).split(texts), strict=True)
    ]


async def _run(
    work: Callable[[ServingCache, list[str], str | None], T],
    request: Request,
    texts: list[str],
    group: str | None,
) -> T:
    if sum(map(len, texts)) < CHARACTERS_FOR_A_THREAD:
        return work(request.app.state.serving, texts, group)
    return await run_in_threadpool(work, request.app.state.serving, texts, group)


@router.post("/tag", openapi_extra=described(Text, Tagged))
async def tag(request: Request) -> Response:
    """Splits and tags a text. Offsets count code points, and ends are exclusive."""
    body = await read_body(request, Text)
    [result] = await _run(tag_texts, request, [body.text], body.group)
    return json_response(result)


@router.post("/split", openapi_extra=described(Text, Split))
async def split(request: Request) -> Response:
    """Finds a text's sentences."""
    body = await read_body(request, Text)
    [result] = await _run(split_texts, request, [body.text], body.group)
    return json_response(result)


@router.post("/tag/batch", openapi_extra=described(Texts, TaggedBatch))
async def tag_batch(request: Request) -> Response:
    """Like /tag, for many texts of one group, all with the same models."""
    body = await read_body(request, Texts)
    results = await _run(tag_texts, request, body.texts, body.group)
    return json_response(TaggedBatch(results))


@router.post("/split/batch", openapi_extra=described(Texts, SplitBatch))
async def split_batch(request: Request) -> Response:
    """Like /split, for many texts of one group, all with the same model."""
    body = await read_body(request, Texts)
    results = await _run(split_texts, request, body.texts, body.group)
    return json_response(SplitBatch(results))
