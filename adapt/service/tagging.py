"""Tagging and splitting, each with the model that serves the group at that moment."""

from typing import Annotated, cast

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from adapt.models.base import Splitter, Tagger
from adapt.pipeline import Pipeline, TaggedSentence
from adapt.registry import Registry
from adapt.service.bodies import described, json_response, read_body

MAX_TEXTS = 1000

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


def tag_texts(registry: Registry, texts: list[str], group: str | None) -> list[Tagged]:
    tagger, splitter = registry.serving("tagger", group), registry.serving("splitter", group)
    pipeline = Pipeline(cast(Tagger, tagger.model), cast(Splitter, splitter.model))
    return [Tagged(each, tagger.name, splitter.name) for each in pipeline.tag_texts(texts)]


def split_texts(registry: Registry, texts: list[str], group: str | None) -> list[Split]:
    name, splitter = registry.serving("splitter", group)
    return [
        Split([PlainSentence(text[start:end], start, end) for start, end in spans], name)
        for text, spans in zip(texts, cast(Splitter, splitter).split(texts), strict=True)
    ]


@router.post("/tag", openapi_extra=described(Text, Tagged))
async def tag(request: Request) -> Response:
    """Splits and tags a text. Offsets count code points, and `end` is exclusive."""
    body, registry = await read_body(request, Text), request.app.state.registry
    [result] = await run_in_threadpool(tag_texts, registry, [body.text], body.group)
    return json_response(result)


@router.post("/split", openapi_extra=described(Text, Split))
async def split(request: Request) -> Response:
    """Finds a text's sentences."""
    body, registry = await read_body(request, Text), request.app.state.registry
    [result] = await run_in_threadpool(split_texts, registry, [body.text], body.group)
    return json_response(result)


@router.post("/tag/batch", openapi_extra=described(Texts, TaggedBatch))
async def tag_batch(request: Request) -> Response:
    """Like /tag, for many texts of one group, all with the same models."""
    body, registry = await read_body(request, Texts), request.app.state.registry
    results = await run_in_threadpool(tag_texts, registry, body.texts, body.group)
    return json_response(TaggedBatch(results))


@router.post("/split/batch", openapi_extra=described(Texts, SplitBatch))
async def split_batch(request: Request) -> Response:
    """Like /split, for many texts of one group, all with the same model."""
    body, registry = await read_body(request, Texts), request.app.state.registry
    results = await run_in_threadpool(split_texts, registry, body.texts, body.group)
    return json_response(SplitBatch(results))
