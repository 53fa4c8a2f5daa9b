"""Weka's expression language, as in ``ifelse(a3 is 'red', log(a1), a2^2)``. No text is ever run as code.

The parser climbs precedences, and writes the expression in postfix order: each step takes its operands from
a stack. So only nesting makes it recurse, and a sum of thousands of terms does not. Every step works on whole
columns. There are three types: numbers, truth values and texts.

As in Weka, a row's result is missing if computing it reads a missing value. The branch that ``ifelse`` does
not take is not read, and neither is the second operand of ``and`` or ``or`` if the first decides.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError, suggestion

MAX_LENGTH = 100_000
MAX_NESTING = 100
# Joining texts may not make one longer than this many characters.
MAX_TEXT_LENGTH = 1_000_000

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
      | (?P<word>[^\W\d]\w*)
      | (?P<sign><=|>=|\S)""",
    re.VERBOSE | re.DOTALL,
)
_NUMBERED_ATTRIBUTE = re.compile(r"(?:a|A|ATT)([0-9]{1,9})")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "'": "'", '"': '"', "\\": "\\"}
_SYNONYMS = {"&": "and", "|": "or", "!": "not"}

# The higher an operator's precedence, the tighter it binds.
_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER = range(8)
_PREFIX = {"not": _NOT, "+": _SIGN, "-": _SIGN}
_INFIX = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(["=", "<", "<=", ">", ">=", "is", "regexp"], _COMPARISON),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/", _PRODUCT),
    "^": _POWER,
}


class Step(NamedTuple):
    """A token that was found at the character ``position``, and what it does to the stack."""

    kind: Literal["constant", "attribute", "operation"]
    text: str
    position: int
    constant: Any = None
    operands: int = 0


class Expression:
    """A parsed expression. A ``text`` that is not one raises an `OptionError` that says where."""

    def __init__(self, text: str):
        self.text, self.steps = text, _ExpressionParser(text).parse()

    def columns(self, header: Header) -> list[int]:
        """Return the positions in ``header`` of the attributes that the expression names."""
        return sorted({self._column(step, header) for step in self.steps if step.kind == "attribute"})

    def evaluate(self, data: Instances) -> Floats:
        """Return the result for each row. It must be a number."""
        stack: list[_Values] = []
        with np.errstate(all="ignore"):  # As in Java, 1/0 is infinite and log(-1) is NaN.
            for step in self.steps:
                if step.kind == "constant":
                    stack.append(_Values(step.constant, False))
                elif step.kind == "attribute":
                    stack.append(self._read(step, data))
                else:
                    stack[-step.operands :] = [self._operate(step, stack[-step.operands :])]
        [result] = stack
        if result.type != "number":
            raise OptionError(
                f"the expression {_shown(self.text)} gives a {result.type}, but a number is needed. "
                "ifelse(CONDITION, 1, 0) makes one."
            )
        return np.where(result.is_missing, np.nan, np.broadcast_to(result.values, len(data)))

    def _column(self, step: Step, header: Header) -> int:
        if numbered := _NUMBERED_ATTRIBUTE.fullmatch(step.text):
            if 1 <= int(numbered[1]) <= len(header):
                return int(numbered[1]) - 1
        elif step.text == "CLASS" and header.class_index >= 0:
            return header.class_index
        if step.text not in header.positions:
            advice = f"{suggestion(step.text, header.names)} Give a name, or one of a1 to a{len(header)}"
            _fail(self.text, step.position, f"{step.text!r} is not an attribute.{advice}")
        return header.positions[step.text]

    def _read(self, step: Step, data: Instances) -> "_Values":
        column = self._column(step, data.header)
        attribute, cells = data.attribute(column), data.attributeToDoubleArray(column)
        if attribute.isNumeric():
            return _Values(cells, np.isnan(cells))
        if attribute.isRelationValued():
            _fail(self.text, step.position, f"{attribute.name()!r} is relational, and has no single value")
        texts = data.pools.get(column, attribute.labels)
        used, places = np.unique(codes_of(cells), return_inverse=True)
        distinct = np.array([texts[code] if code >= 0 else "" for code in used.tolist()], dtype=object)
        return _Values(distinct[places], np.isnan(cells))

    def _operate(self, step: Step, operands: Sequence["_Values"]) -> "_Values":
        types = tuple(operand.type for operand in operands)
        forms = _OPERATIONS[step.text]
        if types not in forms:
            wanted = " or ".join(f"({', '.join(form)})" for form in forms)
            hint = " A nominal attribute is a text: test it as in a1 is 'yes'" if "text" in types else ""
            _fail(self.text, step.position, f"{step.text!r} takes {wanted}, not ({', '.join(types)}).{hint}")
        try:
            return forms[types](*operands)
        except ValueError as error:
            _fail(self.text, step.position, str(error))


def _shown(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def _fail(text: str, position: int, fault: str) -> NoReturn:
    place = f"at character {position + 1}" if position < len(text) else "at its end"
    raise OptionError(f"in the expression {_shown(text)}, {place}: {fault}") from None


class _ExpressionToken(NamedTuple):
    kind: str  # a group of _TOKEN, or "end"
    text: str
    position: int


class _ExpressionParser:
    """Turns a text into `Step`s in postfix order."""

    def __init__(self, text: str):
        if len(text) > MAX_LENGTH:
            raise OptionError(f"the expression is longer than the limit of {MAX_LENGTH:,} characters")
        self.text = text
        self.steps: list[Step] = []
        self.tokens = []
        for found in _TOKEN.finditer(text):
            if found[0] in ("'", '"'):
                _fail(text, found.start(), "this quote is never closed")
            self.tokens.append(
                _ExpressionToken(str(found.lastgroup), _SYNONYMS.get(found[0], found[0]), found.start())
            )
        self.tokens.append(_ExpressionToken("end", "", len(text)))
        self.tokens.reverse()  # The next token is the last.

    def parse(self) -> list[Step]:
        self._expression(_OR, depth=0)
        self._expect("", "an operator")
        return self.steps

    def _expression(self, lowest: int, depth: int) -> None:
        """Read an operand, and each operator that follows while its precedence is at least ``lowest``."""
        if depth > MAX_NESTING:
            _fail(self.text, self.tokens[-1].position, f"it is nested more than {MAX_NESTING} deep")
        self._operand(depth)
        while (precedence := _INFIX.get(self.tokens[-1].text, -1)) >= lowest:
            operator = self.tokens.pop()
            # Only powers group from the right: 2^3^2 is 2^9.
            self._expression(precedence if precedence == _POWER else precedence + 1, depth + 1)
            self._emit(operator, 2)

    def _operand(self, depth: int) -> None:
        token = self.tokens.pop()
        if token.text in _PREFIX:
            self._expression(_PREFIX[token.text], depth + 1)
            self._emit(token, 1)
        elif token.text == "(":
            self._expression(_OR, depth + 1)
            self._expect(")", "an operator or ')'")
        elif token.kind in ("number", "text") or token.text in ("true", "false"):
            self.steps.append(Step("constant", token.text, token.position, _constant(token)))
        elif token.kind != "word" or token.text in _INFIX:
            self._refuse(token, "a number, an attribute or '('")
        elif self._accept("("):
            self._call(token, depth)
        else:
            self.steps.append(Step("attribute", token.text, token.position))

    def _call(self, function: _ExpressionToken, depth: int) -> None:
        if function.text not in _FUNCTIONS:
            known = f"The functions are {', '.join(sorted(_FUNCTIONS))}"
            _fail(self.text, function.position, f"there is no function {function.text!r}. {known}")
        count = 0
        while count == 0 or self._accept(","):
            self._expression(_OR, depth + 1)
            count += 1
        self._expect(")", "an operator, ',' or ')'")
        if count != (wanted := len(next(iter(_FUNCTIONS[function.text])))):
            fault = f"{function.text} takes {wanted} value{'s' * (wanted > 1)}, not {count}"
            _fail(self.text, function.position, fault)
        if function.text == "ismissing" and self.steps[-1].kind != "attribute":
            _fail(self.text, function.position, "ismissing takes one attribute, as in ismissing(a1)")
        self._emit(function, count)

    def _emit(self, token: _ExpressionToken, operands: int) -> None:
        self.steps.append(Step("operation", token.text, token.position, operands=operands))

    def _accept(self, text: str) -> bool:
        is_next = self.tokens[-1].text == text
        if is_next:
            self.tokens.pop()
        return is_next

    def _expect(self, text: str, wanted: str) -> None:
        if not self._accept(text):
            self._refuse(self.tokens[-1], wanted)

    def _refuse(self, token: _ExpressionToken, wanted: str) -> NoReturn:
        written = self.text[token.position : token.position + 1] if token.kind == "sign" else token.text
        _fail(
            self.text, token.position, f"expected {wanted}" + (f", not {_shown(written)}" if written else "")
        )


def _constant(token: _ExpressionToken) -> Any:
    """Return a literal's value as an array with no dimensions, which numpy repeats for each row."""
    if token.kind == "text":
        text = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), token.text[1:-1])
        return np.array(text, dtype=object)
    return np.array(float(token.text) if token.kind == "number" else token.text == "true")


class _Values(NamedTuple):
    """A value for each row, and whether computing it read a missing one. Either may be one for all rows."""

    values: Any
    is_missing: Any

    @property
    def type(self) -> str:
        return {"f": "number", "b": "truth value", "O": "text"}[self.values.dtype.kind]


def _strict(function: Callable[..., Any]) -> Callable[..., _Values]:
    """Make an operation that reads all of its operands."""

    def operate(first: _Values, *others: _Values) -> _Values:
        values, is_missing = function(first.values, *(other.values for other in others)), first.is_missing
        for other in others:
            is_missing = is_missing | other.is_missing
        return _Values(np.asarray(values), is_missing)

    return operate


def _if_else(condition: _Values, when_true: _Values, when_false: _Values) -> _Values:
    return _Values(
        np.where(condition.values, when_true.values, when_false.values),
        condition.is_missing | np.where(condition.values, when_true.is_missing, when_false.is_missing),
    )


def _is_missing(cells: _Values) -> _Values:
    return _Values(cells.is_missing, False)


def _joined(first: Any, second: Any) -> Any:
    if sum(max(map(len, texts.flat), default=0) for texts in (first, second)) > MAX_TEXT_LENGTH:
        raise ValueError(f"the joined text would be longer than {MAX_TEXT_LENGTH:,} characters")
    return np.asarray(first + second, dtype=object)


def _matches(texts: Any, pattern: Any) -> Any:
    """Tell which texts match a pattern in full. pyarrow's engine takes linear time on any pattern."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pattern.ndim:
        raise ValueError("regexp needs a pattern in quotes on its right")
    try:
        # The spare text makes pyarrow check the pattern even when there are no rows.
        found = pc.match_substring_regex(pa.array([*texts.flat, ""]), rf"\A(?:{pattern.item()})\z")
    except pa.ArrowInvalid as error:
        raise ValueError(f"{error}. Lookarounds and backreferences are not supported") from None
    return np.array(found.to_pylist()[:-1], dtype=bool).reshape(texts.shape)


_NUMBER, _TRUTH, _TEXT = ("number",), ("truth value",), ("text",)
_OF_ONE_NUMBER = ("abs", "ceil", "cos", "exp", "floor", "log", "rint", "sin", "sqrt", "tan")

# For each name, what it does to each list of types that it takes.
_Forms = dict[tuple[str, ...], Callable[..., _Values]]
_FUNCTIONS: dict[str, _Forms] = {
    **{name: {_NUMBER: _strict(getattr(np, name))} for name in _OF_ONE_NUMBER},
    "pow": {2 * _NUMBER: _strict(np.power)},
    "ifelse": {_TRUTH + 2 * branch: _if_else for branch in (_NUMBER, _TRUTH, _TEXT)},
    "ismissing": {_NUMBER: _is_missing, _TEXT: _is_missing},
}
_OPERATIONS: dict[str, _Forms] = {
    **_FUNCTIONS,
    "+": {_NUMBER: _strict(np.positive), 2 * _NUMBER: _strict(np.add), 2 * _TEXT: _strict(_joined)},
    "-": {_NUMBER: _strict(np.negative), 2 * _NUMBER: _strict(np.subtract)},
    "*": {2 * _NUMBER: _strict(np.multiply)},
    "/": {2 * _NUMBER: _strict(np.divide)},
    "^": _FUNCTIONS["pow"],
    "=": {2 * _NUMBER: _strict(np.equal)},
    "<": {2 * _NUMBER: _strict(np.less)},
    "<=": {2 * _NUMBER: _strict(np.less_equal)},
    ">": {2 * _NUMBER: _strict(np.greater)},
    ">=": {2 * _NUMBER: _strict(np.greater_equal)},
    "is": {2 * _TEXT: _strict(np.equal)},
    "regexp": {2 * _TEXT: _strict(_matches)},
    "not": {_TRUTH: _strict(np.logical_not)},
    "and": {2 * _TRUTH: lambda first, second: _if_else(first, second, first)},
    "or": {2 * _TRUTH: lambda first, second: _if_else(first, first, second)},
}
