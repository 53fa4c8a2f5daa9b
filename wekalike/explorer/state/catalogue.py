"""The schemes that the page offers: built in, installed, or named by the command that started it."""

from collections.abc import Sequence

from wekalike.base.lookup import plugins, registry
from wekalike.base.scheme import Scheme


class Catalogue:
    """Lists the schemes. ``plug_ins`` holds names such as ``file.py:Class``, which are imported now."""

    def __init__(self, plug_ins: Sequence[str] = ()):
        self.plug_ins = tuple(plug_ins)
        # For each role, the label of each scheme, by the name that the registry finds it by.
        self._labels: dict[str, dict[str, str]] = {}
        self._importable: set[str] = set()
        for entry in sorted(registry.BUILT_IN):
            family = (entry.weka_name or entry.target).split(".")[2:-1][:2]
            group = " ".join(family if entry.weka_name else family[:1])
            self._add(entry.role, entry.name, f"{entry.name} ({group})" if group else entry.name)
        for entry in sorted(registry.installed()):
            self._add(entry.role, entry.target, f"{entry.name} (from {entry.package})")
            self._importable.add(entry.target)
        for kind in map(registry.find, plug_ins):
            name = registry.full_name(kind)
            self._add(kind.role, name, f"{kind.title()} (plug-in)")
            # The registry turns an estimator's dotted name into module:Class before it imports it.
            self._importable.update([name, plugins.address(kind), ":".join(name.rsplit(".", 1))])

    def _add(self, role: str, name: str, label: str) -> None:
        self._labels.setdefault(role, {})[name] = label

    @property
    def importable(self) -> frozenset[str]:
        """What `plugins.load` may be asked for."""
        return frozenset(self._importable)

    def labels(self, role: str) -> dict[str, str]:
        """Return the label of each scheme of a role, by the name that `from_spec` takes."""
        return self._labels.get(role, {})

    def name_of(self, scheme: Scheme) -> str | None:
        """Return the name under which a scheme is listed."""
        names, title = self.labels(scheme.role), scheme.title()
        candidates = [registry.full_name(type(scheme)), *(n for n in names if n.endswith(f":{title}")), title]
        if registry.built_in_entry(type(scheme)):
            candidates = [title]
        return next((name for name in candidates if name in names), None)
