"""Describes an exception of the program's for the judge, and says what kind of trouble it is."""

import dis
import errno
import traceback
from types import FrameType

from autograder.worker.protocol import Error

_FILE_PREFIX = "<statement "
_MAX_TEXT = 600
_MAX_FRAMES = 12
_CAUSES: dict[type[BaseException], str] = {
    ModuleNotFoundError: "missing_module",
    PermissionError: "refused",
    MemoryError: "memory",
    RecursionError: "recursion",
    EOFError: "input",
    SystemExit: "exit",
    SyntaxError: "syntax_error",
}
# torch and numpy raise RuntimeError or AttributeError for these, so only words tell them apart.
_LIBRARY_CAUSES = {
    "allocate memory": "memory",
    "CUDA": "no_gpu",
    "NVIDIA": "no_gpu",
    "before Module.__init__": "module_init",
    "was removed in the NumPy": "removed_name",
    "was a deprecated alias": "removed_name",
}


def file_of(index: int) -> str:
    """Name the file that a statement is compiled as, by which a traceback leads back to it."""
    return f"{_FILE_PREFIX}{index}>"


def is_in_program(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(_FILE_PREFIX)


def frame_of(frame: FrameType, line: int) -> tuple[int, int]:
    """Give the index of the statement that a frame runs, and the line in it: see under_header."""
    return int(frame.f_code.co_filename[len(_FILE_PREFIX) : -1]), line - 1


def describe(error: BaseException, was_called: bool = True) -> Error:
    """Describe an error. `was_called` says that the check got as far as calling a function."""
    frames = [
        frame_of(frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_in_program(frame) and line
    ]
    try:
        text = str(error)[:_MAX_TEXT]
        if isinstance(error, ImportError):  # it names the library's file on the grader's machine
            text = text.replace(f" ({error.path})", "")
    except BaseException:
        text = ""
    public = next(kind for kind in type(error).__mro__ if not kind.__name__.startswith("_"))
    named = error.__cause__ if _may_lack_module(error) else error
    name = named.name if isinstance(named, NameError | AttributeError | ImportError) else None
    cause = _cause(error, text, at_the_call=was_called and not frames)
    return Error(public.__name__, text, frames[-_MAX_FRAMES:], cause, str(name or "")[:_MAX_TEXT])


def _may_lack_module(error: BaseException) -> bool:
    """Say whether a name is missing after a failed `import *`: see Namespace.root_cause."""
    return isinstance(error, NameError) and isinstance(error.__cause__, ModuleNotFoundError)


def _is_own_raise(error: BaseException) -> bool:
    """Say whether a `raise` outside torch made an error. torch's own may be about a dtype."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or str(last.tb_frame.f_globals.get("__name__")).startswith("torch."):
        return False
    return dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def _cause(error: BaseException, text: str, at_the_call: bool) -> str:
    for words, cause in _LIBRARY_CAUSES.items():
        if words in text and isinstance(error, RuntimeError | AttributeError | AssertionError):
            return cause
    if isinstance(error, NotImplementedError) and _is_own_raise(error):
        return "unfinished"
    if _may_lack_module(error):
        return "missing_name"
    for kind, cause in _CAUSES.items():
        if isinstance(error, kind):
            return cause
    if isinstance(error, OSError):
        return "memory" if error.errno == errno.ENOMEM else "file"
    # A call that never entered the student's code did not fit its parameters.
    return "parameters" if isinstance(error, TypeError) and at_the_call else "exception"
