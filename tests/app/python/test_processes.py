"""The drivers' start on several threads, and their absence in a fork."""

import subprocess
import sys

import pytest

START = """
import os, signal, numpy as np, parfocal
from concurrent.futures import ThreadPoolExecutor
from parfocal.clij2fft.richardson_lucy import richardson_lucy
ones = np.ones((6, 12, 16))
blur = lambda: np.allclose(parfocal.filters.blur(ones, 1, device=parfocal.devices()[-1]["id"]), 1)
solve = lambda: np.allclose(richardson_lucy(ones, ones[:3, :5, :5], 2), 1)
"""


def succeeds(script):
    return subprocess.run([sys.executable, "-W", "ignore", "-c", START + script], timeout=300).returncode == 0


@pytest.mark.parametrize("calls", ["[blur] * 4", "[solve] * 4", "[blur, solve] * 2"])
def test_the_first_calls_may_come_at_once(calls):
    assert succeeds(f"assert all(ThreadPoolExecutor(4).map(lambda call: call(), {calls}))")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks by default.")
@pytest.mark.parametrize("first", ["blur", "solve"])
def test_a_fork_uses_the_processor(first):
    child = "signal.alarm(60); os._exit(0 if blur() and solve() else 1)"
    assert succeeds(f"{first}()\nif os.fork() == 0: {child}\nassert os.wait()[1] == 0")


def test_a_driver_that_crashes_in_its_first_test_ends_only_that_test(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("PARFOCAL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "pocl"))
    monkeypatch.setenv("PATH", str(tmp_path))  # Debian's PoCL aborts where it finds no linker.
    tests = [result for found in cli("devices", "--test")["devices"] for result in found["self_test"].values()]
    assert "passed" in tests
    if not any("crashed" in result for result in tests):
        pytest.skip("No driver here crashes without a linker.")
