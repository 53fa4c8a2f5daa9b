"""Between pandas DataFrames and data sets.

So that a round trip keeps them, ``frame.attrs`` holds what pandas has no type for: "strings" names the text
columns that are free text rather than labels, "date_formats" gives date columns their patterns, and "roles"
names the columns that are no predictors.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import Any, get_args

import numpy as np
import pandas as pd

from wekalike.data.attribute import Attribute, Role
from wekalike.data.cells import codes_of, looked_up
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import ColumnData, Guess
from wekalike.data.conversion.drafts import Draft, assemble
from wekalike.data.conversion.matrices import checked_weights
from wekalike.data.header import Header
from wekalike.data.ranges import columns_of, looks_like_range
from wekalike.data.roles import assign_roles, last_in_use
from wekalike.data.screening.identifiers import may_be_id
from wekalike.data.storage import Sparse
from wekalike.data.table import AnyTable, Table
from wekalike.java.calendar import from_gregorian, to_gregorian
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime", "datetime64", "date")


def draft_frame(
    kind: type[AnyTable],
    frame: pd.DataFrame,
    target: Any = None,
    *,
    id: Any = (),
    ignore: Any = (),
    weights: Any = None,
    strings: Any = (),
    name: str = "data",
) -> Draft[AnyTable]:
    """Copy a DataFrame into a data set of this ``kind``. The rest is as for `Instances.from_pandas`."""
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"expected a pandas DataFrame, not {type(frame).__name__}")
    frame = _with_index_columns(frame, _listed(id))
    header = Header(Attribute(str(label)) for label in frame.columns)
    by_name = dict(zip(header.names, (series for _, series in frame.items()), strict=True))
    ids, ignored, texts = (_names(chosen, header) for chosen in (id, ignore, strings))
    if isinstance(weights, str):
        weights = by_name.pop(header.names[header.position(weights)])
        header = Header(map(Attribute, by_name))
    if not by_name:
        raise DataError("the DataFrame has no columns")
    set_aside = {*ids, *ignored}
    last = last_in_use(header, [at for at, label in enumerate(by_name) if label in set_aside])
    class_name = header.names[last if target is None else header.position(str(target))]
    sparse = {label: each for label, each in by_name.items() if _is_sparse(each) and label != class_name}

    def converted(label: str) -> ColumnData:
        column = _noted_column(label, by_name[label], frame.attrs, label in texts, label in set_aside)
        return columns.as_class(column) if label == class_name else column

    dense = [label for label in by_name if label not in sparse]
    draft = assemble(kind, name, list(map(converted, dense)), dense.index(class_name))
    data = _with_sparse(draft.data, sparse).select(by_name) if sparse else draft.data
    data = assign_roles(data, ids, [label for label in ignored if label in by_name], None)
    draft.data = data.derive(weights=checked_weights(weights, len(frame)))
    return draft


def _listed(chosen: Any) -> list[Any]:
    return [chosen] if isinstance(chosen, str) or not isinstance(chosen, Iterable) else list(chosen)


def _names(chosen: Any, header: Header) -> list[str]:
    """Return the names of the columns given by a label, a list of labels, or a range such as ``"1,3-5"``."""
    names = []
    for item in _listed(() if chosen is None else chosen):
        is_range = isinstance(item, str) and item not in header.positions and looks_like_range(item)
        positions = columns_of(item, header) if is_range else [header.position(str(item))]
        names += [header.names[at] for at in positions]
    return names


def _with_index_columns(frame: pd.DataFrame, ids: list[Any]) -> pd.DataFrame:
    """Turn the levels of the index that are named as ids into columns."""
    levels = [level for level in frame.index.names if level and level in ids and level not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _noted_column(
    name: str, series: pd.Series, notes: Mapping[Any, Any], is_string: bool, is_set_aside: bool
) -> ColumnData:
    """Convert a column, following the ``notes`` that `to_frame` left in ``frame.attrs``."""
    try:
        column = series_column(name, series, is_string or name in notes.get("strings", ()))
    except DataError:
        if not is_set_aside:
            raise
        column = series_column(name, series.map(str, na_action="ignore"), is_string=True)
    attribute = column.attribute
    if attribute.isDate() and (pattern := notes.get("date_formats", {}).get(name)):
        attribute = Attribute.date(name, pattern)
    role = notes.get("roles", {}).get(name)
    if role in get_args(Role) and not is_string:
        return column._replace(attribute=attribute.with_role(role), guess=column.guess & Guess.TYPE)
    return column._replace(attribute=attribute)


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
    header = header.with_guessed([*data.header.guessed, *parts])
    return data.derive(header, join_columns([data.store, Sparse(by_column.T.tocsr())]))


def series_column(name: str, series: pd.Series, is_string: bool = False) -> ColumnData:
    """Convert one column. With ``is_string``, text is kept as strings rather than labels."""
    if isinstance(series.dtype, pd.CategoricalDtype) and not is_string:
        attribute = Attribute(name, map(columns.label_of, series.cat.categories))
        cells = looked_up(range(attribute.numValues()), series.cat.codes.to_numpy())
        return ColumnData(attribute, cells, guess=Guess.NOTHING)
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy(), series.index)
    kind = pd.api.types.infer_dtype(series, skipna=True)
    if series.dtype.kind in "OU" and series.isna().all() and not is_string:
        return ColumnData(Attribute(name), np.full(len(series), np.nan))
    if kind == "boolean":
        return ColumnData(Attribute(name, columns.TRUTHS), _numbers(series))
    if kind in _NUMBERS and not is_string:
        numbers = _numbers(series)
        may_be_ids = kind in ("integer", "decimal") and columns.may_be_rounded(numbers)
        if not (may_be_ids and columns.are_codes(list(map(columns.label_of, series.dropna().unique())))):
            return ColumnData(Attribute(name), numbers)
    if kind in _DATES:
        if kind == "date":  # pandas 2 would convert these to nanoseconds, which span only 1677 to 2262.
            series = series.astype("datetime64[ms]")
        instants = pd.to_datetime(series, utc=True).dt.as_unit("ms").dt.tz_localize(None).to_numpy()
        milliseconds = np.where(np.isnat(instants), np.nan, instants.astype(np.int64))
        return columns.dates(name, from_gregorian(milliseconds))
    if kind.startswith("timedelta"):
        return ColumnData(Attribute(name), _numbers(pd.to_timedelta(series).dt.total_seconds()))
    return _text_column(name, series, is_string)


def _numbers(series: pd.Series) -> Floats:
    return series.to_numpy(np.float64, na_value=np.nan)


def _text_column(name: str, series: pd.Series, is_string: bool) -> ColumnData:
    known = series.notna().to_numpy()
    if known.any() and isinstance(series.iloc[known.argmax()], Table):
        bags = series[known].tolist()
        if not all(isinstance(bag, Table) and bag.header == bags[0].header for bag in bags):
            raise DataError(f"the bags in column {name!r} do not all have the same attributes")
        cells = np.where(known, known.cumsum() - 1, np.nan)
        return ColumnData(Attribute.relational(name, bags[0].header.attributes), cells, bags, Guess.NOTHING)
    try:
        if series.dtype.kind == "c":
            raise TypeError
        codes, distinct = series.factorize()
    except (TypeError, NotImplementedError):
        raise DataError(f"column {name!r} holds values that are not numbers, texts or dates") from None
    texts = list(map(columns.label_of, distinct.tolist()))
    if is_string:
        return columns.strings(name, texts, codes)
    fits = np.array([bool(columns.NUMERAL.fullmatch(text.strip())) for text in texts], dtype=bool)
    has_slips = columns.has_stray_words(np.bincount(codes[known], minlength=len(texts)), fits)
    is_id = may_be_id(name, len(texts), int(known.sum()))
    if has_slips and not is_id and not columns.are_codes(list(itertools.compress(texts, fits))):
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
        "roles": {header.names[at]: header.attribute(at).role for at in header.left_out()},
    }
    frame.attrs.update({key: note for key, note in notes.items() if note})
    return frame


def _values(attribute: Attribute, cells: Floats, pool: list[Any]) -> Any:
    if attribute.isNominal():
        return pd.Categorical.from_codes(codes_of(cells), pd.Index(attribute.labels))
    if attribute.isDate():
        return pd.DatetimeIndex(to_gregorian(np.rint(cells)).astype("datetime64[ms]"), tz="UTC")
    if attribute.isNumeric():
        return cells.copy()
    values = np.fromiter([*pool, None], dtype=object)[codes_of(cells)]
    return pd.Series(values, dtype=None if attribute.isString() else object)
