"""Tables and other saveable objects in checkpoints, MetaGraphs and SavedModels."""

import pytest

import suiro as tf
from suiro.python.training.saver import BaseSaverBuilder


@pytest.fixture(autouse=True)
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def filled_table(session, value, **options):
    table = tf.contrib.lookup.MutableHashTable(tf.string, tf.int64, -1, **options)
    session.run(table.insert(["a"], [value]))
    return table


def started(session, value):
    variable = tf.Variable(value, name="v")
    session.run(variable.initializer)
    return variable


def test_a_checkpoint_without_the_tables_still_opens(session, caplog):
    variable, table = started(session, 1.0), filled_table(session, 5, name="words")
    tf.train.Saver([variable]).save(session, "./old")
    session.run(variable.assign(2.0))
    tf.train.Saver().restore(session, "./old")
    assert session.run([variable, table.lookup("a")]) == [1, 5]
    assert "lacks the tables ['words']" in caplog.text
    with pytest.raises(tf.errors.NotFoundError, match="words-keys"):
        tf.train.Saver([table]).restore(session, "./old")


def test_a_table_that_does_not_fit_changes_nothing(session):
    started(session, 1.0), filled_table(session, 5, name="t")
    tf.train.Saver().save(session, "./net")
    with tf.Graph().as_default(), tf.Session() as other:
        variable = started(other, 2.0)
        tf.contrib.lookup.MutableHashTable(tf.string, tf.int64, [0, 0], name="t")
        with pytest.raises(tf.errors.InvalidArgumentError, match="t-values has shape"):
            tf.train.Saver().restore(other, "./net")
        assert other.run(variable) == 2


def test_tables_of_one_name_are_all_saved(session):
    tables = [filled_table(session, value) for value in (1, 2, 3)]
    saver = tf.train.Saver()
    with tf.Session() as other:
        saver.restore(other, saver.save(session, "./net"))
        assert other.run([table.lookup("a") for table in tables]) == [1, 2, 3]
    assert tf.train.load_variable("./net", "MutableHashTable-values") == [3]


def test_tables_outlive_a_meta_graph_and_a_saved_model(session):
    with tf.name_scope("scope"):
        table = filled_table(session, 5, name="t")
    key = tf.placeholder(tf.string, [], "key")
    tf.identity(table.lookup(key), "value")
    tf.train.Saver().save(session, "./net")
    with tf.Graph().as_default(), tf.Session() as second:
        tf.train.import_meta_graph("net.meta", import_scope="in").restore(second, "./net")
        tensors = [second.graph.get_tensor_by_name(f"in/{name}:0") for name in ("key", "value")]
        tf.saved_model.simple_save(second, "export", {"key": tensors[0]}, {"value": tensors[1]})
    assert tf.train.load_variable("export/variables/variables", "t-values") == [5]
    with tf.Graph().as_default(), tf.Session() as third:
        tf.saved_model.load(third, ["serve"], "export")
        assert third.run("in/value:0", {"in/key:0": "a"}) == 5


def test_tables_pass_between_the_two_kinds_of_checkpoint(session):
    module = tf.Module()
    module.variable, module.table = started(session, 1.0), filled_table(session, 5)
    checkpoint, saver = tf.train.Checkpoint(module=module), tf.train.Saver()
    by_objects, by_names = checkpoint.write("./objects"), saver.save(session, "./names")
    with tf.Session() as first, tf.Session() as second:
        saver.restore(first, by_objects)
        checkpoint.restore(by_names).run_restore_ops(second)
        assert [each.run(module.table.lookup("a")) for each in (first, second)] == [5, 5]


def test_an_object_says_how_it_is_saved(session):
    class Halved(BaseSaverBuilder.SaveableObject):
        def __init__(self, variable):
            super().__init__(variable, [BaseSaverBuilder.SaveSpec(variable / 2, "", "half")], "h")

        def restore(self, restored_tensors, restored_shapes):
            return self.op.assign(restored_tensors[0] * 2)

    variable = tf.Variable(6.0, collections=[])
    tf.add_to_collection(tf.GraphKeys.SAVEABLE_OBJECTS, Halved(variable))
    session.run(variable.initializer)
    saver = tf.train.Saver()
    with tf.Session() as other:
        saver.restore(other, saver.save(session, "./net"))
        assert (tf.train.load_variable("./net", "half"), other.run(variable)) == (3, 6)


@pytest.mark.parametrize("name", [None, "model/"])
@pytest.mark.parametrize("options", [{}, {"sharded": True}, {"write_version": 1, "reshape": True}])
@pytest.mark.parametrize("use_resource", [False, True])
def test_clearing_other_savers_removes_their_nodes_alone(session, name, options, use_resource):
    def names():
        return {op.name for op in session.graph.get_operations()}

    with tf.variable_scope("model"):
        tf.identity(tf.get_variable("v", initializer=1.0, use_resource=use_resource) * 2, "y")
        own, before = tf.train.Saver(), names()
        tf.train.Saver(name=name, **options)
    meta_graph = own.export_meta_graph(clear_extraneous_savers=True)
    assert {node.name for node in meta_graph.graph_def.node} == before
