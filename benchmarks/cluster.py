"""Spreading work over Ray, on this machine or on a cluster."""

import contextlib
import importlib
import ipaddress
import logging
import math
import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pkgutil import resolve_name
from typing import Any, TypeVar
from unittest import mock

import cloudpickle

from warboard.configs.errors import InputError
from warboard.engine.play import threads

T = TypeVar("T")

_RETRIES = 5  # of a task whose worker died
_RECOUNT_SECONDS = 5  # a cluster may grow or shrink
_OUT_OF_MEMORY = "a Ray worker ran out of memory; each core of a node runs a task at once"
_NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
# Despite its name this holds on Linux too. Without it Ray listens on every interface, and finds
# this machine's address by opening a socket towards a public name server.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_ON_THIS_MACHINE = re.compile(r"local|(localhost|127\.0\.0\.1):\d+")


@contextmanager
def connect(address: str = "local") -> Iterator[None]:
    """Join the cluster at `address`. For "local", start one that uses only the loopback interface.

    If this process is already connected to Ray, that connection is used and stays open.
    """
    loopback = _ON_THIS_MACHINE.fullmatch(address) is not None
    with ExitStack() as stack:
        variables = _NO_STATISTICS | (_LOOPBACK_ONLY if loopback else {})
        stack.enter_context(mock.patch.dict(os.environ, variables))
        ray = _import_ray()
        if not ray.is_initialized():
            if loopback:  # in case Ray was imported, and read the variable, before
                _override(stack, ray, "ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
            stack.callback(ray.shutdown)
            with _own_signal_handlers():
                if address == "local":
                    _start(ray)
                else:
                    _join(ray, address)
        yield


def spread(function: Callable[..., T], tasks: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """Call `function` with each tuple of arguments, a core each, and yield results as they come.

    Tasks are drawn only as cores come free, and run in this process's working folder if the
    worker's machine has it.
    """
    ray = _import_ray()
    remote = _remote(ray)
    waiting = iter(tasks)
    running: list[Any] = []
    try:
        while True:
            with _plain_errors(ray):
                for arguments in islice(waiting, max(0, _cores(ray) + 1 - len(running))):
                    running.append(remote.remote(os.getcwd(), function, arguments))
                if not running:
                    return
                (ready,), running = ray.wait(running)
                result = ray.get(ready)
            yield result
    finally:
        _cancel(ray, running)


class Workers:
    """The connected cluster's cores, for a training run's games. Calls run as in `spread`."""

    def __init__(self) -> None:
        self._ray = _import_ray()
        self._remote = _remote(self._ray)
        self._running: dict[Future[Any], Any] = {}
        self._counted, self._cores = -math.inf, 1

    @property
    def size(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._counted, self._cores = time.monotonic(), _cores(self._ray)
        return self._cores

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:
        # Ray's own pickling would make the arrays read-only, which to numba is another type.
        call = cloudpickle.dumps(partial(function, *arguments))
        with _plain_errors(self._ray):
            task = self._remote.remote(os.getcwd(), _unpickle_and_call, (call,))
        outcome = Future[T]()
        self._running = {f: t for f, t in self._running.items() if not f.done()} | {outcome: task}

        def settle(ended: Future[T]) -> None:
            try:
                with _plain_errors(self._ray):
                    outcome.set_result(ended.result())
            except BaseException as error:
                outcome.set_exception(error)

        task.future().add_done_callback(settle)
        return outcome

    def abandon(self) -> None:
        _cancel(self._ray, [task for future, task in self._running.items() if not future.done()])
        self._running = {}


def _remote(ray: Any) -> Any:
    return ray.remote(num_cpus=1, max_retries=_RETRIES)(_call)


def _cores(ray: Any) -> int:
    with _plain_errors(ray):
        return max(1, int(ray.cluster_resources().get("CPU", 1)))


def _cancel(ray: Any, tasks: list[Any]) -> None:
    for task in tasks if ray.is_initialized() else ():
        with contextlib.suppress(ray.exceptions.RayError):  # the cluster may be gone
            ray.cancel(task, force=True)


@contextmanager
def _plain_errors(ray: Any) -> Iterator[None]:
    """Ray's failures as one line each. A fault in a task's own code keeps its traceback."""
    try:
        yield
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, MemoryError):
            raise InputError(_OUT_OF_MEMORY) from None
        if isinstance(error.cause, InputError):
            raise InputError(f"on a Ray worker: {error.cause}") from None
        raise
    except ray.exceptions.WorkerCrashedError:
        raise InputError(f"a task killed its Ray worker {_RETRIES + 1} times") from None
    except ray.exceptions.OutOfMemoryError:
        raise InputError(_OUT_OF_MEMORY) from None
    except (ray.exceptions.NodeDiedError, ray.exceptions.LocalRayletDiedError):
        raise InputError("a node of the Ray cluster died; `ray status` shows the others") from None
    except ray.exceptions.RayError as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"Ray failed with {type(error).__name__}: {cause}") from None


def _unpickle_and_call(call: bytes) -> Any:
    return cloudpickle.loads(call)()


def _call(folder: str, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    with contextlib.suppress(OSError):
        os.chdir(folder)
    return function(*arguments)


@contextmanager
def _own_signal_handlers() -> Iterator[None]:
    """Ray would replace the handler by which a training run saves on SIGTERM."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if callable(handler) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def _import_ray() -> Any:
    try:
        return importlib.import_module("ray")
    except ImportError:
        raise InputError("Ray is not installed: install Warboard with its `ray` extra") from None


def _start(ray: Any) -> None:
    # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, and
    # that asks three clouds' metadata addresses where it is. No setting stops it.
    with ExitStack() as stack:
        _override(stack, ray, "ray._private.node.Node.start_api_server", mock.Mock())
        ray.init(
            address="local",
            num_cpus=threads.available(),
            resources={"TPU": 0},  # describing a TPU would ask a metadata address too
            object_store_memory=256 * 2**20,
            include_dashboard=False,
            logging_level=logging.ERROR,
        )
    for node in ray.nodes():
        if not ipaddress.ip_address(node["NodeManagerAddress"]).is_loopback:
            raise _unguarded(ray, f"it took the address {node['NodeManagerAddress']}")


def _override(stack: ExitStack, ray: Any, name: str, value: object) -> None:
    try:
        stack.enter_context(mock.patch(name, value))
    except (AttributeError, ImportError):
        raise _unguarded(ray, f"it has no {name}") from None


def _unguarded(ray: Any, reason: str) -> InputError:
    return InputError(
        f"Ray {ray.__version__} cannot be kept to this machine, as {reason}: "
        "install the version that Warboard's `ray` extra asks for"
    )


def _join(ray: Any, address: str) -> None:
    # Ray would wait for a node to appear here, and then say only that it failed to connect.
    if "://" not in address and not resolve_name("ray._private.services.find_node_ids")():
        head = "HOST:PORT" if address == "auto" else address
        raise InputError(
            f"cannot join Ray at {address}, as this machine is not a node of a cluster. "
            f"To make it one that takes no work: ray start --address {head} --num-cpus 0"
        )
    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, ImportError) as error:
        raise InputError(f"cannot join Ray at {address}: {error}".splitlines()[0]) from None
