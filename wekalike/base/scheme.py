"""What all schemes share, and options whose values are schemes."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar

from wekalike.base.capabilities import Capabilities
from wekalike.base.lookup import registry
from wekalike.base.lookup.pluggable import Pluggable
from wekalike.base.options import Option, OptionHandler
from wekalike.base.specs import SpecOption, declaration_at, set_value_at, value_at
from wekalike.base.tokens import joinOptions, splitOptions
from wekalike.data.header import Header
from wekalike.runtime.errors import OptionError, SchemeError

Role: TypeAlias = Literal["classifier", "filter", "evaluator", "search"]
S = TypeVar("S", bound="Scheme")

_TRAINED_BY = {"classifier": "buildClassifier", "filter": "setInputFormat", "evaluator": "buildEvaluator"}
MAX_NESTING = 20
_depth = ContextVar("depth", default=0)


class Scheme(OptionHandler, Pluggable):
    """A classifier, filter, evaluator or search: its options, capabilities and training header."""

    capabilities: ClassVar[Capabilities]
    # Weka gives these to every scheme, so specs copied from it carry them.
    idle_flags: ClassVar[dict[str, int]] = {
        "-batch-size": 1,
        "-num-decimal-places": 1,
        "-output-debug-info": 0,
        "-do-not-check-capabilities": 0,
    }

    # False if a wrapper or an ensemble must leave this scheme's ``seed`` as it is.
    follows_outer_seed: ClassVar[bool] = True

    # The attributes of the training data; None until trained.
    header: Header | None = None
    # Attributes that are not options, as they were before the first training.
    _untrained: dict[str, Any] | None = None

    @classmethod
    def globalInfo(cls) -> str:
        """Return the description: the class's own docstring, without its ``>>>`` examples."""
        paragraphs = inspect.cleandoc(cls.__doc__ or "").split("\n\n")
        return "\n\n".join(text for text in paragraphs if not text.lstrip().startswith(">>>"))

    @classmethod
    def forName(cls, name: str, options: str | Sequence[str] | None = None) -> Any:
        """Make the scheme of this short or full ``name``, with ``options`` as one string or as tokens."""
        tokens = splitOptions(options) if isinstance(options, str) else list(options or ())
        return from_spec([name, *tokens], cls.role)  # type: ignore[arg-type]

    def getCapabilities(self) -> Capabilities:
        """Return what data this scheme takes. Override this where that depends on the options."""
        return self.capabilities

    def spec(self) -> str:
        """Return the name and options as one string, as on the command line."""
        return joinOptions([registry.full_name(type(self)), *self.getOptions()])

    def makeCopy(self) -> Self:
        """Return an untrained copy with the same settings."""
        twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(self._plain_state() if self._untrained is None else self._untrained))
        vars(twin).update({name: _untrained_copy(value) for name, value in self.option_values().items()})
        return twin

    def parts(self) -> list[Scheme]:
        """Return the untrained schemes that this one holds in its options."""
        values = (value if isinstance(value, list) else [value] for value in self.option_values().values())
        return [item for items in values for item in items if isinstance(item, Scheme)]

    def family(self) -> list[Scheme]:
        """Return this scheme, its `parts`, their parts, and so on."""
        return [self, *(member for part in self.parts() for member in part.family())]

    def get_option(self, path: str) -> Any:
        """Return the option at a path, such as ``"seed"``, ``"classifier.ridge"`` or ``"filters.0.bins"``."""
        return value_at(*self._owner_of(path))

    def set_option(self, path: str, value: Any) -> None:
        """Set the option at ``path`` to ``value``. Paths are as for `get_option`."""
        set_value_at(*self._owner_of(path), value)

    def option_at(self, path: str) -> tuple[OptionHandler, Option[Any]]:
        """Return the owner and the declaration of the option at a path, as for `get_option`."""
        return declaration_at(*self._owner_of(path))

    def _owner_of(self, path: str) -> tuple[Scheme, str]:
        name, _, rest = path.partition(".")
        if name not in self.declared:
            raise self.unknown_option(name)
        if not rest or isinstance(self.declared[name], SpecOption):
            return self, path
        inner = getattr(self, name)
        if isinstance(inner, list):
            position, _, rest = rest.partition(".")
            inner = inner[int(position)] if position.isdecimal() and int(position) < len(inner) else None
        if not isinstance(inner, Scheme):
            raise OptionError(f"{self.title()} has no option {path!r}: there is no scheme at that place")
        return inner._owner_of(rest)

    def files_read(self) -> list[str]:
        """Return the files that training may read, apart from those that an option names.

        Commands refuse to overwrite them, and an experiment runs its folds again when they change.
        """
        return []

    def trained_header(self) -> Header:
        """Return the training header, or say that this scheme has not been trained."""
        if self.header is None:
            raise SchemeError(
                f"{self.title()} has not been trained: call {_TRAINED_BY.get(self.role, 'search')} first"
            )
        return self.header

    def _plain_state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self.declared}

    def _start_training(self) -> None:
        """Remember what the user's own constructor set up, so that `makeCopy` holds nothing learned."""
        if self._untrained is None:
            self._untrained = copy.deepcopy(state) if (state := self._plain_state()) else {}


def _untrained_copy(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Scheme):
        return value.makeCopy()
    return [_untrained_copy(item) for item in value] if isinstance(value, list) else copy.deepcopy(value)


def from_spec(spec: str | Sequence[str], role: Role | None = None) -> Any:
    """Make a scheme from its name and options, as one string or as tokens: ``"Logistic -R 1"``."""
    tokens = splitOptions(spec) if isinstance(spec, str) else list(spec)
    if not tokens:
        raise OptionError(f"expected the name of {registry.with_article(role or 'scheme')}, but got nothing")
    if _depth.get() >= MAX_NESTING:
        raise OptionError(f"schemes are nested more than {MAX_NESTING} deep")
    outer = _depth.set(_depth.get() + 1)
    try:
        scheme = registry.create(tokens[0], role)
        if tokens[1:]:
            scheme.setOptions(tokens[1:])
    finally:
        _depth.reset(outer)
    return scheme


class SchemeOption(Option[S]):
    """An option whose value is another scheme, given as an object or as its name and flags.

    ``default`` is such a string, and ``flag`` and ``help`` are as for `Option`. ``role`` is the kind of
    scheme, such as "classifier" or "filter". With ``takes_rest``, the flag gives only the name, and the
    scheme's options go after ``--``, as with Weka's ``-W``.
    """

    def __init__(self, default: str, flag: str, help: str, *, role: Role, takes_rest: bool = False):
        super().__init__(default, flag, help, kind=Scheme, metavar=role.upper())  # type: ignore[arg-type]
        self.role, self.takes_rest = role, takes_rest

    def initial(self) -> S:
        """Make the default scheme."""
        return self.convert(self.default)

    def convert(self, value: Any) -> S:
        """Take a scheme of the right role, or make one from its spec."""
        return _as_scheme(value, self.role)  # type: ignore[no-any-return]

    def allowed(self) -> str:
        """Describe the value."""
        return f"{registry.with_article(self.role)}, or its name and options as one string"

    def tokens(self, value: S) -> list[str]:
        """Write the scheme as Weka does."""
        if not self.takes_rest:
            return [str(self.flag), value.spec()]
        name, *options = splitOptions(value.spec())
        return [str(self.flag), joinOptions([name]), *(["--", *options] if options else [])]

    def read(self, handler: OptionHandler, texts: Sequence[str], after: Sequence[str]) -> S:
        """Make the scheme from the flag's value and the tokens after ``--``."""
        tokens = splitOptions(texts[0] if texts else str(self.default))
        return from_spec([*tokens, *after] if self.takes_rest else tokens, self.role)  # type: ignore[no-any-return]


class SchemeListOption(Option[list[S]]):
    """An option that holds several schemes. Its ``flag`` is given once for each.

    ``help`` describes it, and ``role`` is the kind of scheme, such as "classifier" or "filter".
    """

    repeatable = True

    def __init__(self, flag: str, help: str, *, role: Role):
        super().__init__([], flag, help, metavar=role.upper())
        self.role = role

    def initial(self) -> list[S]:
        """Start with none."""
        return []

    def convert(self, value: Any) -> list[S]:
        """Take schemes or their specs."""
        if isinstance(value, str):
            raise ValueError(value)
        return [_as_scheme(item, self.role) for item in value]

    def allowed(self) -> str:
        """Describe the value."""
        return f"a list of {self.role}s"

    def tokens(self, value: list[S]) -> list[str]:
        """Repeat the flag."""
        return [token for scheme in value for token in (str(self.flag), scheme.spec())]

    def read(self, handler: OptionHandler, texts: Sequence[str], after: Sequence[str]) -> list[S]:
        """Make one scheme for each use of the flag."""
        return self.checked(handler, texts)


def _as_scheme(value: Any, role: Role) -> Any:
    if isinstance(value, str):
        return from_spec(value, role)
    if not isinstance(value, Scheme) or value.role != role:
        raise ValueError(value)
    return value
