"""The tokenizers and stop-word lists of StringToWordVector, under Weka's names."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wekalike.base.options import Option, OptionHandler
from wekalike.base.tokens import joinOptions, splitOptions
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import DataError, OptionError

_BLOCK_TEXTS = 2000


class Tokens(NamedTuple):
    """The words of some texts, in order."""

    words: list[str]  # each distinct word once; "" stands for no word
    places: Ints  # each token's position in ``words``
    counts: Ints  # the number of tokens in each text


class Tokenizer(OptionHandler):
    """Splits texts into words."""

    def words(self, text: str) -> list[str]:
        """Return the words of one text."""
        raise NotImplementedError

    def split(self, texts: Sequence[str]) -> tuple[list[str], list[int]]:
        """Return the tokens of all texts in one list, and how many each has."""
        lists = [self.words(text) for text in texts]
        return list(itertools.chain.from_iterable(lists)), [len(words) for words in lists]

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """Number the words, a block of texts at a time."""
        numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        places, counts = [np.empty(0, dtype=np.int32)], []
        for start in range(0, len(texts), _BLOCK_TEXTS):
            tokens, sizes = self.split(texts[start : start + _BLOCK_TEXTS])
            places.append(np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens)))
            counts += sizes
        return Tokens(list(numbers), np.concatenate(places), np.array(counts, dtype=np.intp))


class WordTokenizer(Tokenizer):
    """Splits at any of some characters."""

    delimiters = Option(" \r\n\t.,;:'\"()?!", "-delimiters", "The characters between words.")

    def split(self, texts: Sequence[str]) -> tuple[list[str], list[int]]:
        """Split all texts as one string, in which every delimiter has been made the same."""
        if not self.delimiters:
            return list(texts), [1] * len(texts)
        gap = self.delimiters[0]
        joined = gap.join(texts)
        for delimiter in self.delimiters[1:]:
            joined = joined.replace(delimiter, gap)
        ends = list(itertools.accumulate(len(text) + 1 for text in texts))
        # A gap follows every token but the very last, so a text has as many tokens as gaps.
        sizes = [joined.count(gap, start, end) for start, end in itertools.pairwise([0, *ends])]
        sizes[-1] += 1
        return joined.split(gap), sizes


class AlphabeticTokenizer(Tokenizer):
    """Takes runs of the letters a to z, in either case."""

    def words(self, text: str) -> list[str]:
        """Find the runs."""
        return re.findall("[A-Za-z]+", text)


class NGramTokenizer(Tokenizer):
    """Takes runs of neighbouring words, joined by a blank."""

    longest = Option(3, "-max", "The most words in a run.", minimum=1, maximum=100)
    shortest = Option(1, "-min", "The fewest words in a run.", minimum=1, maximum=100)
    delimiters = Option(WordTokenizer.delimiters.default, "-delimiters", WordTokenizer.delimiters.help)

    def words(self, text: str) -> list[str]:
        """List the runs of each length."""
        single = re.findall(f"[^{re.escape(self.delimiters)}]+", text) if self.delimiters else [text]
        runs: list[str] = []
        for size in range(self.shortest, self.longest + 1):
            runs += map(" ".join, zip(*(single[start:] for start in range(size)), strict=False))
        return runs


class Null(OptionHandler):
    """No stop words."""

    def words(self) -> set[str]:
        """Return none."""
        return set()


class WordsFromFile(OptionHandler):
    """Stop words from a UTF-8 file, one a line, in either case. A line that starts with # is a comment."""

    path = Option("", "-stopwords", "The file.", metavar="FILE")

    def words(self) -> set[str]:
        """Return the stop words, in lower case."""
        try:
            with open(self.path, encoding="utf-8-sig") as stream:
                return {line.strip().lower() for line in stream if not line.lstrip().startswith("#")}
        except (OSError, UnicodeError) as error:
            raise DataError(f"cannot read the stop words (-stopwords): {error}", self.path) from error


class NullStemmer(OptionHandler):
    """No stemming."""


class ComponentOption(Option[str]):
    """An option whose value is the name and options of one of a few classes from a package of Weka's."""

    def __init__(self, flag: str, help: str, package: str, parts: Sequence[type[OptionHandler]]):
        self.package, self.parts = package, {part.__name__: part for part in parts}
        super().__init__("", flag, f"{help} One of: {', '.join(self.parts)}.", metavar="SPEC")
        self.default = self.convert(parts[0].__name__)

    def make(self, spec: str) -> Any:
        """Return the object that a value describes."""
        name, *options = splitOptions(spec) or [""]
        if name.rpartition(".")[2] not in self.parts:
            raise OptionError(f"{self.flag} does not take {name!r} here. It takes {self.allowed()}.")
        part = self.parts[name.rpartition(".")[2]]()
        part.setOptions(options)
        return part

    def convert(self, value: Any) -> str:
        """Store the value as Weka writes it."""
        if not isinstance(value, str):
            raise ValueError(value)
        part = self.make(value)
        return joinOptions([f"{self.package}.{part.title()}", *part.getOptions()])

    def allowed(self) -> str:
        """Name the classes, with their flags."""
        return " or ".join(
            " ".join([name, *(f"[{option.flag} {option.metavar}]" for option in part.listOptions())])
            for name, part in self.parts.items()
        )
