"""A Ray that cannot be kept to this machine is refused. Ray here is a stand-in with no sockets."""

import os
import signal
import sys
from types import ModuleType, SimpleNamespace
from unittest import mock

import pytest

from warboard.benchmarks import cluster
from warboard.configs import InputError

CONSTANTS, NODE = "ray._private.ray_constants", "ray._private.node"
SERVICES = "ray._private.services"


@pytest.fixture
def ray(monkeypatch):
    for name in ("ray", "ray._private", CONSTANTS, NODE, SERVICES):
        module = ModuleType(name)
        module.__path__ = []
        monkeypatch.setitem(sys.modules, name, module)
    ray, dashboard = sys.modules["ray"], mock.Mock()
    sys.modules[CONSTANTS].ENABLE_RAY_CLUSTER = True
    sys.modules[NODE].Node = SimpleNamespace(start_api_server=dashboard)

    def init(**options):
        sys.modules[NODE].Node.start_api_server()
        ray.begun = {
            "any interface": sys.modules[CONSTANTS].ENABLE_RAY_CLUSTER,
            "workers on any interface": os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] != "0",
            "statistics": os.environ["RAY_USAGE_STATS_ENABLED"] != "0",
            "dashboard": dashboard.called,
            "looks for a TPU": options["resources"] != {"TPU": 0},
        }

    ray.__version__, ray.is_initialized = "9.9", lambda: False
    ray.init, ray.shutdown = mock.Mock(side_effect=init), mock.Mock()
    ray.nodes = lambda: [{"NodeManagerAddress": "127.0.0.1"}]
    return ray


def test_the_guard_is_in_force_as_ray_starts_and_is_then_lifted(ray):
    with cluster.connect("local"):
        assert [name for name, happened in ray.begun.items() if happened] == []
    ray.shutdown.assert_called_once()
    assert sys.modules[CONSTANTS].ENABLE_RAY_CLUSTER is True


@pytest.mark.parametrize(
    ("address", "module", "name"),
    [
        ("local", CONSTANTS, "ENABLE_RAY_CLUSTER"),
        ("localhost:1", CONSTANTS, "ENABLE_RAY_CLUSTER"),
        ("local", NODE, "Node"),
        ("local", CONSTANTS, None),
        ("local", NODE, None),
    ],
)
def test_a_ray_without_what_the_guard_needs_is_never_started(
    ray, monkeypatch, address, module, name
):
    if name is None:
        monkeypatch.setitem(sys.modules, module, None)
    else:
        delattr(sys.modules[module], name)
    with (
        pytest.raises(InputError, match=rf"Ray 9\.9 cannot be kept to this machine.*{module}"),
        cluster.connect(address),
    ):
        pass
    ray.init.assert_not_called()


def test_a_ray_that_ignores_the_guard_is_shut_down(ray):
    ray.nodes = lambda: [{"NodeManagerAddress": "192.0.2.1"}]
    with pytest.raises(InputError, match=r"took the address 192\.0\.2\.1"), cluster.connect():
        pass
    ray.shutdown.assert_called_once()


@pytest.mark.parametrize("address", ["localhost:6379", "auto"])
def test_a_machine_that_is_no_node_is_told_how_to_become_one(ray, address):
    sys.modules[SERVICES].find_node_ids = set
    with pytest.raises(InputError, match="ray start --address"), cluster.connect(address):
        pass
    ray.init.assert_not_called()


def test_the_programs_handler_of_sigterm_outlives_rays_start(ray):
    ray.init.side_effect = lambda **_: signal.signal(signal.SIGTERM, sys.exit)
    usual = signal.signal(signal.SIGTERM, own := mock.Mock())
    try:
        with cluster.connect("local"):
            assert signal.getsignal(signal.SIGTERM) is own
    finally:
        signal.signal(signal.SIGTERM, usual)
