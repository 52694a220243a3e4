"""Loops, and the arrays and lists that they keep."""

from op_cases.declare import op_case


def steps(given):
    return given.normal(given.size((10, 150), (200, 5000)))


@op_case(gradient=True)
def map_fn(tf, given):
    return tf.map_fn(lambda row: tf.tanh(row) * 2, steps(given))


@op_case(gradient=True)
def scan(tf, given):
    return tf.scan(lambda state, row: tf.tanh(state + row), steps(given))


@op_case(gradient=True, way="stack concat")
def tensor_array(tf, given, way):
    x = steps(given)
    count = int(x.shape[0])
    array = tf.TensorArray("float32", count)
    return array.unstack(x).stack() if way == "stack" else array.split(x, [1] * count).concat()


@op_case(way="stack gather concat")
def tensor_list(tf, given, way):
    x, raw = steps(given), tf.raw_ops
    count, width = map(int, x.shape)
    like = {"element_shape": [width], "element_dtype": "float32"}
    if way == "stack":
        items = raw.TensorListFromTensor(tensor=x, element_shape=[width])
        return raw.TensorListStack(input_handle=items, **like)
    if way == "gather":
        order = tf.range(count)
        items = raw.TensorListScatterV2(
            tensor=x, indices=order, element_shape=[width], num_elements=count
        )
        return raw.TensorListGather(input_handle=items, indices=order[::-1], **like)
    lengths = tf.ones([count], "int64")
    items = raw.TensorListSplit(tensor=x, element_shape=[1, width], lengths=lengths)
    like["element_shape"] = [1, width]
    return raw.TensorListConcatV2(input_handle=items, leading_dims=lengths, **like)[0]


@op_case()
def py_func(tf, given):
    return tf.py_func(lambda x: x[::2], [steps(given)], "float32")


@op_case(way="set push")
def tensor_list_loop(tf, given, way):
    x, raw = steps(given), tf.raw_ops
    count, width = map(int, x.shape)
    like = {"element_shape": [width], "element_dtype": "float32"}
    rows = raw.TensorListFromTensor(tensor=x, element_shape=[width])

    def copy_row(i, items):
        row = raw.TensorListGetItem(input_handle=rows, index=i, **like)
        if way == "set":
            return i + 1, raw.TensorListSetItem(input_handle=items, index=i, item=row)
        return i + 1, raw.TensorListPushBack(input_handle=items, tensor=row)

    empty = raw.TensorListReserve(num_elements=count if way == "set" else 0, **like)
    items = tf.while_loop(lambda i, _: i < count, copy_row, [0, empty])[1]
    return raw.TensorListStack(input_handle=items, **like)
