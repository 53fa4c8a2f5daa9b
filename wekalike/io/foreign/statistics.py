"""Reading the files of SPSS, Stata and SAS.

pyreadstat gives the columns, with the declared missing codes already blank. Numbers and dates keep their
types, value labels make nominal attributes, and texts get the types that they would have in CSV.
"""

import io
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekalike.data.attribute import Attribute
from wekalike.data.conversion.columns import label_of
from wekalike.data.conversion.drafts import Draft
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.arrow import Array
from wekalike.io.arrow_tables import Metadata, check_table_size, is_text, table_draft
from wekalike.io.csv.values import POINT
from wekalike.io.foreign.isolation import read_apart
from wekalike.io.options import Request
from wekalike.io.text.sources import Place, all_bytes, check_expansion, path_of, stem_of
from wekalike.runtime import confinement
from wekalike.runtime.errors import DataError, WekalikeError, import_extra

# For each format: its name in messages, and pyreadstat's function.
_READERS = {
    "spss": ("SPSS", "read_sav"),
    "spss-portable": ("SPSS portable", "read_por"),
    "stata": ("Stata", "read_dta"),
    "sas": ("SAS", "read_sas7bdat"),
    "sas-transport": ("SAS transport", "read_xport"),
}
_PARTLY_LABELLED = (
    "only some values have labels, so the numbers were kept. -as-nominal uses the labels, and -missing names "
    "numbers that mean no answer."
)


def read_statistics_file(source: Place, request: Request, format: str) -> Draft[Instances]:
    """Read a whole file in one of the packages' formats."""
    import_extra("pyreadstat", "formats")  # Here, so that the reading process need not import it each time.
    content, catalog = all_bytes(source), _catalog_beside(source) if format.startswith("sas") else None
    values, value_labels = read_apart(partial(_load, content, catalog, format, request.options.encoding))
    header = Header(map(Attribute, values))
    wanted = request.wanted_types(header)
    missing = [text.strip() for text in (request.options.missing or "").split(",")]
    arrays, labelled, notes = {}, set(), {}
    for at, name in enumerate(header.names):
        array = _without(values.pop(name), missing)
        labels = value_labels.get(name, {})
        codes = sorted(array.unique().drop_null().to_pylist()) if labels else []
        if any(code in labels for code in codes):
            if _takes_labels(codes, labels, wanted.get(at), is_text(array.type)):
                array = _labelled(array, codes, labels, missing)
                labelled.add(name)
            elif at not in wanted:
                notes[name] = _PARTLY_LABELLED
        arrays[name] = array
    table = _without_empty_rows(pa.table(arrays))
    texts = frozenset(field.name for field in table.schema if is_text(field.type))
    draft = table_draft(table, Metadata(None, {}, set(), [], labelled, texts), request, stem_of(source))
    draft.notes.update(notes)
    return draft


def _load(
    content: bytes, catalog: str | None, format: str, encoding: str | None
) -> tuple[dict[str, Array], dict[str, Mapping[Any, str]]]:
    """Return the values of each column, and the value labels of those that have any."""
    pyreadstat = import_extra("pyreadstat", "formats")
    title, function = _READERS[format]
    settings = {"output_format": "dict"}
    if encoding and format != "spss-portable":  # That format carries its own table of characters.
        settings["encoding"] = encoding
    read = getattr(pyreadstat, function)
    try:
        _, facts = read(io.BytesIO(content), metadataonly=True, **settings)
        rows = facts.number_rows or 0  # The portable and transport formats do not say, and do not compress.
        check_table_size(rows, facts.number_columns)
        check_expansion(len(content), 8 * rows * facts.number_columns, "Save it without compression first.")
        values, facts = read(io.BytesIO(content), **settings)
        label_sets = facts.value_labels
        if catalog:
            label_sets = pyreadstat.read_sas7bcat(catalog, **settings)[1].value_labels
        arrays = {name: pa.array(column, from_pandas=True) for name, column in values.items()}
    except WekalikeError:
        raise
    except Exception as error:  # On a damaged file, pyreadstat also raises IndexError and the like.
        is_encoding = isinstance(error, UnicodeError) or "encoding" in str(error)
        advice = ". Pass -encoding, such as cp1252" if is_encoding else ""
        raise DataError(f"this cannot be read as a file of {title}: {error}{advice}") from None
    return arrays, {name: label_sets.get(key, {}) for name, key in facts.variable_to_label.items()}


def _catalog_beside(source: Place) -> str | None:
    """Return the file in which SAS keeps the value labels: NAME.sas7bcat, or else formats.sas7bcat."""
    if (path := path_of(source)) is None:
        return None
    for stem in (stem_of(source), "formats"):
        catalog = os.path.join(os.path.dirname(path), f"{stem}.sas7bcat")
        if os.path.isfile(catalog):
            confinement.check_option(catalog, is_file=True)
            return catalog
    return None


def _without(array: Array, missing: Sequence[str]) -> Array:
    """Blank the empty texts, and the values that the user calls ``missing``."""
    if is_text(array.type):
        is_missing = pc.is_in(pc.utf8_trim_whitespace(array), pa.array(["", *missing]))
    elif pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        array = array.cast(pa.float64())
        is_missing = pc.is_in(array, pa.array(map(POINT.value, missing), pa.float64()))
    else:
        return array
    return pc.if_else(is_missing, None, array)


def _takes_labels(
    codes: Sequence[Any], labels: Mapping[Any, str], wanted: Attribute | None, are_texts: bool
) -> bool:
    """Tell whether a column's ``codes`` are to be replaced by their ``labels``."""
    if wanted is None:  # A quantity may have labels for a few values, such as the ends of a scale.
        return are_texts or all(code in labels for code in codes)
    if wanted.labels and not set(wanted.labels).intersection(labels.values()):
        return not set(wanted.labels).intersection(map(label_of, codes))  # Training may have had the codes.
    return wanted.isNominal() or wanted.isString()


def _labelled(array: Array, codes: Sequence[Any], labels: Mapping[Any, str], missing: Sequence[str]) -> Array:
    """Replace codes by their labels, in the codes' order. A label that codes share gets each one's code."""
    uses = Counter(labels.values())
    uses.update(label_of(code) for code in codes if code not in labels)
    texts = {}
    for code in codes:
        label = labels.get(code)
        if not label:
            texts[code] = label_of(code)
        elif label not in missing:
            texts[code] = label if uses[label] == 1 else f"{label} ({label_of(code)})"
    positions = pc.index_in(array, pa.array(list(texts), array.type))
    return pa.DictionaryArray.from_arrays(positions, pa.array(list(texts.values()), pa.string()))


def _without_empty_rows(table: Array) -> Array:
    is_empty = np.ones(table.num_rows, bool)
    for column in table.columns:
        is_empty &= column.is_null().to_numpy()
    return table.filter(~is_empty) if is_empty.any() else table
