"""`suiro inspect`, `draw`, `predict` and `freeze`, on each kind of file."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import suiro as tf
from suiro._src.cli.model_tools.arguments import run

WEIGHTS = [[1.0, 0.0], [0.0, 1.0], [2.0, -1.0]]


@pytest.fixture
def suiro(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its output, or its error if it must fail."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        name, *words = shlex.split(line)
        actual = run(name, words)
        output, errors = capsys.readouterr()
        assert actual == status, errors
        return errors if status else json.loads(output) if "--json" in words else output

    with tf.Graph().as_default():
        yield command


def save_regression():
    """y = x @ WEIGHTS in every kind of file."""
    x = tf.placeholder(tf.float32, [None, 3], name="x")
    y = tf.matmul(x, tf.Variable(WEIGHTS, name="w"), name="y")
    loss = tf.reduce_mean(y - tf.placeholder(tf.float32, [None, 2], name="labels"), name="loss")
    tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        tf.train.write_graph(session.graph, "graph", "text.pb")
        tf.summary.FileWriter("logs", session.graph).close()
        tf.train.Saver().save(session, "run/model", 7)
        tf.train.Saver(write_version=1).save(session, "old/model")
        tf.train.Saver().save(session, "bare/values", write_meta_graph=False, write_state=False)
        tf.saved_model.simple_save(session, "export/1", {"rows": x}, {"scores": y})


def save_echo(**inputs):
    """A graph that gives back each input as NAME_out."""
    with tf.Graph().as_default() as graph:
        for name, (dtype, shape) in inputs.items():
            tf.identity(tf.placeholder(dtype, shape, name), f"{name}_out")
    tf.train.write_graph(graph, ".", "echo.pb", as_text=False)


def test_each_kind_is_found(suiro):
    save_regression()
    Path("renamed").write_bytes(Path("run/model-7.meta").read_bytes())
    parts = ["", ".index", ".meta", ".data-00000-of-00001"]
    kinds = {
        "MetaGraph": ["run", "run/checkpoint", "old/model", "renamed"]
        + [f"run/model-7{part}" for part in parts],
        "checkpoint": ["bare", "bare/values", "bare/values.index"],
        "SavedModel": ["export", "export/1/", "export/1/saved_model.pb"],
        "GraphDef": ["graph", "graph/text.pb"],
        "events": ["logs"],
    }
    for kind, paths in kinds.items():
        for path in paths:
            assert suiro(f"inspect {path} --json")["kind"] == kind, path
            assert "float32 [3,2]" in suiro(f"inspect {path}")
            if kind != "checkpoint":
                assert "MatMul" in suiro(f"draw {path}")


def test_files_that_are_no_model(suiro):
    save_regression()
    Path("pointer.pb").write_text("version https://git-lfs.github.com/spec/v1\n")
    Path("cut.pb").write_bytes(Path("export/1/saved_model.pb").read_bytes()[:999])
    Path("empty.pb").touch()
    os.remove("bare/values.index")
    faults = {
        "pointer.pb": "git lfs pull",
        "cut.pb": "cut off or damaged",
        "empty.pb": "it is empty",
        "run/model-8": "the folder has 'model-7'",
        "bare/values.data-00000-of-00001": ".index file is missing",
        ".": "name one",
    }
    for path, fault in faults.items():
        assert fault in suiro(f"inspect {path}", status=1)


def test_a_damaged_checkpoint_does_not_hide_its_graph(suiro, capsys):
    save_regression()
    Path("run/model-7.data-00000-of-00001").write_text("cut")
    assert run("inspect", ["run"]) == 1
    output, errors = capsys.readouterr()
    assert "Likely outputs" in output and "model-7.data" in errors


def test_one_column(suiro):
    save_echo(x=(tf.float64, [None]), s=(tf.string, [None]))
    Path("x.csv").write_text("1,5\n2,25\n")
    assert suiro("predict echo.pb --input x=x.csv --decimal , --json") == {"x_out": [1.5, 2.25]}
    Path("s.csv").write_text('s\n#tag \n" two words "\ns\n')
    expected = {"s_out": ["#tag", " two words ", "s"]}
    assert suiro("predict echo.pb --input s=s.csv --json") == expected


def test_inspect_a_training_graph(suiro):
    save_regression()
    report = suiro("inspect run --json")
    assert [(i["name"], i["shape"]) for i in report["inputs"]] == [
        ("x", [None, 3]),
        ("labels", [None, 2]),
    ]
    assert [output["name"] for output in report["outputs"]] == ["y", "loss"]
    assert [(v["name"], v["bytes"]) for v in report["variables"]] == [("w", 24), ("w/Momentum", 24)]
    assert (report["ops"]["ApplyMomentum"], report["unsupported"]) == (1, [])
    signature = suiro("inspect export --json")["signatures"]["serving_default"]
    assert signature["outputs"] == [
        {"name": "scores", "tensor": "y:0", "dtype": "float32", "shape": [None, 2]}
    ]


def test_statistics_are_of_the_finite_values(suiro):
    values = {"a": [1.0, 3.0, np.nan, np.inf], "b": "text", "c": np.zeros([0, 2])}
    variables = [tf.Variable(value, name=name) for name, value in values.items()]
    with tf.Session() as session:
        session.run(tf.variables_initializer(variables))
        tf.train.Saver().save(session, "./model")
    a, b, c = suiro("inspect model --json")["tensors"]
    assert [a[key] for key in ("min", "max", "mean", "std", "not_finite")] == [1, 3, 2, 1, 2]
    assert (b["dtype"], c["size"], "min" in c) == ("string", 0, False)
    assert "2 NaN or infinite" in suiro("inspect model")


def test_ops_that_cannot_run_are_listed(suiro):
    x = tf.placeholder(tf.float32, name="x")
    graph_def = x.graph.as_graph_def()
    graph_def.node.add(name="odd\x1b[2J", op="Teleport", input=["x"])
    graph_def.node.add(name="y", op="Neg", input=["odd\x1b[2J"]).attr["T"].type = 1
    tf.train.write_graph(graph_def, ".", "odd.pb")
    (entry,) = suiro("inspect odd.pb --json")["unsupported"]
    assert (entry["op"], entry["needed"]) == ("Teleport", True)
    assert "odd\\x1b[2J" in suiro("inspect odd.pb")
    assert "Teleport" in suiro("predict odd.pb --input x=1", status=1)


def test_records(suiro):
    example = tf.train.Example(features={"feature": {"age": {"int64_list": {"value": [4, 2]}}}})
    with tf.python_io.TFRecordWriter("data", "GZIP") as writer:
        for _ in range(3):
            writer.write(example.SerializeToString())
    report = suiro("inspect data --json")
    assert (report["records"], report["compression"]) == (3, "gzip")
    assert report["features"] == [{"name": "age", "kind": "int64", "size": 2}]
    assert "no graph" in suiro("draw data", status=2)
    serialized = tf.placeholder(tf.string, [None])
    ages = tf.parse_example(serialized, {"age": tf.FixedLenFeature([2], tf.int64)})["age"]
    tf.train.write_graph(tf.identity(ages, "ages").graph, ".", "parse.pb")
    assert suiro("predict parse.pb --input data --json") == {"ages": [[4, 2]] * 3}


def test_draw_options(suiro):
    save_regression()
    assert "Momentum" in suiro("draw run") and "Momentum" not in suiro("draw run --fetch loss")
    assert "<b>scores</b>" in suiro("draw export") and "labels" not in suiro("draw export")
    assert "MatMul" not in suiro("draw run --fetch loss --feed y")
    suiro("draw run -o picture.svg")
    assert ">w</text>" in Path("picture.svg").read_text()
    assert "near names: labels" in suiro("draw graph --fetch label", status=2)
    assert "no scope 'nowhere'" in suiro("draw run --expand nowhere", status=2)
    assert "must end in" in suiro("draw run -o picture.jpg", status=2)


@pytest.mark.parametrize(
    "model", ["run", "old", "graph --checkpoint bare", "logs --checkpoint run", "export"]
)
def test_predict_and_freeze_each_kind(suiro, model):
    save_regression()
    name = "scores" if model == "export" else "y"
    assert suiro(f"predict {model} --input [1,2,3] --json") == {name: [[7, -1]]}
    report = suiro(f"freeze {model} --fetch {name} -o frozen.pb --json")
    assert (report["variables"], list(report["inputs"].values())) == (1, ["x:0"])
    assert suiro("inspect frozen.pb --json")["variables"] == []
    assert suiro("predict frozen.pb --input x=[1,2,3] --json") == {name: [[7, -1]]}


def test_mistakes_say_what_the_model_expects(suiro):
    save_regression()
    mistakes = {
        "export --input row=[1,2,3]": "Its inputs are:\n  rows  float32 [?,3]",
        "export": "give these too, each as --input NAME=FILE:\n  rows  float32 [?,3]",
        "export --input [1,2]": "expects 'rows' to be float32 [?,3], but '[1,2]' has the shape [2]",
        """export --input '[1,"a",3]'""": "has 'a' at [0,1], which is no number",
        "export --input [1,null,3]": "has null at [0,1]",
        "export --input [1,2,1e39]": "is too large",
        "export --input [[1,2,3],[4]]": "differ in length",
        "export --input absent.npy": "neither a file nor a JSON value",
        "export --input rows=[1,2,3] x=[1,2,3]": "given twice",
        "export --signature train": "it has serving_default",
        "export --tags gpu": "give --tags serve",
        "run --input x=[1,2,3] --fetch loss": "labels  float32 [?,2]",
        "graph --input x=[1,2,3]": "give one with --checkpoint",
        "bare --input x=[1,2,3]": "holds values but no graph",
    }
    for arguments, message in mistakes.items():
        assert message in suiro(f"predict {arguments}", status=2)


def test_types_convert_only_without_loss(suiro):
    save_echo(n=(tf.int64, [None]), b=(tf.bool, []), u=(tf.uint8, None))
    results = suiro(f"predict echo.pb --input n=[{2**63 - 1},2.0] b=True u=255 --json")
    assert results == {"n_out": [2**63 - 1, 2], "b_out": True, "u_out": 255}
    for value in ["n=1.5", f"n={2**63}", "n=NaN", "b=2", "u=256", "u=-1"]:
        assert ", which is no" in suiro(f"predict echo.pb --input {value}", status=2)


TABLES = [
    "1.5,2,1000\n4,-5,6\n",
    "\ufeffa,b,c\r\n1.5, 2 ,1e3\r\n\r\n4,\u22125,6\r\n,,\r\n",
    "Sales 2019\n\na;b;c\n1,5;2;1.000\n4;-5;6",
    'sep=|\n1.5|2|"1,000"\n4|-5|6',
    "# from savetxt\n1.5 2 1000\n4   -5 6\n",
    "a\tb\tc\t\n1.5\t2\t1000\t\n4\t-5\t6\t\n",
    ",a,b,c\n0,1.5,2,1000\n1,4,-5,6\n",
    "[[1.5, 2, 1000], [4, -5, 6]]",
    "[1.5, 2, 1000]\n[4, -5, 6]\n",
    '{"instances": [{"x": [1.5, 2, 1000]}, {"x": [4, -5, 6]}]}',
    '{"inputs": {"x": [[1.5, 2, 1000], [4, -5, 6]]}}',
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("contents", TABLES, ids=range(len(TABLES)))
def test_tables_as_people_save_them(suiro, contents, encoding):
    save_echo(x=(tf.float32, [None, 3]))
    Path("data").write_bytes(contents.encode(encoding))
    assert suiro("predict echo.pb --input data --json") == {"x_out": [[1.5, 2, 1000], [4, -5, 6]]}


@pytest.mark.parametrize(
    "contents, message, option, row",
    [
        ("1;2;1,234", "may be 1234 or 1.234", "--decimal ,", [1, 2, 1.234]),
        ("0,1,2\n4,5,6", "--no-header or --header", "--header", [4, 5, 6]),
        ("id,a,b,c\n9,1,2,3", "1 row of 4 columns", "--columns c,b,a", [3, 2, 1]),
        ("a,b,c\n1,,3", "line 2, column 2 (b) of 'data.csv' is empty", None, None),
        ("1,x,y\n4,5,6", "line 1, column 2 of 'data.csv' is 'x'", "--header", [4, 5, 6]),
        ("1,2,3\n#DIV/0!,5,6", "line 2, column 1 of 'data.csv' is '#DIV/0!'", None, None),
        ("a,b,c,d\n1,2,3,ok", "--columns chooses", "--columns a,b,c", [1, 2, 3]),
        ("1,2,3_0", "is '3_0'", None, None),
        ("1,2,3\n4,5", "line 2 of 'data.csv' has 2 cells", None, None),
    ],
)
def test_a_doubtful_table_is_refused(suiro, contents, message, option, row):
    save_echo(x=(tf.float64, [None, 3]))
    Path("data.csv").write_text(contents)
    assert message in suiro("predict echo.pb --input data.csv", status=2)
    if option:
        assert suiro(f"predict echo.pb --input data.csv {option} --json") == {"x_out": [row]}


def test_one_file_gives_several_inputs(suiro):
    save_echo(age=(tf.int32, [None]), city=(tf.string, [None, 1]))
    Path("a.csv").write_text('City,note,age\n"Kyoto, 京都",x,30\n007,y,41\n')
    Path("a.json").write_text('{"age": [30, 41], "city": ["Kyoto, 京都", {"b64": "MDA3"}]}')
    np.savez("a.npz", age=[30, 41], city=["Kyoto, 京都", "007"])
    expected = {"age_out": [30, 41], "city_out": [["Kyoto, 京都"], ["007"]]}
    for ending in ("csv", "json", "npz"):
        assert suiro(f"predict echo.pb --input a.{ending} --json") == expected
    np.save("objects.npy", np.array([{}]))
    assert "pickled" in suiro("predict echo.pb --input age=objects.npy", status=2)


def test_images(suiro):
    pixels = np.arange(5 * 6 * 3, dtype=np.uint8).reshape(5, 6, 3)
    Image.fromarray(pixels).save("colour.png")
    Image.new("L", (16, 16), 255).save("white.jpg")
    shapes = {"last": [None, 5, 6, 3], "first": [1, 3, 5, 6], "flat": [None, 256]}
    save_echo(**{name: (tf.float32, shape) for name, shape in shapes.items()})

    def given(arguments):
        (value,) = suiro(f"predict echo.pb --json --input {arguments}").values()
        return np.array(value)

    np.testing.assert_array_equal(given("last=colour.png"), pixels[None])
    np.testing.assert_array_equal(given("first=colour.png"), pixels.transpose(2, 0, 1)[None])
    np.testing.assert_array_equal(given("flat=white.jpg --pixels -1 1"), np.ones([1, 256]))
    np.testing.assert_array_equal(given("last=white.jpg --resize"), np.full([1, 5, 6, 3], 255))
    assert "--resize" in suiro("predict echo.pb --input last=white.jpg", status=2)
    Path("cut.png").write_bytes(Path("colour.png").read_bytes()[:50])
    assert "cannot read 'cut.png'" in suiro("predict echo.pb --input last=cut.png", status=2)


def test_results_are_saved(suiro):
    save_echo(x=(tf.float32, [None, 2]), s=(tf.string, [None]))
    command = """predict echo.pb --input x=[[0.1,NaN]] 's="a,b"'"""
    for ending in ("npz", "json", "csv"):
        suiro(f"{command} -o out/results.{ending}")
    np.testing.assert_array_equal(np.load("out/results.npz")["x_out"], np.float32([[0.1, np.nan]]))
    assert Path("out/results.json").read_text() == '{"x_out": [[0.1, "NaN"]], "s_out": ["a,b"]}\n'
    assert Path("out/results.csv").read_text() == 'x_out_0,x_out_1,s_out\n0.1,nan,"a,b"\n'
    assert "holds one array" in suiro(f"{command} -o one.npy", status=2)
    suiro(f"{command} --fetch s_out -o one.npy")
    assert np.load("one.npy").tolist() == [b"a,b"]


def test_a_frozen_graph_keeps_its_tables_and_assets(suiro):
    Path("words.txt").write_text("zero\none\n")
    word = tf.placeholder(tf.string, [None])
    number = tf.contrib.lookup.index_table_from_file("words.txt").lookup(word)
    with tf.Session() as session:
        tf.saved_model.simple_save(
            session, "export", {"w": word}, {"n": number}, tf.tables_initializer()
        )
    os.remove("words.txt")
    assert len(suiro("freeze export -o frozen.pbtxt --json")["initializers"]) == 1
    for model in ("export", "frozen.pbtxt"):
        assert suiro(f"""predict {model} --input '["one","two"]' --json""") == {"n": [1, -1]}


def test_freezing_refuses_to_lose_anything(suiro):
    save_regression()
    assert "writes to it" in suiro("freeze run --fetch Momentum -o frozen.pb", status=2)
    assert "the model itself" in suiro("freeze export -o export/1/saved_model.pb", status=2)
    assert not os.path.exists("frozen.pb")


@pytest.mark.parametrize("command", ["inspect", "draw", "predict", "freeze"])
def test_help_has_an_example(command):
    shown = subprocess.check_output([sys.executable, "-m", "suiro", command, "--help"], text=True)
    assert f"examples:\n  suiro {command} " in shown
