"""Tables of predictions, with the ids of their rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from wekalike.base.classifier import Classifier
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation import predictions
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.predictions import Data
from wekalike.io import formats
from wekalike.runtime.files import FilePath
from wekalike.workflow.reasons import check_reasons, reason_table
from wekalike.workflow.source import DataInput, new_data, trained_model

if TYPE_CHECKING:
    import pandas as pd

# A whole number that a float holds exactly, and that is written again just as it was.
_PLAIN_INTEGER = r"0|-?[1-9][0-9]{0,14}"


def predict(
    model: Classifier | FilePath, data: DataInput, out: FilePath | None = None, *, reasons: int = 0
) -> pd.DataFrame:
    """Return the ids, the predicted class and each label's probability, for every row of ``data``.

    ``model`` is a trained classifier, or the path of a saved one. ``data`` is a path, a `Source`,
    `Instances` or a DataFrame, whose index the result keeps. It needs only the columns that the model uses.
    With ``out``, the table is also written there, in the format that the ending names. ``reasons``
    adds so many columns, which name the attributes that most moved each row's prediction.
    """
    import pandas as pd

    classifier = trained_model(model)
    if reasons:
        check_reasons(classifier, reasons)
    header = classifier.trained_header()
    rows = new_data(data, header, classifier.id_names)
    with explaining():
        fitted = predictions.fitted_to(rows, header)
        batch = predictions.predict(classifier, fitted, None)
        table = predictions.as_frame([batch], header.class_attribute).loc[:, "predicted":]
        if reasons:
            table = table.join(reason_table(classifier, fitted, batch.predicted, reasons))
    if isinstance(data, pd.DataFrame):
        ids = data.iloc[:, _id_columns(rows.header, classifier.id_names)]
        table = with_ids(table.set_axis(data.index), ids)
    else:
        table = with_ids(table, id_table(rows, classifier.id_names))
    if out is not None:
        write_table(table, out, "predicted")
    return table


def id_table(data: Data, id_names: Sequence[str]) -> pd.DataFrame:
    """Return the columns that identify rows: the training data's ``id_names``, and those marked as ids."""
    import pandas as pd

    columns = _id_columns(data.header, id_names)
    if not columns:
        return pd.DataFrame(index=range(len(data)))
    ids = data.select(columns).to_pandas() if isinstance(data, Instances) else data.fetch(columns)
    # On a cluster, an id that the files lack is there, with no values.
    return ids.dropna(axis="columns", how="all").apply(_as_integers)


def _id_columns(header: Header, id_names: Sequence[str]) -> list[int]:
    named = header.counterparts(Header(map(Attribute, id_names))) if id_names else []
    return sorted({*header.ids(), *named} - {-1})


def _as_integers(ids: pd.Series[Any]) -> pd.Series[Any]:
    """Return plain whole numbers as integers, so that they join with the user's own table."""
    texts = ids.dropna().astype(str)
    if ids.dtype.kind == "f":
        texts = texts.str.removesuffix(".0")
    if not texts.str.fullmatch(_PLAIN_INTEGER).all():
        return ids
    return texts.astype("int64") if len(texts) == len(ids) else texts.astype("Int64").reindex(ids.index)


def with_ids(table: pd.DataFrame, ids: pd.DataFrame) -> pd.DataFrame:
    """Put ids before the columns of a table with the same rows. An id named like one of those gets a _."""
    table = table.copy(deep=False)
    for position, (label, values) in enumerate(ids.items()):
        name = str(label)
        while name in table.columns:
            name += "_"
        table.insert(position, name, values.array)
    return table


def write_table(table: pd.DataFrame, path: FilePath, class_column: str) -> None:
    """Write a table of predictions in the format that the ending names."""
    texts = [
        str(name) for name, values in table.items() if values.dtype.kind == "O" and values.dtype != "category"
    ]
    formats.write(Instances.from_pandas(table, class_column, strings=texts, name="predictions"), path)
