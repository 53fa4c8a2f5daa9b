"""Filling the page templates, which escape every value."""

import functools
from typing import Any

from wekalike.report.tables import Marked


@functools.cache
def _templates() -> Any:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("wekalike.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["marked"] = lambda value: isinstance(value, Marked)
    return templates


def render(template: str, **values: object) -> str:
    """Return a template from the folder ``templates``, filled in."""
    return str(_templates().get_template(template).render(values))
