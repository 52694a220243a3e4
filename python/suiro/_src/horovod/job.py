"""Joining a job, and a rank's place in it."""

from __future__ import annotations

from typing import Any

from suiro import _engine

is_initialized = _engine.Horovod.is_initialized
rank = _engine.Horovod.rank
size = _engine.Horovod.size
local_rank = _engine.Horovod.local_rank
local_size = _engine.Horovod.local_size
cross_rank = _engine.Horovod.cross_rank
cross_size = _engine.Horovod.cross_size
is_homogeneous = _engine.Horovod.is_homogeneous
mpi_threads_supported = _engine.Horovod.mpi_threads_supported


def init(comm: Any = None, process_sets: Any = None) -> None:
    """Joins the job that mpirun started. Without mpirun, this process is the only rank."""
    if comm or process_sets:
        raise NotImplementedError("suiro does not support a job of only some of mpirun's ranks")
    _engine.Horovod.init()


def shutdown() -> None:
    """Leaves the job, as exiting does. The other ranks' later collectives fail."""
    _engine.Horovod.shutdown()


def _yes() -> bool:
    """True: collectives run on MPI."""
    return True


def _no() -> bool:
    """False: collectives run on MPI alone."""
    return False


mpi_built = mpi_enabled = _yes
ccl_built = cuda_built = ddl_built = gloo_built = gloo_enabled = nccl_built = rocm_built = _no
