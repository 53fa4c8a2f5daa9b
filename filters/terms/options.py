"""The option for reference levels, which learners declare without loading the formula language."""

import re
from collections.abc import Mapping
from typing import Any

from wekalike.base.options import Option


class ReferenceLevelsOption(Option[dict[str, str] | None]):
    """A label for each of some attributes: a dict, or ``race=white,smoke=no``."""

    def __init__(self) -> None:
        description = (
            "The labels that the others are compared with (race=white,smoke=no). Default: the first."
        )
        super().__init__(None, "-reference-levels", description, metavar="NAME=LABEL,...")

    def convert(self, value: Any) -> dict[str, str]:
        """Take a dict, or its text. A backslash keeps a comma or an equals sign inside a name or a label."""
        if isinstance(value, str):
            pair = r"((?:\\.|[^\\,=])+)=((?:\\.|[^\\,])+)(?:,|$)"
            if re.sub(pair, "", value):
                raise ValueError(value)
            value = {_unescaped(name): _unescaped(label) for name, label in re.findall(pair, value)}
        if not isinstance(value, Mapping):
            raise ValueError(value)
        return {str(name): str(label) for name, label in value.items()}

    def allowed(self) -> str:
        """Describe the value."""
        return "a label for each attribute, as in race=white,smoke=no"

    def text(self, value: dict[str, str] | None) -> str:
        """Write the value as it is typed."""
        pairs = (value or {}).items()
        return ",".join("=".join(re.sub(r"[\\,=]", r"\\\g<0>", part) for part in pair) for pair in pairs)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text.strip())
