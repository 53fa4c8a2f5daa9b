"""Text quoted as Weka quotes it, and hashed as Java hashes it."""

import functools
import re

import numpy as np

_ESCAPES = str.maketrans(
    {
        "\\": r"\\",
        "'": r"\'",
        '"': r"\"",
        "%": r"\%",
        "\t": r"\t",
        "\r": r"\r",
        "\n": r"\n",
        "\x1e": r"\u001E",
    }
)
_NEEDS_QUOTES = re.compile(r"[ ,{}\\]")


def backslashed(text: str) -> str:
    """Put a backslash before each quote, percent sign and backslash, and spell out tabs and line breaks."""
    return text.translate(_ESCAPES)


@functools.lru_cache(maxsize=4096)  # A forest asks for the same few labels for each of its trees.
def weka_token(text: str) -> str:
    """Return a label as Weka writes it in a row. Our own ARFF writer quotes more readily.

    >>> print(weka_token("low"), weka_token("5% off"), weka_token("?"))
    low '5\\% off' '?'
    """
    escaped = backslashed(text)
    return f"'{escaped}'" if text in ("", "?") or _NEEDS_QUOTES.search(escaped) else escaped


def string_hash(text: str) -> int:
    """Return Java's hash of a text: Σ unit · 31^(the number of later units) over UTF-16, in 32 signed bits.

    >>> string_hash("overcast,72,90,TRUE,yes")
    -1348358106
    """
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
    powers = np.full(len(units), 31, np.uint32)
    powers[:1] = 1
    return int((units[::-1] * powers.cumprod(dtype=np.uint32)).sum(dtype=np.uint32).astype(np.int32))
