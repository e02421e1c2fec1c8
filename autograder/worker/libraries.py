"""Keeps libraries from needing what a worker lacks: other processes, a GPU, /dev/shm and /proc."""

import contextlib
import copy
import importlib
import sys
import threading
from typing import Any

_BEFORE_ANY_GPU = 11  # among torch's readers of devices, the CPU's has the priority 10


def lock_without_semaphores() -> None:
    """Let multiprocessing's locks and ThreadPool work. A semaphore needs a file in /dev/shm."""
    from multiprocessing import synchronize

    def of_threads(name: str) -> Any:
        return lambda *args, ctx: getattr(threading, name)(*args)

    names = ("Lock", "RLock", "Semaphore", "BoundedSemaphore", "Event", "Condition", "Barrier")
    vars(synchronize).update({name: of_threads(name) for name in names})


def find_libraries_without_proc() -> None:
    """Let threadpoolctl, and so scikit-learn's k-means, list libraries as it does with no /proc."""
    with contextlib.suppress(ImportError):
        vars(importlib.import_module("threadpoolctl"))["_HAS_PROCFS"] = False


def load_weights_on_cpu() -> None:
    """Make `torch.load` leave on the CPU what was saved from a GPU, as `map_location` would."""
    sys.modules["torch"].serialization.register_package(
        _BEFORE_ANY_GPU,
        lambda _: None,
        lambda storage, device: storage if device.startswith(("cuda", "mps", "xpu")) else None,
    )


def load_data_in_process() -> None:
    """Make a `DataLoader` give its batches itself, whatever its `num_workers` says."""
    if data := sys.modules.get("torch.utils.data"):
        batches = data.DataLoader.__iter__

        def own_batches(loader: Any) -> Any:
            if loader.num_workers:
                loader = copy.copy(loader)
                loader.num_workers = loader.timeout = 0
            return batches(loader)

        data.DataLoader.__iter__ = own_batches
