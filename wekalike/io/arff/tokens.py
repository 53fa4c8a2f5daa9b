"""ARFF's tokens. This module decides what a file means; the bulk readers only take shortcuts to the same.

A token is kept as it is written, quotes included, so that ``?`` and ``'?'`` stay apart.
"""

import re
from collections.abc import Iterator

from wekalike.io.text.sources import ENCODING_ADVICE, UNDECODED
from wekalike.runtime.errors import DataError

QUOTED = r"""'(?:[^'\\\r\n]++|\\\r\n|\\[\s\S])*+'|"(?:[^"\\\r\n]++|\\\r\n|\\[\s\S])*+\""""
TOKEN = re.compile(rf"""[^\x00-\x20,{{}}'"%]++|[{{}}]|{QUOTED}""")
BRACES = ("{", "}")

_LONE_TOKEN = re.compile(rf"[\x00-\x20]*+({TOKEN.pattern})[\x00-\x20]*+")
_RECORD = re.compile(rf"""((?:[^'"%\r\n]++|{QUOTED})*+)(?:%[^\r\n]*+)?(\r\n?|\n|\Z)?""")
_LINE_END = re.compile(r"\r\n?|\n")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|[\s\S])")
_LETTERS = dict(zip("nrtabfv", "\n\r\t\a\b\f\v", strict=True))
_NUMBER = re.compile(
    r"([+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)[fFdD]?"
    r"|([+-]?(?:Infinity|NaN))"
    r"|([+-]?0[xX](?:[0-9a-fA-F]++\.?[0-9a-fA-F]*+|\.[0-9a-fA-F]++)[pP][+-]?[0-9]++)[fFdD]?"
)
_BLANKS = "".join(map(chr, range(33)))


def records(text: str, line: int = 1) -> Iterator[tuple[int, list[str], int]]:
    """Yield the number, the tokens and the start in ``text`` of each line that has tokens."""
    for found in _RECORD.finditer(text):
        body, end = found.groups()
        if not body.isascii() and UNDECODED.search(body):
            raise DataError(ENCODING_ADVICE, line=line)
        if end is None:
            raise DataError(
                f"the quote that opens {text[found.end() : found.end() + 30].splitlines()[0]!r} is not "
                "closed on its line. Put a text that holds an apostrophe in double quotes",
                line=line,
            )
        if tokens := TOKEN.findall(body):
            yield line, tokens, found.start()
        line += 1 + len(_LINE_END.findall(body)) if "\\" in body else 1


def lone_token(field: bytes) -> str:
    """Return the token in a piece of a line, or raise ValueError unless there is exactly one."""
    found = _LONE_TOKEN.fullmatch(field.decode())
    if not found:
        raise ValueError(field)
    return found[1]


def text_of(token: str) -> str:
    """Return the text that a token stands for."""
    if token[0] not in "'\"":
        if token in BRACES:
            raise DataError(
                f"found {token!r} where a name or value belongs; put a text with braces in quotes"
            )
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1]) if "\\" in token else token[1:-1]


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _LETTERS.get(code, code)


def number_of(token: str) -> float | None:
    """Return the number that a token stands for, as Java reads it, or None."""
    found = _NUMBER.fullmatch(text_of(token).strip(_BLANKS) if token[0] in "'\"" else token)
    if not found:
        return None
    if found.lastindex != 3:
        return float(found[1] or found[2])
    try:
        return float.fromhex(found[3])
    except OverflowError:
        return float("-inf" if found[3][0] == "-" else "inf")


def weight_of(tokens: list[str]) -> float:
    """Return the weight in ``{NUMBER}``."""
    weight = number_of(tokens[1]) if len(tokens) == 3 and tokens[2] == "}" else None
    if weight is None or weight != weight:
        raise DataError(f"a weight is one number in braces, such as {{0.5}}, not {shown(' '.join(tokens))}")
    return weight


def shown(text: str) -> str:
    """Quote the start of a text for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "...")


_PLAIN = re.compile(r"""[^\x00-\x20,{}'"%\\]+""")
_ESCAPABLE = re.compile(r"""[\x00-\x1f'"%\\]""")
_LEFT_RAW = {code: f"\\{code:03o}" for code in range(32)}


def quoted(text: str) -> str:
    """Return the token for a text."""
    if _PLAIN.fullmatch(text) and text != "?":
        return text
    if not _ESCAPABLE.search(text):
        return f"'{text}'"
    import arff

    # liac-arff leaves some control characters as they are, and then even the quotes out.
    token: str = arff.encode_string(text)
    return (f"'{token}'" if token == text else token).translate(_LEFT_RAW)
