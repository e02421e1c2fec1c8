import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# The child spends half a second of CPU time. Its parent then kills it and never waits for it.
CARELESS_PARENT = """
import os, signal, time
ready, done = os.pipe()
if child := os.fork():
    os.read(ready, 1)
    os.kill(child, signal.SIGKILL)
else:
    while time.process_time() < 0.5:
        pass
    os.write(done, b"+")
    signal.pause()
"""
MEASURE = """
import json, pathlib, sys
from benchmarks.measure import measure
usage = measure([[sys.executable, "-c", sys.argv[1]]], pathlib.Path(sys.argv[2]), {})
print(json.dumps(usage._asdict()))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark is for Linux")
def test_a_killed_orphans_cpu_time_is_counted(tmp_path):
    # In a process of its own, since measuring adopts and reaps every child.
    command = [sys.executable, "-c", MEASURE, CARELESS_PARENT, tmp_path]
    usage = json.loads(subprocess.check_output(command, cwd=ROOT))
    assert usage["cpu"] >= 0.5
    assert usage["peak_mb"] > 0
