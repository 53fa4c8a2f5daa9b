"""Options whose value is the name and flags of a helper that is no scheme, such as a kernel or a distance."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from wekalike.base.options import Option, OptionHandler
from wekalike.base.tokens import joinOptions, splitOptions
from wekalike.runtime.errors import OptionError


class Spec(OptionHandler):
    """The options of a helper. Weka's name for it is ``package``, a dot and the name of the class."""

    package: ClassVar[str]

    def spec(self) -> str:
        """Return the name and options as one string, as Weka writes them."""
        return joinOptions([f"{self.package}.{self.title()}", *self.getOptions()])


S = TypeVar("S", bound=Spec)


class SpecOption(Option[str], Generic[S]):
    """An option that holds the text of one of ``kinds`` of `Spec`. The first kind is the default.

    The name may be given with or without its package, and is stored as Weka writes it. A path such as
    ``"kernel.gamma"`` reaches the helper's own options.
    """

    def __init__(self, kinds: Sequence[type[S]], flag: str, help: str):
        self.kinds = {kind.title(): kind for kind in kinds}
        super().__init__(kinds[0]().spec(), flag, f"{help} It is {self.allowed()}.", metavar="SPEC")

    def parsed(self, text: str) -> S:
        """Return the helper that ``text`` describes, or raise an `OptionError`."""
        name, *options = splitOptions(text) or [""]
        short = name.rpartition(".")[2].casefold()
        helper = next((kind() for title, kind in self.kinds.items() if title.casefold() == short), None)
        if helper is None:
            raise OptionError(f"{self.name} ({self.flag}) must be {self.allowed()}, not {name!r}")
        helper.setOptions(options)
        return helper

    def convert(self, value: Any) -> str:
        """Check the text, and spell it out."""
        if not isinstance(value, str):
            raise ValueError(value)
        return self.parsed(value).spec()

    def allowed(self) -> str:
        """List the kinds."""
        *others, last = self.kinds
        return f"{', '.join(others)} or {last}, followed by its options in the same string"

    def inner_value(self, text: str, path: str) -> Any:
        """Return the option at ``path`` in the helper that ``text`` describes."""
        return value_at(self.parsed(text), path)

    def with_inner_value(self, text: str, path: str, value: Any) -> str:
        """Return ``text`` with another value for the option at ``path``."""
        helper = self.parsed(text)
        set_value_at(helper, path, value)
        return helper.spec()


def value_at(handler: OptionHandler, path: str) -> Any:
    """Return one of the options of ``handler`` or, for a path with dots, one inside a `SpecOption`."""
    name, rest, option = _first_step(handler, path)
    return option.inner_value(getattr(handler, name), rest) if rest else getattr(handler, name)


def set_value_at(handler: OptionHandler, path: str, value: Any) -> None:
    """Set the option that `value_at` reads."""
    name, rest, option = _first_step(handler, path)
    setattr(handler, name, option.with_inner_value(getattr(handler, name), rest, value) if rest else value)


def declaration_at(handler: OptionHandler, path: str) -> tuple[OptionHandler, Option[Any]]:
    """Return the owner and the declaration of the option that `value_at` reads."""
    name, rest, option = _first_step(handler, path)
    return declaration_at(option.parsed(getattr(handler, name)), rest) if rest else (handler, option)


def _first_step(handler: OptionHandler, path: str) -> tuple[str, str, Any]:
    name, _, rest = path.partition(".")
    if name not in handler.declared or (rest and not isinstance(handler.declared[name], SpecOption)):
        raise handler.unknown_option(path)
    return name, rest, handler.declared[name]
