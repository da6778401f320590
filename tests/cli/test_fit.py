import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.commands import run
from treeviz.assets import resource

IRIS = resource("samples", "iris.csv")
PETALS = ("--target", "Species", "--use", "Petal.Length", "--use", "Petal.Width", "--set", "max_depth=2")


def without_a_display(*arguments):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "treeviz", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)


def test_fit_reports_the_classic_iris_tree():
    report = run("fit", IRIS, *PETALS, "--set", "cp=null", "--json").json
    assert (report["rows"], report["leaves"], report["train_errors"]) == (150, 3, 6)
    assert [
        (node["column"], node["threshold"], node["n"], node["stop_reason"]) for node in report["nodes"]
    ] == [
        ("Petal.Length", 2.45, 150, None),
        (None, None, 50, "pure"),
        ("Petal.Width", 1.75, 100, None),
        (None, None, 54, "max_depth"),
        (None, None, 46, "max_depth"),
    ]
    assert report["nodes"][3]["counts"] == {"setosa": 0, "versicolor": 49, "virginica": 5}


def test_an_ordered_column_splits_in_its_order(tmp_path):
    (tmp_path / "t.csv").write_text("a=b,y\n" + "low,n\nmid,y\nhigh,n\n" * 4)
    report = run("fit", tmp_path / "t.csv", "--target", "y", "--ordered", "a=b=low,mid,high", "--json").json
    assert (report["leaves"], report["train_errors"]) == (3, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("fit", "absent.csv"), "absent.csv"),
        (("fit", IRIS, "--set", "depth"), "NAME=VALUE"),
        (("fit", IRIS, "--set", "min_leaf=0"), "min_leaf"),
        (("fit", IRIS, "--seed", "x"), "--seed"),
        (("fit", IRIS, "--save", "/no/such/folder/m.json"), "Cannot write"),
        (("cv", IRIS, "--folds", "1"), "folds"),
        (("export", IRIS, "tree.png"), "not a treeviz model"),
        (("fitt",), "fitt"),
    ],
)
def test_bad_input_gets_one_plain_message(arguments, cause):
    result = run(*arguments)
    [message] = [line for line in result.err.splitlines() if not line.startswith("note:")]
    assert result.code != 0 and cause in message and "unexpected" not in message


def test_a_picture_exports_with_no_display_and_the_window_says_that_it_needs_one(tmp_path):
    run("fit", IRIS, *PETALS, "--save", tmp_path / "m.json")
    assert without_a_display("export", tmp_path / "m.json", tmp_path / "t.svg").returncode == 0
    assert "< 2.45" in "".join(ElementTree.parse(tmp_path / "t.svg").getroot().itertext())
    assert ".png, .svg" in run("export", tmp_path / "m.json", tmp_path / "t.gif").err
    if sys.platform == "linux":
        assert "no display" in without_a_display(IRIS).stderr


def test_rules_export_as_a_table(tmp_path):
    run("fit", IRIS, *PETALS, "--save", tmp_path / "m.json")
    assert run("export", tmp_path / "m.json", tmp_path / "rules.csv").code == 0
    lines = (tmp_path / "rules.csv").read_text("utf-8").splitlines()
    assert len(lines) == 4 and "Petal.Length < 2.45" in lines[1] and "setosa" in lines[1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--algorithm", "c50", "--set", "rules=true"), "If no rule fires"),
        (("--algorithm", "mars"), "max(0, "),
    ],
)
def test_a_model_without_a_tree_is_printed_in_its_own_terms(options, words):
    assert words in run("fit", IRIS, *options).out


def test_fit_warns_of_a_column_that_gives_the_target_away(tmp_path):
    (tmp_path / "t.csv").write_text("age,refund,y\n" + "1,paid,left\n2,none,stays\n2,paid,left\n" * 10)
    assert "“refund” gives away the target" in run("fit", tmp_path / "t.csv").err
    assert "gives away" not in run("fit", IRIS).err


def test_a_missing_number_of_a_typed_file_is_scored_as_an_empty_cell(tmp_path):
    (tmp_path / "t.arff").write_text(
        "@relation t\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n?,a\n3,b\n"
    )
    run("fit", tmp_path / "t.arff", "--save", tmp_path / "m.json")
    assert run("predict", tmp_path / "m.json", tmp_path / "t.arff").out.splitlines()[2].startswith(",a,a,")


def test_compare_names_the_folds_that_the_rows_allowed(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1.5,a\n2.5,a\n3.5,b\n4.5,b\n")
    assert run("compare", tmp_path / "t.csv", "--only", "hunt").out.startswith("4 rows; 4 folds")


@pytest.mark.parametrize(
    "command",
    [("fit",), ("fit", "--algorithm", "forest"), ("cv",), ("tune",), ("compare", "--only", "chaid")],
)
def test_every_command_that_learns_names_a_leak(tmp_path, command):
    header, *rows = IRIS.read_text().splitlines()
    lines = [f"{header},tag", *(f"{row},{row.split(',')[-1][::-1]}" for row in rows)]
    (path := tmp_path / "leaky.csv").write_text("\n".join(lines))
    arguments = (
        command[0],
        path,
        "--target",
        "Species",
        "--use",
        "tag",
        "--use",
        "Sepal.Width",
        *command[1:],
    )
    said = run(*arguments).err
    assert "“tag” gives away the target" in said
    assert "Sepal.Width" not in said
