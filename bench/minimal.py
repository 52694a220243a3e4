"""The least that a program does. Its whole process is timed."""

import json

from tf1 import start_session, tf
from timing import peak_mib

counter = tf.Variable(0)
start_session().run(tf.assign_add(counter, 1))
print(json.dumps({"mib": peak_mib()}))
