"""Renders the templates. In HTML, every value is escaped."""

from functools import cache
from importlib import metadata

import jinja2

from harvester.common.dates import format_instant


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def _points(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}.2f}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("adapt.comparison"),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["tool_version"] = metadata.version("cohort-harvest")
    environment.filters |= {
        "count": "{:,}".format,
        "points": _points,
        "p_value": lambda p: "<0.001" if p < 0.001 else f"{p:.3f}",
        "utc": format_instant,
    }
    return environment
