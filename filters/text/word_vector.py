"""Text as a sparse bag of words."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, inputs_in
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.data.cells import codes_of
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse, cell_rows, join_columns, make_csr
from wekalike.filters.text import tokenizers
from wekalike.filters.text.string_filter import StringFilter
from wekalike.filters.text.tokenizers import ComponentOption, Tokens
from wekalike.runtime.arrays import Csr, Floats, Ints

_TOKENIZERS = [tokenizers.WordTokenizer, tokenizers.AlphabeticTokenizer, tokenizers.NGramTokenizer]
_STOP_LISTS = [tokenizers.Null, tokenizers.WordsFromFile]


@record("vocabulary", version=1)
@dataclass(frozen=True)
class Vocabulary:
    """The words that get a column. The output's ``header`` has the ``others`` first, and then the words."""

    header: Header
    texts: Ints  # the input columns that are split into words
    others: Ints  # the input columns that pass through
    words: list[str]
    idf: Floats | None = None  # with -I, each word's inverse document frequency
    mean_length: float = 0.0  # with -N, the mean Euclidean length of the training rows

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each word in ``words``."""
        return dict(zip(self.words, itertools.count()))

    def check(self, header: Header) -> None:
        """Require positions in the input's ``header``, and an output column for each word."""
        require_shape(self.texts, [None], "texts")
        require_indices(self.texts, len(header), "texts")
        require(header.mask("string")[self.texts].all(), "a text column holds no strings")
        require_shape(self.others, [len(self.header) - len(self.words)], "others")
        require_indices(self.others, len(header), "others")
        if self.idf is not None:
            require_shape(self.idf, [len(self.words)], "idf")


class StringToWordVector(StringFilter):
    """Replaces string attributes with one sparse numeric attribute per word.

    The words are the commonest of each class in the first batch; ties at the limit stay. The other
    attributes come first, so the class is no longer last, but it stays the class. A word that is also
    another attribute's name gets a trailing underscore. Ids and ignored columns pass through, unless the
    range names them.
    """

    skipped_checks = (("weights", "as in Weka, the words are chosen by their counts, without weights"),)

    attributes = RangeOption("first-last", "-R", "The string attributes to turn into words.")
    invert = Option(False, "-V", "Take the string attributes outside the range instead.")
    prefix = Option("", "-P", "Text to put before each new attribute's name.", quiet=True)
    words_to_keep = Option(1000, "-W", "The number of words to keep per class.", minimum=1)
    prune_rate = Option(-1.0, "-prune-rate", "Only none (0 or less): all words are counted.", maximum=0)
    counts = Option(False, "-C", "Give each word's count instead of 1.")
    log_frequency = Option(False, "-T", "Turn each value f into log(1 + f).")
    idf = Option(False, "-I", "Multiply by log(training texts / training texts with the word).")
    normalize = Option(0, "-N", "1 or 2 scales each text to the mean training length.", minimum=0, maximum=2)
    lower_case = Option(False, "-L", "Put words in lower case.")
    stemmer = ComponentOption("-stemmer", "The stemmer.", "weka.core.stemmers", [tokenizers.NullStemmer])
    stopwords = ComponentOption(
        "-stopwords-handler", "Words to leave out.", "weka.core.stopwords", _STOP_LISTS
    )
    min_frequency = Option(1, "-M", "The fewest times that a word must occur in a class.", minimum=0)
    pool_classes = Option(False, "-O", "Apply -W and -M to all classes together.")
    tokenizer = ComponentOption("-tokenizer", "How to split a text.", "weka.core.tokenizers", _TOKENIZERS)

    learned: Vocabulary

    def apply_first(self, data: Instances) -> Instances:
        """Choose the words while converting, so that the texts are split once."""
        texts = inputs_in(self.attributes, data.header, self.invert, "string")
        others = np.delete(np.arange(len(data.header)), texts)
        tokens, groups = self._tokens(data, texts), self._groups(data)
        words_by_group = self._commonest_words(tokens, groups)
        words = list(dict.fromkeys(itertools.chain.from_iterable(words_by_group.values())))
        vocabulary = Vocabulary(self._header(data.header.select(others), words), texts, others, words)
        matrix = self._frequencies(tokens, vocabulary)
        idf = _idf(matrix, groups, words_by_group, vocabulary) if self.idf else None
        matrix = self._weighted(matrix, idf)
        mean_length = float(_lengths(matrix).mean()) if self.normalize and len(data) else 0.0
        self.learned = replace(vocabulary, idf=idf, mean_length=mean_length)
        return self._output(data, matrix)

    def apply(self, data: Instances) -> Instances:
        """Count the known words."""
        matrix = self._frequencies(self._tokens(data, self.learned.texts), self.learned)
        return self._output(data, self._weighted(matrix, self.learned.idf))

    def relation_suffix(self) -> str:
        """As Weka does, give the range as the string attributes that were found."""
        columns = self.learned.others if self.invert else self.learned.texts
        found = ",".join(str(column + 1) for column in columns)
        return super().relation_suffix().replace(f"-R{self.attributes}", f"-R{found}", 1)

    def _tokens(self, data: Instances, columns: Ints) -> Tokens:
        """Return the tokens of each row, from its texts in all these columns."""
        texts = [""] * (len(data) * len(columns))
        for at, column in enumerate(columns.tolist()):
            pool, codes = data.pools[column], codes_of(data.store.column(column))
            texts[at :: len(columns)] = [pool[code] if code >= 0 else "" for code in codes.tolist()]
        words, places, counts = StringToWordVector.tokenizer.make(self.tokenizer).tokenize(texts)
        if self.lower_case:
            numbers: dict[str, int] = {}
            merged = [numbers.setdefault(word.lower(), len(numbers)) for word in words]
            words, places = list(numbers), np.array(merged, dtype=np.int32)[places]
        return Tokens(words, places, counts.reshape(len(data), len(columns)).sum(axis=1))

    def _groups(self, data: Instances) -> Floats:
        """Return the group in which each row's words are counted, or NaN for none."""
        by_class = data.classIndex() >= 0 and data.classAttribute().isNominal() and not self.pool_classes
        return data.class_values() if by_class else np.zeros(len(data))

    def _commonest_words(self, tokens: Tokens, groups: Floats) -> dict[float, list[str]]:
        """Return each group's commonest words, in Java's order of strings."""
        usable = np.fromiter(map(bool, tokens.words), bool, len(tokens.words))
        if stopped := StringToWordVector.stopwords.make(self.stopwords).words():
            usable &= np.array([word.lower() not in stopped for word in tokens.words], dtype=bool)
        vocabularies = {}
        for group in np.unique(groups[~np.isnan(groups)]).tolist():
            places = tokens.places[np.repeat(groups == group, tokens.counts)]
            counts = np.bincount(places, minlength=len(usable)) * usable
            least = np.sort(counts)[-self.words_to_keep] if len(counts) >= self.words_to_keep else 0
            is_kept = counts >= max(least, self.min_frequency, 1)
            vocabularies[group] = _in_java_order(list(itertools.compress(tokens.words, is_kept.tolist())))
        return vocabularies

    def _header(self, others: Header, words: list[str]) -> Header:
        names = [self.prefix + word for word in words]
        taken = set(names)
        clashes = sorted(map(names.index, taken.intersection(others.names)))
        taken.update(others.names)
        for at in clashes:
            names[at] = claimed(names[at], taken)
        return Header.of_names(others.names + names, others.declared, others.class_index).with_guessed(
            others.guessed.intersection(others.names)
        )

    def _frequencies(self, tokens: Tokens, vocabulary: Vocabulary) -> Csr:
        """Return rows × words: the count of each known word with -C, and otherwise 1 where it occurs."""
        width = len(vocabulary.words)
        found = map(vocabulary.positions.get, tokens.words, itertools.repeat(-1))
        known = np.fromiter(found, np.int64, len(tokens.words))[tokens.places]
        # One sort of row-and-column keys is several times quicker than scipy's sort within each row.
        starts = np.arange(len(tokens.counts) + 1) * width
        keys = (np.repeat(starts[:-1], tokens.counts) + known)[known >= 0]
        keys, counts = np.unique(keys.astype(np.min_scalar_type(max(starts[-1], 2**16))), return_counts=True)
        values = counts.astype(float) if self.counts else np.ones(len(keys))
        return make_csr(values, keys % max(width, 1), keys.searchsorted(starts.astype(keys.dtype)), width)

    def _weighted(self, matrix: Csr, idf: Floats | None) -> Csr:
        if self.log_frequency:
            matrix.data = np.log1p(matrix.data)
        if idf is not None:
            matrix.data *= idf[matrix.indices]
            matrix.eliminate_zeros()
        return matrix

    def _output(self, data: Instances, matrix: Csr) -> Instances:
        if self.normalize:
            matrix.data *= self.learned.mean_length / _lengths(matrix)[cell_rows(matrix)]
        store = join_columns([data.store.take_columns(self.learned.others), Sparse(matrix)])
        return data.derive(self.learned.header, store)


def _idf(
    matrix: Csr, groups: Floats, words_by_group: dict[float, list[str]], vocabulary: Vocabulary
) -> Floats:
    """Return log(texts / texts with the word). As in Weka, only classes that kept a word count it."""
    totals = np.zeros(len(vocabulary.words))
    for group, words in words_by_group.items():
        kept = [vocabulary.positions[word] for word in words]
        totals[kept] += np.bincount(matrix[groups == group].indices, minlength=len(totals))[kept]
    return np.log(np.count_nonzero(~np.isnan(groups)) / totals)


def _in_java_order(words: list[str]) -> list[str]:
    """Sort by UTF-16 units. Python's own order is the same for ASCII, and much quicker."""
    is_ascii = all(map(str.isascii, words))
    return sorted(words, key=None if is_ascii else lambda word: word.encode("utf-16-be", "replace"))


def _lengths(matrix: Csr) -> Floats:
    return np.sqrt(np.bincount(cell_rows(matrix), matrix.data**2, matrix.shape[0]))
