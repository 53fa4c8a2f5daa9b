import pickle

import pytest

import wekalike
from wekalike import DataError
from wekalike.io.parts import common_header, plan_parts, read_part

from files_support import values

HEAD = "\ufeff@relation r\n@attribute x numeric\n@attribute s string\n@data 0,first\n"


def in_parts(paths, part_bytes, **options):
    header = common_header(paths, **options)
    parts = [
        pickle.loads(pickle.dumps(part)) for path in paths for part in plan_parts(path, part_bytes, **options)
    ]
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
    assert in_parts([tmp_path / f"{name}.{ending}" for name in "ab"], 1) == (whole.header, values(whole), 2)


def test_files_that_disagree(tmp_path):
    for name, text in {
        "a": "x,c\n" + "".join(f"{n},a\n" for n in range(9)),
        "b": "x,c\noops,a\n",
        "c": "y,c\n1,a\n",
    }.items():
        (tmp_path / f"{name}.csv").write_text(text)
    for other, cause in {
        "b": "'x' holds numbers, but one of the files has 'oops'",
        "c": "different columns",
    }.items():
        with pytest.raises(DataError, match=cause):
            common_header([tmp_path / "a.csv", tmp_path / f"{other}.csv"])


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
    header, found, _ = in_parts(paths, 1, **options)
    assert (header, header.guessed, found) == (whole.header, whole.header.guessed, values(whole))
    assert (header.attribute("n").role, header.attribute("answer").labels) == ("guessed id", ("yes",))


def test_the_parts_of_an_arff_file_take_their_weights(tmp_path):
    path = tmp_path / "a.arff"
    path.write_text("@relation r\n@attribute w real\n@attribute y real\n@data\n" + "2,1\n" * 3000)
    header = common_header([path], weights="w")
    totals = [read_part(part, header).sumOfWeights() for part in plan_parts(path, 5000, weights="w")]
    assert (len(totals) > 1, sum(totals), header.left_out()) == (True, 6000, [0])
