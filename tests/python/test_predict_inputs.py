"""What `suiro predict` reads: tables, Serving's requests and Hub modules, and what it spares."""

# A fixture that is imported looks redefined in each test.
# ruff: noqa: F811

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from test_model_tools import save_echo, save_regression, suiro  # noqa: F401

import suiro as tf
from suiro.core.protobuf import saved_model_pb2

NUMBERS, TEXT = (tf.float64, [None]), (tf.string, [None])


@pytest.mark.parametrize(
    "contents",
    [
        "genres,a,b\nx|y,1.25,3\nx|z,2.5,4\n",
        "note,a,b\nx;y;z,1.25,3\nx\ty,2.5,4\n",
        "host,a,b\n10.100.100.101,1.250,3\n10.100.100.102,2.500,4\n",
        'size,a,b\n"1,5",1.250,3\n"2,5",2.500,4\n',
        "size, net;a;b\n1.5;1,25;3\n2.5;2,5;4\n",
        "Sales, north\n\nid;a;b\n1;1,25;3\n2;2,5;4\n",
        'note,a,b\n"two\nlines",1.25,3\n' + "x" * 200_000 + ",2.5,4\n",
    ],
    ids=range(7),
)
def test_unused_columns_change_nothing(suiro, contents):
    save_echo(a=NUMBERS, b=NUMBERS)
    Path("t.csv").write_text(contents)
    assert suiro("predict echo.pb --input t.csv --json") == {"a_out": [1.25, 2.5], "b_out": [3, 4]}


@pytest.mark.parametrize(
    "name, contents, cells",
    [
        ("t.csv", "s\nAction|Drama\na;b\n", ["Action|Drama", "a;b"]),
        ("t.tsv", "s\none, two\nthree, four\n", ["one, two", "three, four"]),
        ("t.tsv", 'n\ts\n1\t5" long\n2\t"two\nlines"\n', ['5" long', "two\nlines"]),
        ("t.csv", 's\na\n""\n# b\n', ["a", "", "# b"]),
    ],
)
def test_text_is_kept_whole(suiro, name, contents, cells):
    save_echo(s=TEXT)
    Path(name).write_text(contents)
    assert suiro(f"predict echo.pb --input {name} --json") == {"s_out": cells}


@pytest.mark.parametrize(
    "contents, option, cells",
    [
        ('s\tn\n"so\t0\nfine\t1\n5" long\t0\n', "--no-quotes", ['"so', "fine", '5" long']),
        ('s\tn\n"so\t0\nfine\t1\n5"\t0\n', "--no-quotes", ['"so', "fine", '5"']),
        ('s\tn\n"so\t0\nfine\t1\n5"\t0\n', "--quotes", ["so\t0\nfine\t1\n5"]),
        ('s\n"so" bad\n', "--no-quotes", ['"so" bad']),
        ("review\ngood\n", "--header", ["good"]),
        ("bad\ngood\ns\n", "--no-header", ["bad", "good", "s"]),
        ("s,n\none, two,\n", "--delimiter", None),
        ('"s"\t"n"\n"1"\t"one"\t3\n', "--delimiter", None),
    ],
)
def test_doubtful_text_is_refused_until_an_option_settles_it(suiro, contents, option, cells):
    save_echo(s=TEXT)
    Path("t.tsv").write_text(contents)
    assert option in suiro("predict echo.pb --input t.tsv", status=2)
    if cells:
        assert suiro(f"predict echo.pb --input t.tsv {option} --json") == {"s_out": cells}


@pytest.mark.parametrize(
    "contents, message",
    [
        ("size\nn/a\n1\n", "is 'n/a'"),
        ("size\nabout 2\n1\n", "is 'about 2'"),
        ("#N/A\n1\n", "is '#N/A'"),
        ("x\n1,5\n2,5\n", "has 2 cells"),
        ('x\n1\n""\n2\n', "is empty"),
    ],
)
def test_no_row_of_numbers_is_lost(suiro, contents, message):
    save_echo(x=NUMBERS)
    Path("t.csv").write_text(contents)
    assert message in suiro("predict echo.pb --input t.csv", status=2)


def test_the_delimiter_can_be_given(suiro):
    save_echo(x=(tf.int32, [None, 2]))
    Path("t.csv").write_text("1:2\n3:4\n")
    assert suiro("predict echo.pb --input t.csv --delimiter : --json") == {
        "x_out": [[1, 2], [3, 4]]
    }


def test_a_pipe_is_read_once(suiro):
    save_echo(a=NUMBERS, b=NUMBERS)
    command = [
        sys.executable,
        "-m",
        "suiro",
        "predict",
        "echo.pb",
        "--input",
        "/dev/stdin",
        "--json",
    ]
    output = subprocess.check_output(command, input="b,a\n1,2\n", text=True)
    assert json.loads(output) == {"a_out": [2], "b_out": [1]}


def save_served():
    x, serialized = tf.placeholder(tf.float32, [None, 1]), tf.placeholder(tf.string, [None])
    features = {"x": tf.FixedLenFeature([], tf.float32), "n": tf.FixedLenFeature([], tf.int64)}
    parsed = tf.parse_example(serialized, {**features, "s": tf.FixedLenFeature([], tf.string, "")})
    product = parsed["x"] * tf.to_float(parsed["n"]) + tf.to_float(tf.strings.length(parsed["s"]))
    predict = tf.saved_model.predict_signature_def
    signatures = {
        "serving_default": predict({"x": x}, {"y": x[:, 0] + 1}),
        "tenfold": predict({"x": x}, {"y": x[:, 0] * 10}),
        "length": predict({"examples": serialized}, {"y": tf.strings.length(serialized)}),
        "regress": predict({"inputs": serialized}, {"y": product}),
    }
    builder = tf.saved_model.Builder("served")
    builder.add_meta_graph_and_variables(tf.Session(), ["serve"], signatures)
    builder.save()


@pytest.mark.parametrize(
    "name, members, y",
    [
        ("", {"instances": [1.0, 2.0]}, [2, 3]),
        ("tenfold", {"instances": [[1], [2]]}, [10, 20]),
        ("tenfold", {"instances": [{"x": 1}, {"x": 2}]}, [10, 20]),
        ("tenfold", {"inputs": [1, 2]}, [10, 20]),
        ("tenfold", {"inputs": {"x": [[1], [2]]}}, [10, 20]),
        ("length", {"instances": [{"b64": "AAE="}, {"b64": "_-8"}, "abc"]}, [2, 2, 3]),
        ("length", {"examples": ["abcd"]}, [4]),
        ("regress", {"examples": [{"x": 1.5, "n": 2, "s": {"b64": "AAE="}}]}, [5]),
        ("regress", {"context": {"n": 2}, "examples": [{"x": 1.5}, {"x": [1.0], "n": 5}]}, [3, 5]),
    ],
)
def test_each_form_of_a_serving_request(suiro, name, members, y):
    save_served()
    Path("request.json").write_text(json.dumps({"signature_name": name, **members}))
    assert suiro("predict served --input request.json --json") == {"y": y}


@pytest.mark.parametrize(
    "request_, option, message",
    [
        ({"signature_name": "tenfold", "inputs": 1}, "--signature length", "different signatures"),
        ({"signature_name": "absent", "inputs": 1}, "", "no signature 'absent'"),
        ({"instances": [1], "inputs": [2]}, "", "both 'instances' and 'inputs'"),
        ({"examples": [{"x": [1, "a"]}]}, "--signature regress", "the feature 'x'"),
    ],
)
def test_a_bad_request_is_refused(suiro, request_, option, message):
    save_served()
    Path("request.json").write_text(json.dumps(request_))
    assert message in suiro(f"predict served --input request.json {option}", status=2)


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_hub_module(suiro, use_resource):
    os.makedirs("module/assets")
    Path("module/assets/words.txt").write_text("zero\none\ntwo\n")
    Path("module/tfhub_module.pb").write_bytes(b"\x08\x03")
    word, path = tf.placeholder(tf.string, [None]), tf.constant("SAVEDMODEL-ASSET")
    start, parts = tf.constant_initializer([5, 6]), tf.fixed_size_partitioner(2)
    with tf.variable_scope("", use_resource=use_resource):
        rows = tf.get_variable("rows", [4], initializer=start, partitioner=parts)
        scale = tf.get_variable("scale", initializer=2.0)
    number = tf.contrib.lookup.index_table_from_file(path).lookup(word)
    y = scale * tf.nn.embedding_lookup(rows, number, "div")
    model = saved_model_pb2.SavedModel()
    for tags, output in ((["train"], -y), ([], y)):
        meta = model.meta_graphs.add()
        meta.CopyFrom(tf.train.export_meta_graph())
        meta.meta_info_def.tags.extend(tags)
        meta.asset_file_def.add(filename="words.txt", tensor_info={"name": path.name})
        for name in ("default", "other"):
            signature = tf.saved_model.predict_signature_def({"word": word}, {name: output})
            meta.signature_def[name].CopyFrom(signature)
    Path("module/saved_model.pb").write_bytes(model.SerializeToString())
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        tf.train.Saver().save(session, "module/variables/variables", write_meta_graph=False)
    words = """--input '["one","two"]' --json"""
    assert suiro(f"predict module {words}") == {"default": [12, 10]}
    assert suiro(f"predict module --tags train {words}") == {"default": [-12, -10]}
    suiro("freeze module -o frozen.pb")
    assert suiro(f"predict frozen.pb {words}") == {"default": [12, 10]}


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    "command, victim",
    [
        ("predict export --input rows=in.csv -o out.csv", "in.csv"),
        ("predict export --input in.csv -o out.npy", "export/1/variables/variables.index"),
        ("freeze run --fetch y -o out.pb", "run/model-7.data-00000-of-00001"),
        ("freeze run --fetch y -o out.pb", "run/checkpoint"),
        ("freeze graph --checkpoint bare --fetch y -o out.pb", "bare/values.index"),
        ("draw graph -o out.dot", "graph/text.pb"),
    ],
)
def test_no_output_replaces_what_is_read(suiro, command, victim, link):
    save_regression()
    Path("in.csv").write_text("1,2,3\n")
    before = Path(victim).read_bytes()
    link(victim, command.split()[-1])
    assert "choose another name" in suiro(command, status=2)
    assert Path(victim).read_bytes() == before
