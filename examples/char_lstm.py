"""Trains an LSTM to predict a text's next character: `suiro run examples/char_lstm.py`.

This is a plain TensorFlow 1 program. It ends by writing some text of its own.
"""

import argparse
from pathlib import Path

import numpy as np
import tensorflow as tf
from tqdm import trange

BATCH, LENGTH, UNITS = 32, 40, 128


class Model:
    def __init__(self, symbols):
        self.inputs = tf.placeholder(tf.int32, [None, None])
        self.targets = tf.placeholder(tf.int32, [None, None])
        embedded = tf.nn.embedding_lookup(tf.get_variable("embedding", [symbols, 32]), self.inputs)
        cell = tf.nn.rnn_cell.LSTMCell(UNITS)
        self.first_state = cell.zero_state(tf.shape(self.inputs)[0], tf.float32)
        outputs, self.last_state = tf.nn.dynamic_rnn(cell, embedded, initial_state=self.first_state)
        logits = tf.layers.dense(outputs, symbols)
        self.next_logits = logits[0, -1]
        self.loss = tf.reduce_mean(
            tf.nn.sparse_softmax_cross_entropy_with_logits(labels=self.targets, logits=logits)
        )
        self.train = tf.train.AdamOptimizer(0.01).minimize(self.loss)


def train(session, model, codes, steps, random):
    progress = trange(steps, desc="Training", unit="step", mininterval=0.5)
    for _ in progress:
        windows = codes[
            random.randint(len(codes) - LENGTH, size=[BATCH, 1]) + np.arange(LENGTH + 1)
        ]
        feeds = {model.inputs: windows[:, :-1], model.targets: windows[:, 1:]}
        _, loss = session.run([model.train, model.loss], feeds)
        progress.set_postfix(loss=f"{loss:.3f}", refresh=False)


def sample(session, model, prompt, count, random, temperature=0.5):
    """Continues the prompt, carrying the state from one run to the next by feeding it."""
    codes, feeds = list(prompt), {model.inputs: [prompt]}
    for _ in range(count):
        logits, state = session.run([model.next_logits, model.last_state], feeds)
        codes.append(np.argmax(logits / temperature + random.gumbel(size=logits.shape)))
        feeds = {model.inputs: [codes[-1:]], model.first_state: state}
    return codes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--text", type=Path, default=Path(__file__).parent / "../LICENSE")
    parser.add_argument("--steps", type=int, default=500, help="batches to train on")
    options = parser.parse_args()

    text = " ".join(options.text.read_text(errors="replace").split())
    if len(text) <= LENGTH:
        parser.error(f"the text must be longer than {LENGTH} characters")
    alphabet, codes = np.unique(list(text), return_inverse=True)

    tf.set_random_seed(1)
    random = np.random.RandomState(1)
    model = Model(len(alphabet))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        train(session, model, codes, options.steps, random)
        print("".join(alphabet[sample(session, model, codes[:14], 400, random)]))


if __name__ == "__main__":
    main()
