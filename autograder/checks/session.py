"""Keeps one pytest session open, so that a suite is collected once and run for every student."""

import contextlib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pytest

from autograder.checks import plugin
from autograder.course.errors import GraderFault
from autograder.worker.settings import seed_generators

T = TypeVar("T")

_UNUSED_PLUGINS = """
cacheprovider capture doctest faulthandler junitxml legacypath logging pastebin stepwise terminal
terminalprogress threadexception unittest unraisableexception warnings
"""


def _value_of(mark: pytest.Mark, default: Any) -> Any:
    return next(iter((*mark.args, *mark.kwargs.values())), default)


class Check:
    def __init__(self, item: pytest.Function, session: "Session") -> None:
        self._item = item
        self._session = session
        self.path = item.path
        self.name = plugin.check_name(item)
        docstring = inspect.getdoc(item.function) or ""
        self.title = " ".join(docstring.partition("\n\n")[0].split())
        void = item.get_closest_marker("void")
        self.void_reason = str(_value_of(void, "it was faulty")) if void else None
        marks, weight = item.get_closest_marker("marks"), item.get_closest_marker("weight")
        self.marks = str(_value_of(marks, "?")) if marks else ""
        self.weight: float = _value_of(weight, 0) if weight else 1
        if type(self.weight) not in (int, float) or not 0 < self.weight <= 1000:
            raise GraderFault(f"{self.path}: give `{self.name}` a weight above 0, and up to 1000")
        situation = item.get_closest_marker("situation")
        self.situation = str(_value_of(situation, "")) if situation else ""
        self.uses_reference = "reference" in item.fixturenames
        self._parameters: dict[str, Any] = getattr(getattr(item, "callspec", None), "params", {})
        self._arguments: list[str] | None = None  # their names, once pytest is not needed

    @property
    def is_plain(self) -> bool:
        """Whether its runs have shown that it takes only our fixtures and its own parameters.

        Such a check is called directly, since pytest takes longer than most bodies do.
        """
        return self._arguments is not None

    def run(self, sides: plugin.Sides) -> BaseException | None:
        """Run it with all its fixtures anew. None means that its body ran to the end."""
        with warnings.catch_warnings(action="ignore"):
            if self._arguments is None:
                return self._run_by_pytest(sides)
            values = plugin.begin(sides, self.name) | self._parameters
            try:
                self._item.obj(**{name: values[name] for name in self._arguments})
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt):
                    raise
                return error
        return None

    def _run_by_pytest(self, sides: plugin.Sides) -> BaseException | None:
        item, phases = self._item, self._session.phases
        item.stash[plugin.SIDES] = sides
        phases.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        if "call" in phases and self._took_only(item.stash[plugin.FIXTURES] | self._parameters):
            self._arguments = [
                n for n in inspect.signature(item.obj).parameters if n in item.fixturenames
            ]
        error = next(filter(None, phases.values()), None)
        return error or (None if "call" in phases else GraderFault("the check did not run"))

    def _took_only(self, known: dict[str, Any]) -> bool:
        """Say whether pytest did nothing for the last run but pass in some of these values."""
        hooks = self._item.config.pluginmanager.list_name_plugin()
        return (
            self._item.cls is None
            and not any(name.endswith("conftest.py") for name, _ in hooks)
            and all(
                name == "request" or (name in known and known[name] is value)
                for name, value in self._session.arguments.items()
            )
            and "request" not in inspect.signature(self._item.obj).parameters
        )


class Session:
    """A pytest plugin that takes over from the test loop."""

    def __init__(self, work: Callable[["Session"], Any]) -> None:
        self._work = work
        self._problems: list[str] = []
        self._folders: dict[Path, pytest.Dir] = {}
        # A second collection would find an iterator of cases, such as a `zip`, used up.
        self._collected: dict[Path, list[Check]] = {}
        self.phases: dict[str, BaseException | None] = {}
        self.arguments: dict[str, Any] = {}  # the value of each fixture in the last run
        self.result: Any = None
        self.error: BaseException | None = None

    def collect(self, path: Path, importable: Sequence[Path], public: bool) -> list[Check]:
        """Collect a suite, which may import the modules in the folders `importable`.

        Only a `public` suite's asserts explain themselves, since that shows their values.
        """
        if path in self._collected:
            return [*self._collected[path]]
        if not path.is_file():
            raise GraderFault(f"{path} is missing")
        self._problems.clear()
        seed_generators(0)  # a suite may draw its parameters as it is imported
        try:
            with _importing(importable, path.parent, self._rewriter if public else None):
                items = list(self._pytest.perform_collect([str(path)]))
        except pytest.UsageError as error:
            self._problems.append(str(error))
        if self._problems:
            raise GraderFault(f"{path} could not be collected:\n{self._problems[0]}")
        self._collected[path] = [Check(i, self) for i in items if isinstance(i, pytest.Function)]
        return [*self._collected[path]]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool:
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Dir:
        """Give every collection the same node, since a conftest's fixtures belong to the first."""
        if path not in self._folders:
            self._folders[path] = pytest.Dir.from_parent(parent, path=path)
        return self._folders[path]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._pytest, plugins = session, session.config.pluginmanager
        self._rewriter = plugins.rewrite_hook
        sys.meta_path.remove(self._rewriter)  # type: ignore[arg-type]
        plugins.unregister(name="assertion")  # its long comparisons need pytest's terminal
        try:
            self.result = self._work(self)
        except BaseException as error:
            self.error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Function) -> None:
        self.arguments = dict(item.funcargs)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._problems.append("\n".join(report.longreprtext.splitlines()[-6:]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception itself. pytest's own report is slow, and quotes the source."""
        self.phases[call.when] = call.excinfo and call.excinfo.value
        outcome: Any = "failed" if call.excinfo else "passed"
        phase: Any = call.when
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, phase)


@contextlib.contextmanager
def _importing(folders: Sequence[Path], own: Path, finder: Any) -> Iterator[None]:
    """Import from folders for a while, and then forget their modules and those of `own`.

    Two exercises may each have a module of one name.
    """
    before = set(sys.modules), sys.path[:], sys.meta_path[:], sys.dont_write_bytecode
    sys.path += map(str, folders)
    sys.meta_path[:0] = [finder] if finder else []
    # Bytecode is keyed by whole seconds, so a suite edited twice in one would be stale.
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        known, sys.path[:], sys.meta_path[:], sys.dont_write_bytecode = before
        tops = {path.stem for folder in (*folders, own) for path in folder.iterdir()}
        for name in sys.modules.keys() - known:
            if name.partition(".")[0] in tops:
                del sys.modules[name]


def with_session(course_root: Path, work: Callable[[Session], T]) -> T:
    """Call `work` inside a pytest session that no setting of the user's can change."""
    session = Session(work)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    # No conftest.py above the course's two folders is read. A handout has only one of them.
    boundary = next(filter(Path.is_dir, [course_root / "solutions"]), course_root / "exercises")
    arguments = [
        *("-c", os.devnull, "--rootdir", str(course_root)),
        *("--import-mode=importlib", "--confcutdir", str(boundary)),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        str(course_root / "course.yaml"),  # a folder's conftest.py would be read too early
    ]
    status = pytest.main(arguments, plugins=[plugin, session])
    if session.error:
        raise session.error
    if not hasattr(session, "_pytest"):
        raise GraderFault(f"pytest could not start (status {int(status)})")
    return session.result  # type: ignore[no-any-return]
