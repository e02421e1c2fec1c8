"""Starts the shell and imports an assignment's libraries, once for the whole class."""

import contextlib
import importlib
import os
import sys
import tempfile
import warnings
from collections.abc import Iterable

from traitlets.config import Config

from autograder.worker.notebooks.messages import RunCell
from autograder.worker.notebooks.outputs import PICTURE_TYPES, Publisher, ResultHook
from autograder.worker.notebooks.shell import Compiler, Shell
from autograder.worker.warm_up import warm_up

# Each of these cells pays for a first use, if its library has been imported.
_TOURS = {
    "numpy": "import numpy as np\nprint(np.eye(2))\nnp.testing.assert_allclose(1, 1)\nnp.ones(2)",
    "math": "assert False",
    "matplotlib": "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1], label='$x$')"
    "\nplt.legend()",
    "torch": "import torch\nx = torch.ones(2, requires_grad=True)\nx.sum().backward()\n"
    "torch.optim.Adam([x]).step()\ntorch.testing.assert_close(x, x)\nx",
}


def warm_shell(modules: Iterable[str]) -> None:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    for name in ("numpy.testing", "unittest", *modules):
        # The notebook's own import then fails in the same way, where the cause can be told.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    if torch := sys.modules.get("torch"):
        warm_up("torch")
        torch.backends.mkldnn.enabled = True  # as in a kernel
    config = Config()
    config.HistoryManager.enabled = False
    config.DisplayFormatter.active_types = ["text/plain", *PICTURE_TYPES]
    with tempfile.TemporaryDirectory(prefix="autograder-") as profile:
        shell = Shell.instance(
            config=config,
            ipython_dir=profile,
            compiler_class=Compiler,
            displayhook_class=ResultHook,
            display_pub_class=Publisher,
            display_page=True,
        )
        shell.db = {}
        shell.prepare()
        for library, text in _TOURS.items():
            if library in sys.modules:
                request = RunCell(number=0, text=text, own=False, is_test=True)
                with contextlib.redirect_stdout(None):
                    shell.answer(request.model_dump_json().encode())
        shell.reset()  # type: ignore[no-untyped-call]
    shell.warning_filters = list(warnings.filters)
