"""TF-Slim's loops of training and evaluation."""

from __future__ import annotations

import time
from collections.abc import Callable
from itertools import islice
from typing import Any

from suiro._src.checkpoint.checkpoint_utils import checkpoints_iterator
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import errors, get_default_graph
from suiro._src.ops import basic_ops, math_ops
from suiro._src.summary import summary_ops
from suiro._src.summary.writer import FileWriterCache
from suiro._src.training.basic_hooks import FinalOpsHook
from suiro._src.training.monitored_session import MonitoredSession
from suiro._src.training.session_manager import ChiefSessionCreator, Scaffold
from suiro._src.training.supervisor import Supervisor
from suiro._src.util import tf_logging
from suiro._src.variables.global_step import get_or_create_global_step

_USUAL: Any = Supervisor.USE_DEFAULT


def train_step(
    sess: Any, train_op: Any, global_step: Any, train_step_kwargs: dict[str, Any]
) -> tuple[Any, bool]:
    """Takes a step, and gives the loss and whether the tensor "should_stop" is then true."""
    started = time.monotonic()
    loss, _ = sess.run([train_op, global_step])
    asked = {
        key: train_step_kwargs[key]
        for key in ("should_log", "should_stop")
        if key in train_step_kwargs
    }
    step, answers = sess.run([global_step, asked])
    if answers.get("should_log"):
        seconds = time.monotonic() - started
        tf_logging.info("global step %d: loss = %.4f (%.3f sec/step)", step, loss, seconds)
    return loss, bool(answers.get("should_stop"))


def train(
    train_op: Any,
    logdir: Any,
    train_step_fn: Callable[..., Any] = train_step,
    train_step_kwargs: Any = _USUAL,
    log_every_n_steps: int = 1,
    graph: Any = None,
    master: str = "",
    is_chief: bool = True,
    global_step: Any = None,
    number_of_steps: int | None = None,
    init_op: Any = _USUAL,
    init_feed_dict: Any = None,
    local_init_op: Any = _USUAL,
    init_fn: Any = None,
    ready_op: Any = _USUAL,
    summary_op: Any = _USUAL,
    save_summaries_secs: float = 600,
    summary_writer: Any = _USUAL,
    startup_delay_steps: int = 0,
    saver: Any = None,
    save_interval_secs: float = 600,
    sync_optimizer: Any = None,
    session_config: Any = None,
) -> Any:
    """Runs `train_op` in a Supervisor up to `number_of_steps`, saves, and gives the last loss."""
    if sync_optimizer is not None:
        raise NotImplementedError("suiro does not support a sync_optimizer")
    if train_op is None or (number_of_steps is not None and number_of_steps <= 0):
        raise ValueError("train needs a train_op, and a positive number_of_steps or None")
    graph = graph or get_default_graph()
    with graph.as_default():
        global_step = get_or_create_global_step() if global_step is None else global_step
        if train_step_kwargs is _USUAL:
            train_step_kwargs = {
                "should_stop": global_step >= number_of_steps
                if number_of_steps
                else basic_ops.constant(False)
            }
            if log_every_n_steps > 0:
                train_step_kwargs["should_log"] = math_ops.equal(global_step % log_every_n_steps, 0)
        saver = saver or Saver()
    supervisor = Supervisor(
        graph,
        ready_op,
        is_chief=is_chief,
        init_op=init_op,
        init_feed_dict=init_feed_dict,
        local_init_op=local_init_op,
        logdir=logdir,
        summary_op=summary_op,
        saver=saver,
        global_step=global_step,
        save_summaries_secs=save_summaries_secs,
        save_model_secs=save_interval_secs,
        summary_writer=summary_writer,
        init_fn=init_fn,
    )
    loss, is_done = None, False
    with supervisor.managed_session(master, session_config) as session:
        try:
            while not (is_done or supervisor.should_stop()):
                loss, is_done = train_step_fn(session, train_op, global_step, train_step_kwargs)
        except errors.OutOfRangeError:
            tf_logging.info("The input has ended.")
        if logdir:
            saver.save(session, supervisor.save_path, global_step)
    return loss


def _evaluation(
    master: str,
    logdir: Any,
    num_evals: int,
    initial: Any,
    repeated: Any,
    final: Any,
    summary_op: Any,
    variables: Any,
    config: Any,
    hooks: Any,
) -> Callable[[Any], Any]:
    """A function that evaluates a checkpoint. The three stages are each an op and its feeds."""
    summary_op = summary_ops.merge_all() if summary_op is _USUAL else summary_op
    step = get_or_create_global_step()
    scaffold = Scaffold(saver=None if variables is None else Saver(variables))
    if initial[0] is not None:
        scaffold = Scaffold(initial[0], initial[1], copy_from_scaffold=scaffold)

    def evaluate(checkpoint: Any) -> Any:
        last = FinalOpsHook(
            [[] if final[0] is None else final[0], [] if summary_op is None else summary_op, step],
            final[1],
        )
        creator = ChiefSessionCreator(scaffold, master, config, None, checkpoint)
        with MonitoredSession(creator, [*(hooks or ()), last]) as session:
            for _ in range(0 if repeated[0] is None else int(num_evals)):
                if not session.should_stop():
                    session.run(*repeated)
        values, summary, reached = last.final_ops_values
        if logdir and summary_op is not None:
            writer = FileWriterCache.get(logdir)
            writer.add_summary(summary, reached)
            writer.flush()
        return None if final[0] is None else values

    return evaluate


def evaluate_once(
    master: str,
    checkpoint_path: Any,
    logdir: Any,
    num_evals: int = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = _USUAL,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    session_config: Any = None,
    hooks: Any = None,
) -> Any:
    """Restores a checkpoint, runs `eval_op` so many times, and gives the value of `final_op`."""
    last_feeds = {**(summary_op_feed_dict or {}), **(final_op_feed_dict or {})}
    stages = (
        (initial_op, initial_op_feed_dict),
        (eval_op, eval_op_feed_dict),
        (final_op, last_feeds),
    )
    settings = summary_op, variables_to_restore, session_config, hooks
    return _evaluation(master, logdir, num_evals, *stages, *settings)(checkpoint_path)


def evaluation_loop(
    master: str,
    checkpoint_dir: Any,
    logdir: Any,
    num_evals: int = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    *,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = _USUAL,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    eval_interval_secs: float = 60,
    max_number_of_evaluations: int | None = None,
    session_config: Any = None,
    timeout: float | None = None,
    timeout_fn: Any = None,
    hooks: Any = None,
) -> Any:
    """`evaluate_once` for each new checkpoint in a folder. Gives the last result."""
    last_feeds = {**(summary_op_feed_dict or {}), **(final_op_feed_dict or {})}
    stages = (
        (initial_op, initial_op_feed_dict),
        (eval_op, eval_op_feed_dict),
        (final_op, last_feeds),
    )
    settings = summary_op, variables_to_restore, session_config, hooks
    evaluate, result = _evaluation(master, logdir, num_evals, *stages, *settings), None
    checkpoints = checkpoints_iterator(checkpoint_dir, eval_interval_secs, timeout, timeout_fn)
    for checkpoint in islice(checkpoints, max_number_of_evaluations):
        result = evaluate(checkpoint)
    return result
