"""What the tests of reading and writing share."""

import io
import math

import pytest
from hypothesis import strategies as st
from scipy import sparse

import wekalike
from wekalike import Attribute, DataError, Instances
from wekalike.data.storage import Sparse


def values(data):
    """Return the rows as plain values: numbers, texts, None, and (rows, weights) for a bag."""

    def value(column, cell):
        attribute = data.header.attributes[column]
        if math.isnan(cell):
            return None
        if attribute.isRelationValued():
            bag = data.pools[column][int(cell)]
            return values(bag), bag.weights.tolist()
        return cell if attribute.isNumeric() else (attribute.labels or data.pools[column])[int(cell)]

    return [[value(column, cell) for column, cell in enumerate(row)] for row in data.to_numpy().tolist()]


def contents(data):
    return data.header.attributes, values(data), data.weights.tolist()


def parse(text, **options):
    return wekalike.read(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def written(data, **options):
    stream = io.BytesIO()
    wekalike.write(data, stream, **options)
    return stream.getvalue()


def fault(text, **options):
    with pytest.raises(DataError) as caught:
        parse(text, **options)
    return caught.value


def outcome(text, **options):
    """Return what a text reads as, or the line and message of its fault."""
    try:
        data = parse(text, **options)
    except DataError as error:
        return error.line, error.message
    return contents(data), data.is_sparse


def sparsely(data):
    return data.derive(store=Sparse(sparse.csr_array(data.to_numpy())))


AWKWARD = [
    "",
    "?",
    "NA",
    " ",
    "a ",
    "+",
    "-",
    "-1",
    "01",
    "1.0",
    "1,5",
    "=1+1",
    "'",
    "'+",
    "'a '",
    "2020-01-02",
]
texts = st.one_of(
    st.sampled_from(AWKWARD),
    st.text("ab1 ,;'\"%{}\\?\t\n\r\0\x1e\x85é\u2028\ufeff=", max_size=5),
    st.text(max_size=4),
)
numbers = st.one_of(
    st.floats(allow_nan=False), st.integers(-3, 3).map(float), st.integers(0, 10**15).map(float)
)
instants = st.integers(-(10**13) * 6, 10**14).map(float)


@st.composite
def attributes(draw, kinds, depth=0):
    made = []
    for name in draw(st.lists(texts, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from([kind for kind in kinds if kind != "relational" or depth < 2]))
        if kind == "relational":
            made.append(Attribute.relational(name, draw(attributes(kinds, depth + 1))))
        elif kind == "date":
            made.append(Attribute.date(name, "yyyy-MM-dd'T'HH:mm:ss.SSS"))
        elif kind == "string":
            made.append(Attribute.string(name))
        else:
            labels = draw(st.lists(texts, min_size=1, max_size=4, unique=True)) if kind == "nominal" else None
            made.append(Attribute(name, labels))
    return made


@st.composite
def data_sets(draw, kinds=("numeric", "nominal", "string", "date", "relational"), weighted=True, of=None):
    """Small data sets with awkward names and values, dense or sparse."""
    data = Instances(draw(texts), of or draw(attributes(kinds)))

    def cell(attribute):
        if attribute.isRelationValued():
            return data_sets(weighted=weighted, of=attribute.inner)
        if attribute.isNominal():
            return st.sampled_from(attribute.labels)
        return {"numeric": numbers, "string": texts, "date": instants}[attribute.kind]

    for _ in range(draw(st.integers(0, 2 if of else 5))):
        row = [draw(st.one_of(cell(attribute), st.none())) for attribute in data.header.attributes]
        data.add(row, draw(st.sampled_from([1, 1, 0, 0.25, 1e-9])) if weighted else 1)
    return sparsely(data) if draw(st.booleans()) else data


def in_bulk(patch, block_bytes=None):
    """Send even the smallest file down the paths that large ones take."""
    patch.setattr("wekalike.io.arff.reader.BULK_BYTES", 0)
    patch.setattr("wekalike.io.csv.reader.BULK_BYTES", 0)
    patch.setattr("wekalike.io.arff.bulk.MANY_DATES", 1)
    patch.setattr("wekalike.io.text.row_text.BULK_CELLS", 0)
    if block_bytes:
        patch.setattr("wekalike.io.text.sources.BLOCK_BYTES", block_bytes)
