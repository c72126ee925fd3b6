"""Identifies the authors of a user's own file of posts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from classifier.author import AuthorModel, identify
from harvester.common.files import json_lines
from harvester.intake.cleaning import clean_body


class _PostToIdentify(msgspec.Struct):
    title: str
    selftext: str | None = None


def identify_file(path: Path, model: AuthorModel | None = None) -> Iterator[dict[str, Any]]:
    """Yields one record for each post. Titles are not cleaned, so that offsets index them."""
    for post in json_lines(path, _PostToIdentify):
        [found] = identify(
            [(post.title, (post.selftext and clean_body(post.selftext)) or "")], model
        )
        yield {
            "age": found.age,
            "age_range": found.age_range,
            "gender": found.gender,
            "probability": round(found.probability, 4),
            "stated_in": found.stated_in,
            "minor": found.minor,
            "abstained": found.abstained,
            "tokens": [
                {
                    "start": token.start,
                    "end": token.end,
                    "age": token.age,
                    "age_range": token.age_range,
                    "gender": token.gender,
                    "is_author": token.is_author,
                }
                for token in found.tokens
            ],
        }
