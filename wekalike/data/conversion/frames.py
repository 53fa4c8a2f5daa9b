"""Between pandas DataFrames and data sets.

So that a round trip keeps them, ``frame.attrs["strings"]`` names the text columns that are free text rather
than labels, and ``frame.attrs["date_formats"]`` gives date columns their patterns.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from wekalike.data.attribute import Attribute
from wekalike.data.cells import codes_of
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import Filled
from wekalike.data.conversion.matrices import checked_weights
from wekalike.data.header import Header
from wekalike.data.storage import Sparse
from wekalike.data.table import AnyTable, Table
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime", "datetime64", "date")


def from_frame(
    kind: type[AnyTable], frame: pd.DataFrame, target: Any, weights: Any, strings: Iterable[str], name: str
) -> AnyTable:
    """Copy a DataFrame, without its index. ``weights`` holds one per row, or names the column that does."""
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"expected a pandas DataFrame, not {type(frame).__name__}")
    names = Header(Attribute(str(label)) for label in frame.columns)
    parts = {str(label): series for label, series in frame.items()}
    texts = {*frame.attrs.get("strings", ()), *(names.names[names.position(str(each))] for each in strings)}
    notes = {**frame.attrs, "strings": texts}
    if isinstance(weights, str):
        weights = parts.pop(names.names[names.position(weights)]).to_numpy(np.float64, na_value=np.nan)
        names = Header(map(Attribute, parts))
    if not parts:
        raise DataError("the DataFrame has no columns")
    class_index = len(parts) - 1 if target is None else names.position(str(target))
    weights = checked_weights(weights, len(frame))
    is_sparse = [_is_sparse(series) and at != class_index for at, series in enumerate(parts.values())]
    dense = {at: label for at, label in enumerate(parts) if not is_sparse[at]}
    filled = {at: _column(label, parts[label], notes) for at, label in dense.items()}
    filled[class_index] = columns.as_class(filled[class_index])
    data = columns.assemble(kind, name, list(filled.values()), list(filled).index(class_index), weights)
    if not any(is_sparse):
        return data
    return _with_sparse(
        data, {label: part for label, part in parts.items() if label not in data.header.positions}
    ).select(parts)


def _is_sparse(series: pd.Series) -> bool:
    kind: Any = series.dtype
    return isinstance(kind, pd.SparseDtype) and kind.subtype.kind in "iufb" and kind.fill_value == 0


def _with_sparse(data: AnyTable, parts: dict[str, pd.Series]) -> AnyTable:
    """Append sparse numeric columns."""
    from wekalike.data.storage import join_columns, make_csr

    arrays: list[Any] = [series.array for series in parts.values()]
    values = np.concatenate([array.sp_values for array in arrays]).astype(np.float64)
    rows = np.concatenate([array.sp_index.to_int_index().indices for array in arrays])
    by_column = make_csr(values, rows, np.cumsum([0, *(array.npoints for array in arrays)]), len(data))
    header = Header([*data.header.attributes, *map(Attribute, parts)], data.classIndex())
    return data.derive(header, join_columns([data.store, Sparse(by_column.T.tocsr())]))


def _column(name: str, series: pd.Series, notes: dict[Any, Any]) -> Filled:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return Filled(Attribute(name, map(_label, series.cat.categories)), np.where(codes < 0, np.nan, codes))
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy(), series.index)
    kind = pd.api.types.infer_dtype(series, skipna=True)
    is_free_text = name in notes.get("strings", ())
    if series.dtype.kind == "O" and series.isna().all() and not is_free_text:
        return Filled(Attribute(name), np.full(len(series), np.nan))
    if kind == "boolean":
        return Filled(Attribute(name, columns.TRUTHS), _numbers(series))
    if kind in _NUMBERS and not is_free_text:
        return Filled(Attribute(name), _numbers(series))
    if kind in _DATES:
        instants = pd.to_datetime(series, utc=True).dt.as_unit("ms").dt.tz_localize(None).to_numpy()
        column = columns.dates(name, np.where(np.isnat(instants), np.nan, instants.astype(np.int64)))
        pattern = notes.get("date_formats", {}).get(name)
        return Filled(Attribute.date(name, pattern), column.cells) if pattern else column
    if kind.startswith("timedelta"):
        return Filled(Attribute(name), _numbers(pd.to_timedelta(series).dt.total_seconds()))
    return _text_column(name, series, is_free_text)


def _numbers(series: pd.Series) -> Floats:
    return series.to_numpy(np.float64, na_value=np.nan)


def _label(value: Any) -> str:
    """Write a whole number alike whether or not a missing value has made its column float."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _text_column(name: str, series: pd.Series, is_free_text: bool) -> Filled:
    known = series.notna().to_numpy()
    if known.any() and isinstance(series.iloc[known.argmax()], Table):
        bags = series[known].tolist()
        if not all(isinstance(bag, Table) and bag.header == bags[0].header for bag in bags):
            raise DataError(f"the bags in column {name!r} do not all have the same attributes")
        cells = np.where(known, known.cumsum() - 1, np.nan)
        return Filled(Attribute.relational(name, bags[0].header.attributes), cells, bags)
    try:
        if series.dtype.kind == "c":
            raise TypeError
        codes, distinct = series.factorize()
    except (TypeError, NotImplementedError):
        raise DataError(f"column {name!r} holds values that are not numbers, texts or dates") from None
    texts = list(map(_label, distinct.tolist()))
    if is_free_text:
        return columns.strings(name, texts, codes)
    fits = np.array([bool(columns.NUMERAL.fullmatch(text.strip())) for text in texts], dtype=bool)
    if columns.is_stray(np.bincount(codes[known], minlength=len(texts)), fits):
        word = fits.argmin()
        raise DataError(
            f"column {name!r} holds numbers, but row {series.index[(codes == word).argmax()]} has "
            f"{texts[word]!r:.80}. Convert it with pandas.to_numeric, or with astype('category') "
            "if it holds labels"
        )
    return columns.labels(name, texts, codes)


def to_frame(data: Table) -> pd.DataFrame:
    """Return floats, Categoricals, strings, UTC datetimes and bags. Sparse numbers stay sparse."""
    header, store = data.header, data.store
    sparse = np.zeros(len(header), dtype=bool)
    arrays: dict[int, Any] = {}
    if isinstance(store, Sparse):
        sparse = header.mask("numeric") & (store.background == 0)
        kept = np.flatnonzero(sparse)
        by_column = store.stored[:, kept].tocsc()
        from_matrix: Any = pd.arrays.SparseArray.from_spmatrix  # type: ignore[attr-defined]
        arrays = {column: from_matrix(by_column[:, at : at + 1]) for at, column in enumerate(kept.tolist())}
    others = np.flatnonzero(~sparse).tolist()
    for column, cells in zip(others, store.columns(others), strict=True):
        arrays[column] = _values(header.attributes[column], cells, data.pools.get(column, []))
    frame = pd.DataFrame({name: arrays[column] for column, name in enumerate(header.names)}, copy=False)
    notes = {
        "strings": [each.name() for each in header.attributes if each.isString()],
        "date_formats": {each.name(): each.getDateFormat() for each in header.attributes if each.isDate()},
    }
    frame.attrs.update({key: note for key, note in notes.items() if note})
    return frame


def _values(attribute: Attribute, cells: Floats, pool: list[Any]) -> Any:
    if attribute.isNominal():
        return pd.Categorical.from_codes(codes_of(cells), pd.Index(attribute.labels))
    if attribute.isDate():
        return pd.DatetimeIndex(np.rint(cells).astype("datetime64[ms]"), tz="UTC")
    if attribute.isNumeric():
        return cells.copy()
    values = np.fromiter([*pool, None], dtype=object)[codes_of(cells)]
    return pd.Series(values, dtype=None if attribute.isString() else object)
