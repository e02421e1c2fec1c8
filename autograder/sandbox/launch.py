"""Starts one of the engine's modules in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import autograder

# A BLAS thread pool does not survive a fork, and one thread keeps sums in one order.
_QUIET_LIBRARIES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "Agg",
    "CUDA_VISIBLE_DEVICES": "",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


def launch(
    module: str, *arguments: str, environment: dict[str, str], **options: Any
) -> "subprocess.Popen[bytes]":
    """The child finds packages where we do, but not in the current folder: a student's
    `random.py` may be there."""
    engine = Path(autograder.__file__).absolute().parent.parent
    entries = dict.fromkeys([*(Path(entry).absolute() for entry in sys.path), engine])
    path = [str(entry) for entry in entries if entry == engine or entry != Path.cwd()]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env=environment | _QUIET_LIBRARIES | {"PYTHONPATH": os.pathsep.join(path)},
        start_new_session=True,  # Ctrl-C is for the command, which then ends its children
        **options,
    )
