"""Weka's option strings: one string to a list of tokens, and back."""

import re
from collections.abc import Iterable

from wekalike.runtime.errors import OptionError

_TOKEN = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*+)"|([^\s"]\S*)|("))', re.DOTALL)
_ESCAPES = {"\\": "\\", '"': '"', "'": "'", "%": "%", "t": "\t", "n": "\n", "r": "\r"}
_ESCAPED = str.maketrans({plain: "\\" + letter for letter, plain in _ESCAPES.items()})


def splitOptions(text: str) -> list[str]:
    """Split at white space. Only a double quote at the start of a token groups."""
    tokens = []
    for found in _TOKEN.finditer(text.rstrip()):
        quoted, bare, unclosed = found.groups()
        if unclosed:
            raise OptionError(f"a double quote is not closed in the options {text!r}")
        tokens.append(bare or re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), quoted))
    return tokens


def joinOptions(tokens: Iterable[str]) -> str:
    """Join tokens so that `splitOptions` gives them back."""
    return " ".join(
        f'"{token.translate(_ESCAPED)}"' if not token or re.search(r'[\s"]', token) else token
        for token in tokens
    )
