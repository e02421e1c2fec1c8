"""Starts one of the engine's functions in a process of its own."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO

import psutil

import autograder

# A BLAS thread pool does not survive a fork, and one thread keeps sums in one order.
_QUIET_LIBRARIES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "Agg",
    "CUDA_VISIBLE_DEVICES": "",
    "TORCHDYNAMO_DISABLE": "1",  # `torch.compile` then leaves a function as it is
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's `n_jobs` then starts no process
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


def launch(
    function: str, *arguments: int | str, environment: dict[str, str], **options: Any
) -> "subprocess.Popen[bytes]":
    """Call `module:function` with these arguments in a new interpreter.

    The child finds packages where we do, but not in the current folder: a student's `random.py`
    may be there.
    """
    module, name = function.split(":")
    engine = Path(autograder.__file__).absolute().parent.parent
    entries = dict.fromkeys([*(Path(entry).absolute() for entry in sys.path), engine])
    path = [str(entry) for entry in entries if entry == engine or entry != Path.cwd()]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {module} import {name}; {name}(*{arguments!a})"],
        env=environment | _QUIET_LIBRARIES | {"PYTHONPATH": os.pathsep.join(path)},
        start_new_session=True,  # Ctrl-C is for the command, which then ends its children
        **options,
    )


def exit_with(parent: int) -> None:
    """End this process when `parent` ends. Busy code would never see its channel close."""

    def wait() -> None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def take_standard_streams(*silenced: int) -> tuple[BinaryIO, BinaryIO]:
    """Keep standard input and output as a channel, so that nothing printed can mix with it."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in silenced:
        os.dup2(null, descriptor)
    os.close(null)
    return streams
