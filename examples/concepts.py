"""Op nodes, sessions and variables: the three ideas behind every program."""

import suiro as tf

# An op node describes a value. Nothing is computed yet.
x = tf.placeholder(tf.float32, name="x")
y = tf.add(x * x, 1.0, name="y")
print("An op node:", y)

# A session computes the nodes that a fetch needs, and no others.
with tf.Session() as session:
    print("Its value at x = [1, 2, 3]:", session.run(y, {x: [1, 2, 3]}))

# A variable keeps its value from one run to the next, separately in each session.
count = tf.Variable(0, name="count")
step = tf.assign_add(count, 1)
for steps in (3, 5):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        print("A new session counts:", *(session.run(step) for _ in range(steps)))
