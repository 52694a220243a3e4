"""Descriptions of clusters. Only one of a single task can be run."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from suiro._src.framework.devices import DeviceSpec
from suiro._src.framework.session_targets import add_server

_STATE_OPS = ("Variable", "VariableV2", "VarHandleOp")


class ClusterSpec:
    """The address of each task of each job."""

    def __init__(self, cluster: Any) -> None:
        if isinstance(cluster, ClusterSpec):
            cluster = cluster.as_dict()
        elif hasattr(cluster, "job"):
            cluster = {job.name: dict(job.tasks) for job in cluster.job}
        if not isinstance(cluster, Mapping):
            raise TypeError(f"cluster must be a dict from jobs to addresses, not {cluster!r}")
        self._tasks: dict[str, dict[int, str]] = {}
        for job, tasks in cluster.items():
            if not isinstance(tasks, (list, tuple, Mapping)):
                raise TypeError(f"the tasks of '{job}' must be a list or a dict, not {tasks!r}")
            self._tasks[job] = dict(tasks if isinstance(tasks, Mapping) else enumerate(tasks))

    def __bool__(self) -> bool:
        return bool(self._tasks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ClusterSpec) and self._tasks == other._tasks

    def __repr__(self) -> str:
        return f"ClusterSpec({self.as_dict()})"

    @property
    def jobs(self) -> list[str]:
        return list(self._tasks)

    def as_dict(self) -> dict[str, Any]:
        """Each job's addresses: a list, or a dict if its indices have gaps."""
        lists = {job: self.job_tasks(job) for job in self._tasks}
        return {job: dict(self._tasks[job]) if None in it else it for job, it in lists.items()}

    def task_indices(self, job_name: str) -> list[int]:
        """The indices of a job's tasks."""
        if job_name not in self._tasks:
            raise ValueError(f"the cluster has no job '{job_name}', only {self.jobs}")
        return sorted(self._tasks[job_name])

    def num_tasks(self, job_name: str) -> int:
        """How many tasks a job has."""
        return len(self.task_indices(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        """The address of one task."""
        if task_index not in self.task_indices(job_name):
            raise ValueError(f"the job '{job_name}' has no task {task_index}")
        return self._tasks[job_name][task_index]

    def job_tasks(self, job_name: str) -> list[str | None]:
        """A job's addresses by index, with None in the gaps."""
        count = max(self.task_indices(job_name), default=-1) + 1
        return [self._tasks[job_name].get(index) for index in range(count)]


class Server:
    """Stands for this process. It opens no port. Sessions on `target` share named state."""

    def __init__(
        self,
        server_or_cluster_def: Any,
        job_name: str | None = None,
        task_index: int | None = None,
        protocol: str | None = None,
        config: Any = None,
        start: bool = True,
    ) -> None:
        cluster = ClusterSpec(server_or_cluster_def)
        if sum(map(cluster.num_tasks, cluster.jobs)) != 1:
            raise NotImplementedError(
                f"suiro does not support a cluster of several tasks, such as {cluster}; "
                "train on several machines with horovod.tensorflow, as `mpirun -np N suiro run "
                "train.py` (docs/distributed.md), or in one process, with "
                "tf.train.Server.create_local_server()"
            )
        (address,) = (each for job in cluster.jobs for each in cluster.job_tasks(job) if each)
        self.target = add_server(address, config)

    @staticmethod
    def create_local_server(config: Any = None, start: bool = True) -> Server:
        """The Server of a cluster that is just this process."""
        return Server({"local": ["localhost:0"]}, config=config)

    def start(self) -> None:
        """Does nothing, as there is nothing to serve."""

    def join(self) -> NoReturn:
        """Raises, rather than wait for clients that cannot come."""
        raise NotImplementedError(
            "suiro does not support Server.join, which serves a cluster; train on several "
            "machines with horovod.tensorflow (docs/distributed.md)"
        )


def create_local_cluster(
    num_workers: int,
    num_ps: int,
    protocol: str = "grpc",
    worker_config: Any = None,
    ps_config: Any = None,
) -> tuple[list[Server], list[Server]]:
    """The workers and the parameter servers, of which there can be one in all."""
    cluster = {"worker": ["localhost:0"] * num_workers, "ps": ["localhost:0"] * num_ps}
    workers, servers = ([Server(cluster) for _ in tasks] for tasks in cluster.values())
    return workers, servers


def replica_device_setter(
    ps_tasks: int = 0,
    ps_device: str = "/job:ps",
    worker_device: str = "/job:worker",
    merge_devices: bool = True,
    cluster: Any = None,
    ps_ops: Any = None,
    ps_strategy: Callable[[Any], int] | None = None,
) -> Callable[[Any], str] | None:
    """A function for `tf.device` that labels variables with parameter servers, in turn."""
    if cluster is not None:
        spec, job = ClusterSpec(cluster), DeviceSpec.from_string(ps_device).job or ""
        ps_tasks = spec.num_tasks(job) if job in spec.jobs else 0
    if ps_tasks == 0:
        return None
    turns = itertools.cycle(range(ps_tasks))

    def place(op: Any) -> str:
        if op.device and not merge_devices:
            return op.device
        is_state = op.type in (_STATE_OPS if ps_ops is None else ps_ops)
        device = DeviceSpec.from_string((ps_device if is_state else worker_device) or "")
        asked = DeviceSpec.from_string(op.device)
        if is_state and device.job and asked.job in (None, device.job):
            device.task = ps_strategy(op) if ps_strategy else next(turns)
        device.merge_from(asked)
        return device.to_string()

    return place
