import pickle

import pandas as pd
import pytest

import wekalike
from wekalike import DataError
from wekalike.io.cutting import plan_parts
from wekalike.io.parts import common_header, read_part

from files_support import values

HEAD = "\ufeff@relation r\n@attribute x numeric\n@attribute s string\n@data 0,first\n"


def in_parts(paths, part_bytes, **options):
    parts = [
        pickle.loads(pickle.dumps(part)) for path in paths for part in plan_parts(path, part_bytes, **options)
    ]
    header = common_header(parts)
    pieces = [read_part(part, header) for part in parts]
    assert all(piece.header == header for piece in pieces)
    return header, [row for piece in pieces for row in values(piece)], len(parts)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_parts_of_a_file_add_up_to_it(tmp_path, end):
    path = tmp_path / "a.arff"
    rows = "".join(f"{n},'two\\\nlines'\n% note\n{{0 {n}}}\n" for n in range(900))
    path.write_bytes((HEAD + rows).replace("\n", end).encode())
    whole = wekalike.read(path)
    header, found, count = in_parts([path], 3001)
    assert (header, found, count > 5) == (whole.header, values(whole), True)
    path.write_bytes((HEAD + rows + "x,y\n").replace("\n", end).encode())
    with pytest.raises(DataError) as caught:
        in_parts([path], 3001)
    assert (caught.value.path, caught.value.line) == (str(path), 3605)


def test_files_that_cannot_be_cut(tmp_path):
    (tmp_path / "a.arff").write_text(HEAD[1:], "utf-16")
    assert in_parts([tmp_path / "a.arff"], 1, encoding="utf-16")[1:] == ([[0, "first"]], 1)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@pytest.mark.parametrize("last", ["1", "2.5"])
def test_the_common_header_is_that_of_the_joined_files(tmp_path, ending, last):
    names = "doors,town,gap,day,class\n"
    bodies = [
        "2,Oslo,,2020-01-01,0\n4,Bern,,?,0\n",
        f"more,Lima,a,2020-01-01 10:00,{last}\nmany,Oslo,b,?,1\n",
    ]
    for name, body in {"a": bodies[0], "b": bodies[1], "all": "".join(bodies)}.items():
        (tmp_path / f"{name}.csv").write_text(names + body)
        wekalike.write(wekalike.read(tmp_path / f"{name}.csv"), tmp_path / f"{name}.{ending}")
    whole = wekalike.read(tmp_path / "all.csv")
    assert in_parts([tmp_path / f"{name}.{ending}" for name in "ab"], 10_000) == (
        whole.header,
        values(whole),
        2,
    )


def test_files_that_disagree(tmp_path):
    for name, text in {
        "a": "x,c\n" + "".join(f"{n},a\n" for n in range(9)),
        "b": "x,c\noops,a\n",
        "c": "y,c\n1,a\n",
    }.items():
        (tmp_path / f"{name}.csv").write_text(text)
    for other, cause in {
        "b": "'x' holds numbers, but one part of the data has 'oops'",
        "c": "different columns",
    }.items():
        with pytest.raises(DataError, match=cause):
            in_parts([tmp_path / "a.csv", tmp_path / f"{other}.csv"], 10_000)


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize("options", [{}, {"id": "code", "ignore": "2", "weights": "w"}])
def test_roles_and_spellings_are_those_of_the_joined_files(tmp_path, options):
    """Each file is too small to show an id, and has every shop once."""
    names = "n,name,shop,code,answer,w,class\n"
    answers = ["YES", "yes", "NA", "yes"]
    rows = [
        f"{n},p{n},s{n % 10},{'0' * (n == 35)}{n % 7},{answers[n // 10]},{n % 3},{n % 2}\n" for n in range(40)
    ]
    paths = [tmp_path / f"{start}.csv" for start in range(0, 40, 10)]
    for at, path in enumerate(paths):
        path.write_text(names + "".join(rows[10 * at : 10 * at + 10]))
    (tmp_path / "all.csv").write_text(names + "".join(rows))
    whole = wekalike.read(tmp_path / "all.csv", **options)
    header, found, _ = in_parts(paths, 10_000, **options)
    assert (header, header.guessed, found) == (whole.header, whole.header.guessed, values(whole))
    assert (header.attribute("n").role, header.attribute("answer").labels) == ("guessed id", ("yes",))


def test_the_parts_of_an_arff_file_take_their_weights(tmp_path):
    path = tmp_path / "a.arff"
    path.write_text("@relation r\n@attribute w real\n@attribute y real\n@data\n" + "2,1\n" * 3000)
    parts = plan_parts(path, 5000, weights="w")
    header = common_header(parts)
    totals = [read_part(part, header).sumOfWeights() for part in parts]
    assert (len(totals) > 1, sum(totals), header.left_out()) == (True, 6000, [0])


def survey(rows=600):
    """A table whose later rows change what the earlier ones suggest."""
    return pd.DataFrame(
        {
            "person": [f"p{n}" for n in range(rows)],
            "zip": [f"{90000 - 150 * n + 150 * (n % 7):05}"[:3] + "00" for n in range(rows)],
            "late": [None] * (rows - 40) + [n / 4 for n in range(40)],
            "note": [('one\n"two", three\r\n' * (n % 4)) + "end" for n in range(rows)],
            "town": ["Oslo", "Bern"] * (rows // 2 - 5) + ["oslo", "Lima"] * 5,
            "class": [0, 1] * (rows // 2 - 1) + [2, 0],
        }
    )


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"sep": ";", "decimal": ",", "lineterminator": "\r\n"},
        {"sep": "\t"},
        {"index": True},
        {"quoting": 1},
    ],
    ids=str,
)
def test_the_parts_of_a_csv_file_add_up_to_it(tmp_path, layout):
    path = tmp_path / "a.csv"
    path.write_bytes(("\ufeffA survey\n\n" + survey().to_csv(**{"index": False} | layout)).encode())
    whole = wekalike.read(path)
    header, found, count = in_parts([path], 3000)
    assert (header, found, len(found), count > 5) == (whole.header, values(whole), 600, True)
    assert header.attribute("zip").isNominal() and header.attribute("person").role == "guessed id"


def test_only_the_whole_of_a_tsv_file_shows_that_quotes_are_text(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("text\tclass\n" + '"good"\ta\n' * 200 + '"so so\tb\n')
    header, found, count = in_parts([path], 300)
    assert (header.attribute("text").labels, len(found), count > 3) == (('"good"', '"so so'), 201, True)


@pytest.mark.parametrize(
    ("last", "cause"),
    [("a,1,2,b", "has 4"), ("a,oops,b", "'oops'"), ('"a,1,b', "never closed"), ("Total,44850,", "totals")],
)
def test_a_fault_in_a_part_of_a_csv_file_has_its_line_in_the_whole(tmp_path, last, cause):
    path = tmp_path / "a.csv"
    path.write_text("shop,x,class\n" + "".join(f'"a\nb",{n},c\n' for n in range(300)) + last + "\n")
    for read in (wekalike.read, lambda path: in_parts([path], 500)):
        with pytest.raises(DataError, match=cause) as caught:
            read(path)
        assert (caught.value.path, caught.value.line) == (str(path), 602)


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize(("group_rows", "count"), [(600, 6), (100, 6), (10, 8), (250, 5)])
def test_the_parts_of_a_parquet_file_add_up_to_it(tmp_path, group_rows, count):
    path, frame = tmp_path / "a.parquet", survey()
    frame["size"] = pd.Categorical(["small"] * 500 + ["large"] * 100, ["small", "medium", "large"])
    frame.to_parquet(path, row_group_size=group_rows)
    whole = wekalike.read(path)
    assert in_parts([path], 100 * 7 * 8) == (whole.header, values(whole), count)
    assert whole.attribute("size").labels == ("small", "medium", "large")
