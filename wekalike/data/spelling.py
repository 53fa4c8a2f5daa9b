"""Which texts are spellings of one label, such as ``Yes``, ``yes`` and ``YES.``.

Reading merges them within a file that declares no labels, and matching pairs them across files.
"""

import functools
import unicodedata
from collections.abc import Callable, Sequence

from wekalike.runtime.arrays import Ints

# In a column that has nothing but one of these pairs, the letters are short for words.
_INITIALS = ({"y", "n"}, {"m", "f"}, {"t", "f"})


def normalizer(labels: Sequence[str]) -> Callable[[str], str]:
    """Return a function that gives all spellings of one of these ``labels`` the same text.

    It ignores letter case, spacing, a final full stop and Unicode form. A label made of one letter is a code
    and keeps its case, as the genotypes ``AA``, ``Aa`` and ``aa`` must.

    >>> list(map(normalizer(["high"]), [" High.", "Aa"]))
    ['high', 'Aa']
    """
    has_initials = len(labels) < 20 and {_normal_form(label, True) for label in labels} in _INITIALS
    return functools.partial(_normal_form, fold_codes=has_initials)


def _normal_form(text: str, fold_codes: bool) -> str:
    word = " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").split())
    word = word.removesuffix(".") or word
    folded = word.casefold()
    is_code = not folded.strip(folded[:1])
    return word if is_code and not fold_codes else folded


def respellings(labels: Sequence[str], counts: Ints) -> dict[str, str]:
    """Map each label that has a commoner spelling to that one. ``counts`` holds each label's rows."""
    forms = list(map(normalizer(labels), labels))
    if len(set(forms)) == len(forms):
        return {}

    def preference(at: int) -> tuple[int, bool, bool, str]:
        """Put the commonest first. Ties go by the text alone, so that the rows' order does not matter."""
        label = labels[at]
        return -counts[at], label != label.strip().removesuffix("."), label[1:].isupper(), label

    usual: dict[str, str] = {}
    for at in sorted(range(len(labels)), key=preference):
        usual.setdefault(forms[at], labels[at])
    return {label: usual[form] for label, form in zip(labels, forms, strict=True) if usual[form] != label}
