"""Finding schemes by name.

This module knows no scheme of its own. Each package lists its schemes with `register` when it is imported,
and a scheme's module is imported only when the scheme is first used.
"""

import importlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wekalike.base.lookup.lacking import why_lacking
from wekalike.base.lookup.pluggable import Pluggable, defined
from wekalike.runtime.errors import OptionError, SchemeError, import_extra, suggestion


class Entry(NamedTuple):
    """A built-in or installed scheme, which has not been imported yet."""

    name: str
    role: str
    target: str  # module:Class
    weka_name: str | None = None
    package: str | None = None  # None for a built-in

    @property
    def python_name(self) -> str:
        """A built-in's name with that of its public package, such as wekalike.filters.Remove."""
        return ".".join([*self.target.split(".")[:2], self.name])

    def load(self) -> Any:
        """Import the class."""
        if self.package is None:
            return getattr(importlib.import_module(self.target.partition(":")[0]), self.name)
        from wekalike.base.lookup import plugins

        return _as_scheme(plugins.load(self.target), self.name, self.role)


BUILT_IN: list[Entry] = []
_BY_TARGET: dict[str, Entry] = {}
_ROLES: list[str] = []
_bridges: list[Callable[[type], type]] = []


def register(
    package: str, role: str, weka_package: str, schemes: Mapping[str, tuple[str, str | None]]
) -> dict[str, str]:
    """List a package's schemes, and return the module of each.

    ``schemes`` maps a class name to its module in ``package`` and its name, if any, in ``weka_package``.
    """
    if role not in _ROLES:
        _ROLES.append(role)
    for name, (module, weka_name) in schemes.items():
        entry = Entry(name, role, f"{package}.{module}:{name}", weka_name and f"{weka_package}.{weka_name}")
        BUILT_IN.append(entry)
        _BY_TARGET[entry.target] = entry
    return {name: f"{package}.{module}" for name, (module, _) in schemes.items()}


def register_bridge(bridge: Callable[[type], type]) -> None:
    """Name the function that turns a scikit-learn estimator's class into a scheme's class."""
    _bridges[:] = [bridge]


def plural(role: str) -> str:
    """Return the name of a role's group: "classifiers", "filters", "evaluators" or "searches"."""
    return f"{role}es" if role == "search" else f"{role}s"


def with_article(role: str) -> str:
    """Return a role as messages name it: "a filter", "an evaluator"."""
    return f"{'an' if role == 'evaluator' else 'a'} {role}"


def installed() -> list[Entry]:
    """Return what packages declare in the entry point groups, such as wekalike.classifiers."""
    from importlib.metadata import entry_points

    points = entry_points()
    return [
        Entry(point.name, role, point.value, package=point.dist.name if point.dist else "unknown")
        for role in _ROLES
        for point in points.select(group=f"wekalike.{plural(role)}")
    ]


def find(name: str, role: str | None = None) -> Any:
    """Return the class with this short name, Weka name or ending of one, module:Class or file.py:Class."""
    found = _find_built_in(name) or _find_plugin(name, role)
    if found is None:
        raise OptionError(_not_found(name, role))
    return _as_scheme(found, name, role)


def create(name: str, role: str | None = None) -> Any:
    """Return a new scheme with default options."""
    scheme = find(name, role)
    try:
        return scheme()
    except TypeError as error:
        raise SchemeError(
            f"{name} cannot be made without arguments ({error}). Declare its settings with Option."
        ) from error


def built_in_entry(scheme: type) -> Entry | None:
    """Return the entry of a built-in class, or None for any other."""
    return _BY_TARGET.get(f"{scheme.__module__}:{scheme.__qualname__}")


def full_name(scheme: type) -> str:
    """Return the name that `create` finds this class by, in any process: Weka's, where it has one."""
    if entry := built_in_entry(scheme):
        return entry.weka_name or entry.name
    from wekalike.base.lookup import plugins

    return str(vars(scheme).get("bridged_name") or plugins.address(scheme))


def stored_name(scheme: type) -> str:
    """Return the name of a class in model files. It holds no path, so the file can move."""
    if entry := built_in_entry(scheme):
        return entry.name
    from wekalike.base.lookup import plugins

    home, _, name = plugins.address(scheme).rpartition(":")
    return f"{os.path.basename(home).removesuffix('.py')}:{name}"


def find_stored(name: str, trusted: Sequence[type] = ()) -> type | None:
    """Return the class that a model file names, if it is built in, ``trusted``, defined or installed.

    The name only chooses among those: it is never imported.
    """
    module, colon, short = name.rpartition(":")
    if not colon:
        return next((entry.load() for entry in BUILT_IN if entry.name == name), None)

    def candidates() -> Iterator[type]:
        yield from (scheme for scheme in trusted if scheme.__qualname__ == short)
        yield from (scheme for scheme in defined() if stored_name(scheme) == name)
        for entry in installed():
            home, _, exported = entry.target.partition(":")
            if exported == short and home.partition(".")[0] == module.partition(".")[0]:
                yield entry.load()

    return next(candidates(), None)


def _find_built_in(name: str) -> Any:
    ending = "." + name.removeprefix(".")
    found = [entry for entry in BUILT_IN if name in (entry.name, entry.python_name)] or [
        entry for entry in BUILT_IN if f".{entry.weka_name or entry.name}".endswith(ending)
    ]
    if len(found) > 1:
        choices = " or ".join(f"{entry.weka_name} ({entry.name})" for entry in found)
        raise OptionError(f"{name!r} could be {choices}. Give one of those names.")
    return found[0].load() if found else None


def _find_plugin(name: str, role: str | None) -> Any:
    from wekalike.base.lookup import plugins

    if ":" in name or name.endswith(".py"):
        # A class made in a notebook or inside a function cannot be imported.
        made_here = (scheme for scheme in defined() if ".py:" not in name and full_name(scheme) == name)
        return next(made_here, None) or plugins.load(name)
    module, _, short = name.rpartition(".")
    package = module.partition(".")[0]
    if package == "sklearn":
        import_extra("sklearn", "sklearn")
    if package not in ("", "weka") and plugins.is_importable(package):
        return plugins.load(f"{module}:{short}")
    entries = [entry for entry in installed() if entry.name == name.removeprefix(".")]
    entries = [entry for entry in entries if entry.role == role] or entries
    if len({entry.target for entry in entries}) > 1:
        choices = " or ".join(f"{entry.target} (from {entry.package})" for entry in entries)
        raise OptionError(f"{name!r} could be {choices}. Give one of those names.")
    if entries:
        return entries[0].load()
    own = (scheme for scheme in defined() if scheme.__module__.partition(".")[0] != "wekalike")
    return next((scheme for scheme in own if scheme.__name__ == name), None)


def _as_scheme(found: Any, name: str, role: str | None) -> Any:
    if not (isinstance(found, type) and issubclass(found, Pluggable)):
        if not (isinstance(found, type) and hasattr(found, "fit") and hasattr(found, "get_params")):
            raise SchemeError(f"{name} is not a Classifier, a Filter or a scikit-learn classifier")
        found = _bridges[0](found)
    if role is not None and role != found.role:
        raise OptionError(f"{name} is {with_article(found.role)}, but {with_article(role)} is needed here")
    return found


# Where scikit-learn keeps the estimators that people name without their module.
_ESTIMATOR_MODULES = {
    "AdaBoostClassifier": "ensemble",
    "BaggingClassifier": "ensemble",
    "DecisionTreeClassifier": "tree",
    "DecisionTreeRegressor": "tree",
    "GradientBoostingRegressor": "ensemble",
    "GradientBoostingClassifier": "ensemble",
    "KNeighborsClassifier": "neighbors",
    "Lasso": "linear_model",
    "LogisticRegression": "linear_model",
    "MLPClassifier": "neural_network",
    "MultinomialNB": "naive_bayes",
    "RandomForestClassifier": "ensemble",
    "RandomForestRegressor": "ensemble",
    "Ridge": "linear_model",
    "SGDClassifier": "linear_model",
    "SVC": "svm",
    "SVR": "svm",
}


def _not_found(name: str, role: str | None) -> str:
    short = name.rpartition(".")[2]
    if message := why_lacking(name):
        return message
    known = {entry.name: entry.name for entry in [*BUILT_IN, *installed()] if role in (None, entry.role)}
    if short in _ESTIMATOR_MODULES:
        hint = f" Did you mean 'sklearn.{_ESTIMATOR_MODULES[short]}.{short}'?"
    else:
        # A name of Weka's that is spelt right but unknown here must not be taken for a like-sounding scheme.
        hint = suggestion(short, known, likeness=0.75)
    return (
        f"there is no {role or 'classifier or filter'} {name!r}.{hint} "
        '"wekalike list" shows them all; name your own as file.py:Class.'
    )
