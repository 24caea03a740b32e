"""Facts about the machine, on systems with and without Linux's /proc."""

import pytest

from warboard.benchmarks.speed import machine
from warboard.benchmarks.tournament.overhead import peak_memory


@pytest.mark.parametrize(
    ("status", "resident", "peak"),
    [
        (None, None, "unknown"),
        (b"another system's \xff format", None, "unknown"),
        (b"Name:\t\xff\nVmHWM:\t    4096 kB\nVmRSS:\t    2048 kB\n", 2 * 2**20, "4 MB"),
    ],
)
def test_memory_is_reported_where_the_system_says(monkeypatch, tmp_path, status, resident, peak):
    monkeypatch.setattr(machine, "_PROC", tmp_path)
    if status is not None:
        (tmp_path / "self").mkdir()
        (tmp_path / "self/status").write_bytes(status)
    assert machine.resident_bytes() == resident
    assert peak_memory("wwii-half", "random", 2) == peak


def test_the_processor_is_named_with_or_without_proc(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "_PROC", tmp_path)
    monkeypatch.setattr(machine.platform, "processor", lambda: "arm")
    assert machine.describe([])["processor"] == "arm"
    (tmp_path / "cpuinfo").write_text("model\t: 1\nmodel name\t: Abacus 2\n")
    assert machine.describe([])["processor"] == "Abacus 2"
