"""Filling the page templates, which escape every value."""

import functools
from typing import Any

from wekalike.report.tables import Marked
from wekalike.runtime.text import printable

_OWN_PACKAGE = "wekalike.report"


@functools.cache
def _templates(package: str) -> Any:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader(_OWN_PACKAGE)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["marked"] = lambda value: isinstance(value, Marked)
    return templates


def _shown(value: object) -> object:
    """Spell out control characters, which HTML does not allow."""
    is_plain_text = isinstance(value, str) and not hasattr(value, "__html__")
    return printable(str(value), keep="\n\t") if is_plain_text else value


def render(template: str, *, package: str = _OWN_PACKAGE, **values: object) -> str:
    """Return a template from the folder ``templates`` of ``package`` or of this one, filled in."""
    return str(_templates(package).get_template(template).render(values))
