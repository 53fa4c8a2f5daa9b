"""Short, distinct labels for the schemes in a table."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wekalike.runtime.errors import OptionError, suggestion


class SchemeKey(NamedTuple):
    """What a result row says about its scheme. ``name`` is the one that the user gave it, or empty."""

    scheme: str
    options: str
    version: str
    name: str

    def spec(self) -> str:
        """Return the scheme's full name and options."""
        return f"{self.scheme} {self.options}".rstrip()


_PACKAGE = re.compile(r"weka\.(?:[a-z]+\.)+")
_FOLDERS = re.compile(r"""(?<![^\s"])(?:[A-Z]:)?[/\\](?:(?!\s-)[^":])*[/\\](?=[^/\\":]+\.py:)""")
# A flag with its value, if it has one.
_SETTING = re.compile(r'(?:"(?:[^"\\]|\\.)*"|\S+)(?:\s+(?!-[-A-Za-z])(?:"(?:[^"\\]|\\.)*"|\S+))?')


def without_folders(texts: Sequence[str]) -> list[str]:
    """Drop the folders of plug-in files, which have no place in a paper, unless they tell texts apart."""
    short = [_FOLDERS.sub("", text) for text in texts]
    return short if len(set(short)) == len(set(texts)) else list(texts)


def labels_of(keys: Sequence[SchemeKey]) -> list[str]:
    """Label each scheme by its given name, or by its class and the options that set it apart."""
    classes = [re.split("[.:]", key.scheme)[-1] for key in keys]
    options = without_folders([key.options for key in keys])
    settings = [_SETTING.findall(_PACKAGE.sub("", text)) for text in options]
    shared: dict[str, set[str]] = {}
    for name, own in zip(classes, settings, strict=True):
        shared[name] = shared.get(name, set(own)) & set(own)
    labels = [
        key.name or " ".join([name, *(setting for setting in own if setting not in shared[name])])
        for key, name, own in zip(keys, classes, settings, strict=True)
    ]
    return numbered(labels)


def numbered(names: Sequence[str]) -> list[str]:
    """Add its position, from 1, to each name that occurs more than once."""
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} #{at}" for at, name in enumerate(names, 1)]


def choose_schemes(
    labels: Sequence[str], wanted: Sequence[int | str] | None, baseline: int | str
) -> tuple[list[int], int]:
    """Return the positions of the ``wanted`` schemes, or else of all, and the baseline's place among them."""
    chosen = (
        list(range(len(labels))) if wanted is None else [_find(each, labels, "to show") for each in wanted]
    )
    if not chosen:
        raise OptionError("choose at least one scheme to show")
    if repeated := [at for at, count in Counter(chosen).items() if count > 1]:
        raise OptionError(f"the scheme {labels[repeated[0]]!r} is chosen twice; keep one")
    return chosen, _find(baseline, [labels[at] for at in chosen], "to take as the baseline")


def _find(wanted: int | str, labels: Sequence[str], purpose: str) -> int:
    """Return the position of the scheme with this label, or with this number from 1 as in the table."""
    if wanted in labels:
        return labels.index(wanted)
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    if str(wanted) in numbers:
        return numbers.index(str(wanted))
    choices = ", ".join(f"{number} ({label})" for number, label in zip(numbers, labels, strict=True))
    raise OptionError(
        f"there is no scheme {wanted!r} {purpose}.{suggestion(str(wanted), labels)} "
        f"Give a number or a name: {choices}."
    )
