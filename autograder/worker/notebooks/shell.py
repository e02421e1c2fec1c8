"""IPython's shell, without a kernel around it. It runs one notebook's cells as they are sent."""

import ast
import contextlib
import linecache
import logging
import os
import random
import re
import signal
import sys
import traceback
import warnings
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList

from autograder.worker.errors import describe
from autograder.worker.notebooks.assertions import Assertions
from autograder.worker.notebooks.messages import MAX_FRAMES, Begin, Raised, Ran, RunCell
from autograder.worker.notebooks.outputs import Outputs, Stream, encodable

_CELL_FILE = re.compile(r"<cell (\d+)>")
_NO_SHELL = "[Shell commands are not run when a notebook is graded.]\n"
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class Compiler(CachingCompiler):
    """Names a cell's code by the cell's number, by which a traceback leads back to it."""

    cell = 0
    entered = False

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        # A magic such as `%%capture` runs its body as a cell within the cell.
        name = f"<cell {self.cell}>" if not self.entered else f"<magic {self.cell}-{number}>"
        self.entered = True
        return name


class Shell(InteractiveShell):
    compile: Any
    warning_filters: Any = ()  # as they were once the libraries had been imported

    def prepare(self) -> None:
        """Make what every cell needs. This is done once, before any worker is forked."""
        self.outputs, self._ran = Outputs(), Ran(finished=False)
        self._own_files: set[str] = set()
        self._running = False
        self._assertions = Assertions(self._own_files.__contains__)
        self._assertions.replaced("", {})
        self._stdout = Stream(1, lambda text: self.outputs.add("stdout", text))
        self._stderr = Stream(2, self._on_stderr)

    def begin(self, request: bytes | bytearray) -> bytes:
        """Set the process up as a kernel would be, but with seeded generators."""
        begin = Begin.model_validate_json(request)
        os.chdir(begin.folder)
        self._own_files.update(str(Path.cwd() / name) for name in begin.own_modules)
        packages = (at for at, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(packages, 0), "")
        sys.path_importer_cache.pop(begin.folder, None)
        sys.stdout, sys.stderr = self._stdout, self._stderr
        sys.setrecursionlimit(3000)
        signal.signal(signal.SIGINT, self._on_interrupt)
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        os.environ.pop("MPLCONFIGDIR", None)
        warnings.filters[:] = self.warning_filters  # type: ignore[index]
        np.seterr(all="warn", under="ignore")
        random.seed(begin.seed)
        np.random.seed(begin.seed)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(begin.seed)
        return b""

    def answer(self, request: bytes | bytearray) -> bytes:
        return self.run(RunCell.model_validate_json(request)).model_dump_json().encode()

    def run(self, cell: RunCell) -> Ran:
        self.outputs, self._ran = Outputs(), Ran(finished=False)
        self.compile.cell, self.compile.entered = cell.number, False
        if cell.own:
            self._own_files.add(f"<cell {cell.number}>")
        if cell.is_test:
            self._ran.replaced = self._assertions.replaced(cell.text, self.user_ns)
        text = self._definitions(cell.text) if cell.definitions_only else cell.text
        try:
            self._running = True
            result = self.run_cell(text, store_history=True)  # type: ignore[no-untyped-call]
            self._running = False
            self._ran.finished = result.success
        except BaseException:  # an interrupt that IPython's own code has met
            self._running = False
            self.showtraceback()
        self._ran.outputs, self._ran.value = self.outputs.take(), self.outputs.value
        return self._ran

    def _definitions(self, text: str) -> str:
        """Blank all of a cell but its definitions, and its assignments that call nothing."""
        try:
            lines = self.transform_cell(text).split("\n")  # type: ignore[no-untyped-call]
            statements = ast.parse("\n".join(lines)).body
        except (SyntaxError, ValueError, RecursionError):
            return ""
        for statement in statements:
            calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
            is_plain = isinstance(statement, ast.Assign) and not calls
            if not (is_plain or isinstance(statement, _DEFINITIONS)):
                for at in range(statement.lineno - 1, statement.end_lineno or 0):
                    lines[at] = "#"
        return "\n".join(lines)

    def _on_interrupt(self, *_: object) -> None:
        if self._running:
            raise KeyboardInterrupt

    def _on_stderr(self, text: str) -> None:
        """Note a write that fails a test: one that is no warning, and none of the student's."""
        self.outputs.add("stderr", text)
        if text.strip() and not self._ran.complained:
            frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
            self._ran.complained = not any(map(self._excuses, frames))

    def _excuses(self, frame: FrameType) -> bool:
        module, file = frame.f_globals.get("__name__"), frame.f_code.co_filename
        if module == "logging" and (record := frame.f_locals.get("record")):
            return bool(record.levelno <= logging.WARNING)
        return module in ("warnings", "_py_warnings") or file in self._own_files

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Record an error. IPython's own traceback takes longer to draw than most cells to run."""
        if (error := (exc_tuple or sys.exc_info())[1]) is None:
            return
        places = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno or 0))
        places = [(file, line or 0) for file, line in places if _CELL_FILE.fullmatch(file)]
        if len(places) > MAX_FRAMES:
            places = places[: MAX_FRAMES // 2] + places[-MAX_FRAMES // 2 :]
        told = describe(error)
        self._ran.raised = self._ran.raised or Raised(
            type_name=encodable(told.type_name[:100]),
            text=encodable(error.msg or "" if isinstance(error, SyntaxError) else told.text)[:600],
            frames=[(int(file[6:-1]), line) for file, line in places],
            cause="exception" if told.cause == "parameters" else told.cause,
        )
        lines = [f"{f[1:-1]}, line {n}: {linecache.getline(f, n).strip()}\n" for f, n in places]
        self.outputs.add("error", f"{''.join(lines)}{told.type_name}: {told.text}")

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def _tee(self, channel: str) -> Any:
        """Keep no second copy of what is printed, which would have no limit."""
        return contextlib.nullcontext()

    def system(self, cmd: str) -> None:
        """Pass over a `!command`. As when one fails in a kernel, the cell goes on."""
        self._ran.used_shell = True
        self.outputs.add("stdout", _NO_SHELL)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self.system(cmd)
        return SList() if split else ""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """Draw every figure into the output, since there is no window and no browser."""
        return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

    def ask_exit(self) -> None:
        pass
