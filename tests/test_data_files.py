import random
import subprocess
import sys
from decimal import Decimal

import pytest

import derive
from derive.cli import main
from derive.model.read import read_model

NORMAL = "x_i ~ Normal(theta, 4); theta ~ Normal(0, 1)"
COUNTS = "x_i ~ Poisson(lambda); lambda ~ Gamma(2, rate=1)"
EXPOSURES = "y_i ~ Poisson(t_i * theta); theta ~ Gamma(2, rate=1)"
TWO_SAMPLES = "x_i ~ Poisson(a); y_j ~ Poisson(a); a ~ Gamma(2, rate=1)"


@pytest.fixture
def read(tmp_path):
    def columns(content, model=NORMAL, decimal=None):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        values = read_model(model, data=derive.DataFile(path, decimal)).values
        return {name: list(map(float, column)) for name, column in values.columns.items()}

    return columns


@pytest.mark.parametrize(
    "content",
    [
        "x\n1.5\n-2\n1234.25\n",
        "1.5\n-2\n1234.25",
        "weight\n1.5\n-2\n1234.25\n",
        "\ufeffX\r\n1.5\r\n-2\r\n1234.25\r\n",
        "x_i\r1.5\r-2\r1234.25\r",
        "id;x (cm);date\n1;1,5;01.02.2024\n2;-2;02.02.2024\n3;1.234,25;03.02.2024\n",
        "id\tx\n1\t1,5\n2\t\u22122\n3\t1\u00a0234,25\n",
        'name,x\n"Lee, A","1.5"\n"B\nC",-2\nD,"1,234.25"\n',
        "sep=;\nx\n1,5\n-2\n1234,25\n",
        "Mass; May, 2024\nYear,2024\n\nid, x\n\n1, 1.5\n,\n2, -2\n3, 1234.25\n\nSource: a book\n",
        '"","weight"\n"1",1.5\n"2",-2\n"3",1234.25\n',
        "x,theta,n,\n150%,0,1,\n-2,0,2,\n1.23425E+03,0,3,\n",
        "name,x\nJos\xe9,1.5\nB,-2\nC,1234.25\n".encode("cp1252"),
    ],
)
def test_every_spelling_gives_the_same_numbers(read, content):
    assert read(content) == {"x": [1.5, -2, 1234.25]}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("x\n1,5\n2,5\n", ["row 2", "1,5", "--decimal comma"]),
        ("1,5\n2,5\n", ["1,5", "--decimal comma"]),
        ("id;x\n1;7\n2;1.234\n", ["row 3", "1.234", "1234", "--decimal"]),
        ('x\n"1,234"\n7\n', ["row 2", "1.234", "1234"]),
        ("id;x\n1;1,5\n2;2.5\n", ["row 3", "2.5", "decimal comma"]),
        ("id,x\n1,3\n2,4\nTotal,7\n", ["row 4", "Total", "Delete"]),
        ("id,x\n1,3\n2,4\n,7\n", ["row 4", "sum"]),
        ("x\n1\n2\n3\n4\n5\n15\n", ["row 7", "sum"]),
        ("Title\n\nid,x\n1,3\n\n2,\n3,4\n", ["row 6", "empty"]),
        ("id,x\n1,3\n2,\n", ["row 3", "empty"]),
        ('x\n1\n""\n2\n', ["row 3", "empty"]),
        ("NA\n1\n2\n", ["row 1", "missing"]),
        ("1O\n1\n2\n", ["row 1", "1O"]),
        ("x\n1\ninf\n", ["row 3", "not a number"]),
        ("x\n1_0\n", ["row 2", "not a number"]),
        ("x\n1e999\n", ["row 2", "1e300"]),
        ("id,x\n1,1,234\n", ["row 2", "more cells"]),
        ('id,x\n"a,1\nb,2\n', ["row 2", "quotation"]),
        ("a,b\n1,2\n", ["`a` and `b`", "`x`"]),
        ("x,x\n1,2\n", ["columns 1 and 2"]),
        ("x\n", ["no data"]),
        ("", ["no numbers"]),
        ("x\n1\n".encode("utf-16"), ["UTF-8"]),
    ],
)
def test_doubt_is_an_error_that_names_the_place(read, content, words):
    with pytest.raises(derive.DeriveError) as error:
        read(content)
    assert [word for word in words if word not in str(error.value)] == []


def test_the_decimal_mark_can_be_stated(read):
    assert read("x\n1,5\n2\n", decimal="comma") == {"x": [1.5, 2]}
    assert read("id;x\n1;1.234\n", decimal="comma") == {"x": [1234]}
    assert read("id;x\n1;1.234\n", decimal="point") == {"x": [1.234]}


def test_true_and_false_are_one_and_zero(read):
    assert read("TRUE\nfalse\nTrue\n", "beta-bernoulli") == {"x": [1, 0, 1]}


def test_a_value_outside_the_support_names_its_row(read):
    with pytest.raises(derive.DeriveError, match=r"row 5 of .*`x` is -1"):
        read("Counts\nx\n3\n\n-1\n", COUNTS)


def test_two_samples_may_differ_in_length_but_one_may_not(read):
    assert read("x,y\n1,4\n2,\n3\n", TWO_SAMPLES) == {"x": [1, 2, 3], "y": [4]}
    with pytest.raises(derive.DeriveError, match="row 3.*empty"):
        read("t,y\n1,4\n2,\n", EXPOSURES)


def test_case_tells_two_names_apart(read):
    model = "x_i ~ Poisson(X_i * a); a ~ Gamma(2, rate=1)"
    assert read("X,x\n2,1\n", model) == {"x": [1], "X": [2]}


def test_a_constant_may_fill_a_column(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text("m,x\n5,3\n5,4\n")
    found = derive.solve("beta-binomial", {"alpha": 1, "beta": 1}, data=path)
    assert float(found.posterior.mean) == pytest.approx(8 / 12)


def test_files_and_standard_input_give_what_statements_do(tmp_path):
    (tmp_path / "t.csv").write_text("t\n1.5\n2\n")
    command = [sys.executable, "-m", "derive", EXPOSURES, "--data", "t.csv", "--data", "-"]
    done = subprocess.run(command, cwd=tmp_path, input="3\n0\n", capture_output=True, text=True)
    assert done.stdout == derive.solve(f"{EXPOSURES}; t = 1.5, 2; y = 3, 0").latex()


def test_the_data_are_not_overwritten(tmp_path):
    path = tmp_path / "x.csv"
    path.write_text("x\n1\n")
    assert main([COUNTS, "--data", str(path), "-o", str(path), "--format", "json"]) == 2
    assert path.read_text() == "x\n1\n"


def test_rows_keep_their_numbers_in_a_long_file(read):
    rows = ["x", *(str(Decimal(k) / 8) if k % 7 else "" for k in range(3000)), "oops", "1"]
    with pytest.raises(derive.DeriveError, match="row 3002"):
        read("\n".join(rows))


def test_any_text_gives_numbers_or_a_message(read):
    draw = random.Random(3)
    pieces = [*'\n\n\n,,;\t" .-e%x', "1", "20", "345", "y", "t", "NA", "Total", "sep=", "a note"]
    outcomes = set()
    for _ in range(400):
        text = "".join(draw.choices(pieces, k=draw.randrange(14)))
        try:
            read(draw.choice(["", "x\n", "x,y\n"]) + text, draw.choice([NORMAL, TWO_SAMPLES]))
            outcomes.add("read")
        except derive.DeriveError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
