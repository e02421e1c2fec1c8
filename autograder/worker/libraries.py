"""Keeps libraries from needing what a worker lacks: other processes, /dev/shm and /proc."""

import contextlib
import copy
import importlib
import sys
import threading
from multiprocessing.context import BaseContext
from typing import Any


def lock_without_semaphores() -> None:
    """Let multiprocessing's ThreadPool work, whose semaphore would need a file in /dev/shm."""
    BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign,assignment,return-value]


def find_libraries_without_proc() -> None:
    """Let threadpoolctl, and so scikit-learn's k-means, list libraries as it does with no /proc."""
    with contextlib.suppress(ImportError):
        vars(importlib.import_module("threadpoolctl"))["_HAS_PROCFS"] = False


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
