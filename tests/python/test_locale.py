"""Numbers are read and printed the same where the decimal mark is a comma."""

import os
import subprocess
import sys

PROGRAM = """
import locale
import suiro as tf

locale.setlocale(locale.LC_ALL, "de_DE.ISO-8859-1")
assert locale.localeconv()["decimal_point"] == ","
texts = ["1.5", "+2.25", "1.5e99"]
with tf.Session() as session:
    for numbers in session.run([tf.string_to_number(texts), *tf.decode_csv(texts, [[0.0]])]):
        print(numbers.tolist())
    print(*session.run([tf.as_string(1.5, precision=2), tf.strings.format("{}", 1.5)]))
"""


def test_numbers_ignore_the_locale(tmp_path):
    made = tmp_path / "de_DE.ISO-8859-1"
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", made], check=True)
    environment = {**os.environ, "LOCPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True)
    assert output.splitlines() == ["[1.5, 2.25, inf]"] * 2 + ["b'1.50' b'1.5'"]
