"""Trains a convolutional network on Fashion-MNIST: `suiro run examples/fashion_cnn.py`.

This is a plain TensorFlow 1 program. The images come from Debian's dataset-fashion-mnist.
"""

import argparse
import time

import numpy as np
import tensorflow as tf
from tensorflow.examples.tutorials.mnist import input_data
from tqdm import trange


def weights(*shape):
    return tf.Variable(tf.truncated_normal(shape, stddev=np.sqrt(2 / np.prod(shape[:-1]))))


def convolve_and_pool(x, channels):
    x = tf.nn.conv2d(x, weights(5, 5, int(x.shape[3]), channels), [1, 1, 1, 1], "SAME")
    x = tf.nn.relu(x + tf.Variable(tf.zeros([channels])))
    return tf.nn.max_pool(x, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")


def dense(x, units):
    return tf.matmul(x, weights(int(x.shape[1]), units)) + tf.Variable(tf.zeros([units]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", default="/usr/share/datasets/fashion-mnist", help="IDX files")
    parser.add_argument("--steps", type=int, default=1000, help="batches of 64 to train on")
    options = parser.parse_args()

    tf.set_random_seed(1)
    data = input_data.read_data_sets(options.data, reshape=False, validation_size=0)

    images = tf.placeholder(tf.float32, [None, 28, 28, 1])
    labels = tf.placeholder(tf.int64, [None])
    features = convolve_and_pool(convolve_and_pool(images, 16), 32)
    logits = dense(tf.nn.relu(dense(tf.reshape(features, [-1, 7 * 7 * 32]), 128)), 10)
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    loss = tf.reduce_mean(losses)
    train = tf.train.AdamOptimizer(2e-3).minimize(loss)
    guesses = tf.argmax(logits, 1)

    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        start = time.perf_counter()
        progress = trange(options.steps, desc="Training", unit="step", mininterval=0.5)
        for _ in progress:
            batch = data.train.next_batch(64)
            _, value = session.run([train, loss], {images: batch[0], labels: batch[1]})
            progress.set_postfix(loss=f"{value:.3f}", refresh=False)
        seconds = time.perf_counter() - start
        parts = [session.run(guesses, {images: p}) for p in np.array_split(data.test.images, 50)]

    accuracy = np.mean(np.concatenate(parts) == data.test.labels)
    print(f"Test accuracy: {accuracy:.1%} after {seconds:.1f} s of training")


if __name__ == "__main__":
    main()
