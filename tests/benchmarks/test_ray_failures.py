"""Ray's own errors, raised by a stand-in that has no sockets, end as one clear line."""

from concurrent.futures import Future
from unittest import mock

import pytest

from warboard.benchmarks import cluster
from warboard.configs import InputError

errors = pytest.importorskip("ray.exceptions")
FAILURES = [
    (errors.OutOfMemoryError("Task was killed\nat length"), "ran out of memory"),
    (errors.RayTaskError("task", "traceback", MemoryError()), "ran out of memory"),
    (errors.NodeDiedError("its heartbeat stopped"), "a node of the Ray cluster died"),
    (errors.LocalRayletDiedError(), "a node of the Ray cluster died"),
    (errors.WorkerCrashedError(), "killed its Ray worker 6 times"),
    (errors.RaySystemError("lost\nat length"), "RaySystemError: System error: lost$"),
]


@pytest.fixture
def ray(monkeypatch):
    ray = mock.Mock(exceptions=errors)
    ray.cluster_resources.return_value = {"CPU": 1}
    ray.wait.side_effect = lambda running: (running[:1], running[1:])
    ray.cancel.side_effect = errors.RaySystemError("gone")
    monkeypatch.setattr(cluster, "_import_ray", lambda: ray)
    return ray


@pytest.mark.parametrize("call", ["cluster_resources", "wait", "get"])
@pytest.mark.parametrize(("failure", "words"), FAILURES)
def test_while_tasks_are_spread(ray, call, failure, words):
    getattr(ray, call).side_effect = failure
    with pytest.raises(InputError, match=words):
        list(cluster.spread(abs, [(1,), (2,)]))


@pytest.mark.parametrize(("failure", "words"), FAILURES)
def test_in_a_training_runs_workers(ray, failure, words):
    ended = Future()
    ended.set_exception(failure)
    ray.remote()().remote().future.return_value = ended
    with pytest.raises(InputError, match=words):
        cluster.Workers().submit(abs, 1).result()


def test_a_fault_in_a_task_keeps_its_traceback(ray):
    ray.get.side_effect = errors.RayTaskError("task", "traceback", KeyError())
    with pytest.raises(errors.RayTaskError):
        list(cluster.spread(abs, [(1,)]))
