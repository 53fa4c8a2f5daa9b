"""Formulas such as ``age + spline(bmi, 4) + smoke*ui``. No text is ever run as code.

A formula is a list of terms, and a term is a product of factors. From the loosest to the tightest, the
operators are ``+`` and ``-``, which add and remove terms; ``*``, where a*b is a + b + a:b; ``:``, the
product; and ``^``. The arithmetic inside a function's brackets is that of `Expression`.
"""

import functools
import itertools
import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, NoReturn, TypeAlias

from wekalike.data.header import Header, caseless
from wekalike.data.instances import Instances
from wekalike.filters.derived.expressions import MAX_LENGTH, MAX_NESTING, Expression
from wekalike.runtime.errors import OptionError, suggestion
from wekalike.runtime.text import shortened

MAX_TERMS = 5000
MAX_DEGREE = 20  # of a spline or a polynomial

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!\w))
      | (?P<quoted>'[^']*'|"[^"]*"|`[^`]*`)
      | (?P<word>\w[\w.]*)
      | (?P<sign>\*\*|\S)""",
    re.VERBOSE,
)
# How `Expression` writes each function of one number.
_ARITHMETIC = {
    "log": "log({})",
    "log2": "log({})/log(2)",
    "log10": "log({})/log(10)",
    "sqrt": "sqrt({})",
    "exp": "exp({})",
    "abs": "abs({})",
    "I": "{}",
}
_FUNCTIONS = [*_ARITHMETIC, "spline", "poly", "factor"]


@dataclass(frozen=True)
class Factor:
    """One ingredient of a term. Factors of one ``name`` are the same."""

    name: str
    kind: Literal["number", "labels", "spline", "poly"]
    columns: tuple[int, ...] = field(compare=False)  # the attributes that it reads
    argument: str = field(compare=False)  # the name of what a spline, a polynomial or labels are made from
    expression: str | None = field(default=None, compare=False)  # None to take the one attribute as it is
    degree: int = field(default=1, compare=False)


Term: TypeAlias = tuple[Factor, ...]


class Formula(NamedTuple):
    """The ``terms``, products last, and every attribute that the text names, even to remove it."""

    terms: list[Term]
    named: set[int]

    @property
    def factors(self) -> list[Factor]:
        """The distinct factors of the terms."""
        return list(dict.fromkeys(factor for term in self.terms for factor in term))

    @property
    def columns(self) -> list[int]:
        """The attributes that the terms read."""
        return sorted({column for factor in self.factors for column in factor.columns})


def term_name(term: Term) -> str:
    """Write a term as a formula would."""
    return ":".join(factor.name for factor in term)


def parse_formula(text: str, header: Header) -> Formula:
    """Read ``text`` as terms of the attributes in ``header``, or raise an `OptionError` that says where."""
    if len(text) > MAX_LENGTH:
        raise OptionError(f"the terms are longer than the limit of {MAX_LENGTH:,} characters")
    return _parsed(text, header, tuple(header.left_out()))


@functools.lru_cache(maxsize=4)
def _parsed(text: str, header: Header, left_out: tuple[int, ...]) -> Formula:
    """Parse once for all the steps and folds of a training. What a dot stands for depends on ``left_out``."""
    return _FormulaParser(text, header).parse()


class _FormulaToken(NamedTuple):
    kind: str  # a group of _TOKEN, or "end"
    text: str
    position: int

    @property
    def name(self) -> str:
        return self.text[1:-1] if self.kind == "quoted" else self.text


class _FormulaParser:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, text: str, header: Header):
        self.text, self.header = text, header
        self.named: set[int] = set()
        self.tokens = [
            _FormulaToken(str(found.lastgroup), "^" if found[0] == "**" else found[0], found.start())
            for found in _TOKEN.finditer(text)
        ]
        self.tokens.append(_FormulaToken("end", "", len(text)))
        self.tokens.reverse()  # The next token is the last.

    def parse(self) -> Formula:
        if len(self.tokens) > 2 and self.tokens[-2].text == "~":
            outcome = self.tokens.pop()
            if self._position(outcome) != self.header.class_index:
                self._fail(outcome, f"{outcome.name!r} is not the class. Choose that with -c, or target=")
        self._take("~")
        terms = self._sum(depth=0)
        self._expect("", "+, -, * or : (a name with spaces or signs needs quotes)")
        return Formula(sorted(terms, key=len), self.named)

    def _sum(self, depth: int) -> list[Term]:
        if depth > MAX_NESTING:
            self._fail(self.tokens[-1], f"brackets are nested more than {MAX_NESTING} deep")
        terms = {frozenset(term): term for term in self._crossing(depth)}
        while self.tokens[-1].text in ("+", "-"):
            sign = self.tokens.pop()
            if sign.text == "-" and self.tokens[-1].text == "1":
                self._fail(sign, "the intercept cannot be removed")
            for term in self._crossing(depth):
                if sign.text == "+":
                    terms.setdefault(frozenset(term), term)
                else:
                    terms.pop(frozenset(term), None)
            self._require_few(len(terms))
        return list(terms.values())

    def _crossing(self, depth: int) -> list[Term]:
        terms = self._product(depth)
        while self._take("*"):
            others = self._product(depth)
            terms = _distinct([*terms, *others, *self._products(terms, others)])
        return terms

    def _product(self, depth: int) -> list[Term]:
        terms = self._power(depth)
        while self._take(":"):
            terms = self._products(terms, self._power(depth))
        return terms

    def _products(self, left: list[Term], right: list[Term]) -> list[Term]:
        self._require_few(len(left) * len(right))
        return _distinct([tuple(dict.fromkeys(a + b)) for a, b in itertools.product(left, right)])

    def _power(self, depth: int) -> list[Term]:
        """Read ``x^2``, a power of a number, or ``(a + b + c)^2``, the terms and their products in pairs."""
        first = self.tokens[-1]
        terms = self._operand(depth)
        if not self._take("^"):
            return terms
        if first.text in ("(", ".") and len(terms) != 1:
            crossed = terms
            for _ in range(self._degree() - 1):
                crossed = _distinct([*crossed, *self._products(crossed, terms)])
            return crossed
        if [[factor.kind for factor in term] for term in terms] != [["number"]]:
            self._fail(first, "only a number has powers")
        base, sign, exponent = terms[0][0], "-" * self._take("-"), self.tokens.pop()
        if exponent.kind != "number":
            self._fail(exponent, "a number must follow ^")
        name, power = (
            f"{base.name}^{sign}{exponent.text}",
            f"({_expression_of(base)})^({sign}{exponent.text})",
        )
        return [(Factor(name, "number", base.columns, name, power),)]

    def _operand(self, depth: int) -> list[Term]:
        token = self.tokens.pop()
        if token.text == "(":
            terms = self._sum(depth + 1)
            self._expect(")", "')'")
            return terms
        if token.text == ".":
            inputs = self.header.inputs("numeric", "date", "nominal").tolist()
            return [(self._plain(column),) for column in inputs]
        if token.text == "1":  # the intercept, which every model has
            return []
        if token.kind == "word" and self._take("("):
            return [(self._call(token),)]
        if token.kind not in ("word", "quoted"):
            self._fail(token, "an attribute, a function, '.' or '(' is needed")
        return [(self._plain(self._input(token)),)]

    def _plain(self, column: int) -> Factor:
        name = self.header.names[column]
        return Factor(
            name, "number" if self.header.attribute(column).isNumeric() else "labels", (column,), name
        )

    def _call(self, function: _FormulaToken) -> Factor:
        """Read the arguments of ``function``, whose opening bracket has been taken."""
        if function.text not in _FUNCTIONS:
            self._refuse_unquoted_name(function)
            self._fail(function, f"there is no function {function.text!r}. Use {', '.join(_FUNCTIONS)}")
        if function.text == "factor":
            column = self._input(self.tokens.pop())
            self._expect(")", "')'")
            return Factor(self.header.names[column], "labels", (column,), self.header.names[column])
        inner = self._arithmetic()
        if function.text in _ARITHMETIC:
            self._expect(")", "')'")
            name = inner.name if function.text == "I" else f"{function.text}({inner.name})"
            expression = _ARITHMETIC[function.text].format(inner.expression)
            return Factor(name, "number", inner.columns, name, expression)
        self._expect(",", f"the number of columns, as in {function.text}({inner.name}, 3),")
        if self._take("df"):
            self._expect("=", "'='")
        degree = self._degree()
        self._expect(")", "')'")
        name = f"{function.text}({inner.name}, {degree})"
        kind: Literal["spline", "poly"] = "spline" if function.text == "spline" else "poly"
        return Factor(name, kind, inner.columns, inner.name, inner.expression, degree)

    def _arithmetic(self) -> Factor:
        """Read up to the comma or bracket that ends an argument. `Expression` gets attributes by number."""
        first, depth = self.tokens[-1], 0
        shown, numbered, columns = [], [], []
        while self.tokens[-1].kind != "end" and (depth or self.tokens[-1].text not in (",", ")")):
            token = self.tokens.pop()
            depth += (token.text == "(") - (token.text == ")")
            if token.kind in ("word", "quoted") and self.tokens[-1].text != "(":
                columns.append(self._input(token))
                if not self.header.attribute(columns[-1]).isNumeric():
                    self._fail(token, f"{token.name!r} has labels, but a number is needed")
                shown.append(self.header.names[columns[-1]])
                numbered.append(f"a{columns[-1] + 1}")
            else:
                if token.kind == "word" and token.text not in _FUNCTIONS:
                    self._refuse_unquoted_name(token)
                shown.append(token.text)
                numbered.append(token.text)
        name, expression = "".join(shown), " ".join(numbered)
        if not columns:
            self._fail(first, "an attribute is needed")
        try:
            Expression(expression).evaluate(Instances.empty("", self.header))
        except OptionError:
            self._fail(first, f"{shortened(name, 40)!r} is not arithmetic, such as (x + 1)/10")
        return Factor(name, "number", tuple(columns), name, expression)

    def _degree(self) -> int:
        token = self.tokens.pop()
        if token.text not in map(str, range(1, MAX_DEGREE + 1)):
            self._fail(token, f"a whole number from 1 to {MAX_DEGREE} is needed")
        return int(token.text)

    def _position(self, token: _FormulaToken) -> int:
        positions = self.header.positions
        found = positions.get(token.name, None)
        if found is None:
            found = caseless(positions.items()).get(token.name.casefold())
        if found is None:
            self._refuse_unquoted_name(token)
            advice = suggestion(token.name, self.header.names)
            self._fail(token, f"there is no attribute {token.name!r}.{advice}")
        return found

    def _refuse_unquoted_name(self, token: _FormulaToken) -> None:
        """Call this for an unknown word, which may be the start of a name such as ``Age (years)``."""
        names = [name for name in self.header.names if self.text.startswith(name, token.position)]
        if len(name := max(names, key=len, default="")) > len(token.text):
            self._fail(token, f"a name with spaces or signs needs quotes: write {name!r}")

    def _input(self, token: _FormulaToken) -> int:
        column = self._position(token)
        if column == self.header.class_index:
            self._fail(token, f"{token.name!r} is the class, so it cannot be a term")
        self.named.add(column)
        return column

    def _take(self, text: str) -> bool:
        is_next = self.tokens[-1].text == text
        if is_next:
            self.tokens.pop()
        return is_next

    def _expect(self, text: str, wanted: str) -> None:
        if not self._take(text):
            self._fail(self.tokens[-1], f"{wanted} is needed")

    def _require_few(self, count: int) -> None:
        if count > MAX_TERMS:
            self._fail(self.tokens[-1], f"there are more terms than the limit of {MAX_TERMS:,}")

    def _fail(self, token: _FormulaToken, fault: str) -> NoReturn:
        place = "at the end" if token.kind == "end" else f"at character {token.position + 1}"
        if token.text in ("'", '"', "`"):
            fault = "this quote is never closed"
        raise OptionError(f"in the terms {shortened(self.text, 80)!r}, {place}: {fault}") from None


def _expression_of(factor: Factor) -> str:
    return factor.expression or f"a{factor.columns[0] + 1}"


def _distinct(terms: list[Term]) -> list[Term]:
    """Keep the first of the terms that have the same factors, in whatever order."""
    firsts: dict[frozenset[Factor], Term] = {}
    for term in terms:
        firsts.setdefault(frozenset(term), term)
    return list(firsts.values())
