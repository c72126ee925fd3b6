"""JSON in and out. The records are msgspec's, like those of the pipeline that they carry."""

from typing import Any, TypeVar

import msgspec
from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from harvester.common.json_values import parse_json

T = TypeVar("T")

MAX_BODY_BYTES = 2 * 2**20


async def read_body(request: Request, kind: type[T]) -> T:
    """Reads JSON whatever the Content-Type says: `curl -d` calls it a form."""
    too_large = HTTPException(
        413, f"a request may hold {MAX_BODY_BYTES:,} bytes; send less at once"
    )
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
        return msgspec.convert(parse_json(bytes(body)), kind)
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short; send it again") from None
    except msgspec.ValidationError as error:
        raise HTTPException(422, f"{str(error)[:200]}; see /docs") from None
    except ValueError:
        raise HTTPException(422, "the body is not JSON; see /docs") from None


def json_response(content: object) -> Response:
    return Response(msgspec.json.encode(content), media_type="application/json")


def described(request: type, response: type, example: object) -> dict[str, Any]:
    """The part of a route's OpenAPI entry that FastAPI would take from Pydantic models."""
    schemas, parts = msgspec.json.schema_components([request, response], ref_template="{name}")

    def inline(node: Any) -> Any:
        if isinstance(node, dict):
            return (
                inline(parts[node["$ref"]])
                if "$ref" in node
                else {k: inline(node[k]) for k in node}
            )
        return [*map(inline, node)] if isinstance(node, list) else node

    asked, answered = ({"application/json": {"schema": inline(schema)}} for schema in schemas)
    asked["application/json"]["example"] = msgspec.to_builtins(example)
    return {
        "requestBody": {"required": True, "content": asked},
        "responses": {
            "200": {"content": answered},
            "413": {"description": f"The body is over {MAX_BODY_BYTES:,} bytes"},
            "422": {"description": "The body or the group is wrong; the answer says how"},
            "503": {"description": "A model cannot be read, or too many long texts are waiting"},
        },
    }
