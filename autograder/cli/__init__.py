"""The `autograder` command: arguments in, output out."""

import atexit
import gc
import importlib.util
import os
import signal
import sys
import threading

import typer

from autograder import __version__
from autograder.cli.common import print_error, restart_if_ascii
from autograder.course.errors import CannotConfine, GraderFault, UserError

# Each is a module of this package, with a function `command` or a group of them, `app`.
COMMANDS = (
    "grade",
    "mark",
    "export",
    "marks",
    "similarity",
    "viva",
    "adopt",
    "release",
    "nbgrader",
    "import",
    "check",
    "submit",
    "verify",
    "init",
    "new",
)
_SIGNALS = {KeyboardInterrupt: signal.SIGINT, SystemExit: signal.SIGTERM}


def _root(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Mark deep-learning exercises in a sandbox, and name the student's mistake."""
    if version:
        print(__version__)
        raise typer.Exit


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_root)
    # A handout's copy of the engine has only the student's commands.
    present = [name for name in COMMANDS if importlib.util.find_spec(f"{__name__}.{name}")]
    # Importing only the command that runs keeps start-up short.
    for name in [name for name in present if [name] == arguments[:1]] or present:
        module = importlib.import_module(f"{__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def _stop_again(dropped: "sys.UnraisableHookArgs") -> None:
    """Repeat a signal that came during a finaliser, where Python drops its exception."""
    if number := _SIGNALS.get(dropped.exc_type):
        timer = threading.Timer(0.05, os.kill, (os.getpid(), number))
        timer.daemon = True
        timer.start()
    else:
        sys.__unraisablehook__(dropped)


def main() -> None:
    restart_if_ascii()
    # Ending by an exception lets every command remove its temporary folders.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.unraisablehook = _stop_again
    # A short command spends much of its time on what it never needs: collecting garbage while it
    # imports and again as it exits, starting BLAS threads, and looking for pydantic's plugins.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        build_app(sys.argv[1:])(prog_name="autograder")
    except CannotConfine as cause:
        print_error(UserError(cause.explained("pass --unconfined")))
        sys.exit(2)
    except (UserError, GraderFault, OSError) as error:
        print_error(error)
        sys.exit(2)
