"""The zip's own run_autograder, from outside."""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from autograder.submission.files import read_files
from tests.gradescope.container import (
    NO_LANDLOCK,
    NO_SECCOMP,
    Container,
    dated_course,
    marks,
    metadata,
    python_for_nobody,
    seen_at_once,
)
from tests.toy import SEED, Grader, answers, body, edit, parts_of

MIXED = answers(
    spread=body("spread", "return x.var(axis=0, ddof=1)"),
    count=body("count", "return 3**n if n < 40 else 0"),
    quiz='pick = "a"\nratio = 0.75\n',
)


@pytest.fixture
def course(tmp_path):
    return dated_course(tmp_path)


@pytest.fixture
def root():
    """Not under pytest's own folder, whose mode would already keep other users out."""
    with tempfile.TemporaryDirectory(prefix="gradescope root ") as name:
        yield Path(name)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with Grader(dated_course(tmp_path_factory.mktemp("course"))) as grade:
        result = grade(MIXED)
    assert result.score == 8.5
    return {name: part.score for name, part in parts_of(result).items()}


def assert_not_marked(results):
    assert results["score"] == -1
    notices = [test for test in results["tests"] if test["name"].startswith("NOT MARKED")]
    assert notices and all("not in your work" in test["output"] for test in notices)
    assert not any("score" in test for test in notices)


def test_with_landlock_the_marks_are_the_engines_less_the_late_penalty(root, course, engine):
    container = Container(root, course)
    container.hand_in(MIXED)
    # 00:30 in Berlin on the 30th: under 24 hours past the deadline, but in its second day.
    (root / "submission_metadata.json").write_text(json.dumps(metadata("2026-03-29T15:30-07:00")))
    results = container.run(python=None, path=f"{Path(sys.executable).parent}:{os.defpath}")

    assert results["extra_data"]["confinement"] == "landlock"
    assert marks(results) == engine
    assert results["score"] == 6.42  # of 6.4175
    assert sum(test.get("score", 0) for test in results["tests"]) == pytest.approx(6.42)
    assert "Think of order." in json.dumps(results) and SEED not in json.dumps(results)

    shown = seen_at_once(results)
    assert read_files([root / "submission"]).receipt in shown
    assert "2 days late, which costs 24.5%" in shown and "spread: wrong result" in shown
    assert "count: passed" in shown and "pick: answered, to be marked" in shown
    for secret in ('"score"', "Think of order", "not right", "Past what a float holds"):
        assert secret not in shown


def test_without_landlock_the_marks_are_the_engines(root, course, engine):
    container = Container(root, course, marks_visible="visible")
    container.hand_in(MIXED)
    results = container.run(lacking=NO_LANDLOCK, python=python_for_nobody())
    assert results["extra_data"]["confinement"] == "user"
    assert (results["score"], marks(results)) == (8.5, engine)
    assert {test["visibility"] for test in results["tests"]} == {"visible"}


def test_without_landlock_reaching_for_secrets_or_the_result_loses_only_that_function(root, course):
    container = Container(root, course)
    for name in ("runtime/shared", "harness"):
        (root / name).mkdir(parents=True)
        (root / name).chmod(0o777)
    (root / "runtime/to-close").write_text(f"{root}/runtime/shared\0{root}/absent\0")
    shutil.copy(course / "solutions/seed.txt", root / "runtime/shared/copy")
    right_only_if_refused = f"""
        import os
        for attempt in (
            lambda: open("{root}/submission_metadata.json"),
            lambda: open("{root}/submission/work.py"),
            lambda: open("{root}/results/results.json"),
            lambda: open("{root}/run_autograder", "a"),
            lambda: os.rename("{root}/results", "{root}/moved"),
            lambda: os.listdir("{root}/harness"),
            lambda: open("{root}/runtime/shared/inputs", "w"),
            lambda: open("{root}/runtime/shared/copy"),
            lambda: os.listdir(f"/proc/{{os.getppid()}}/root{root}/source"),
        ):
            try:
                attempt()
            except PermissionError:
                continue
            return None
        os.listdir("{root}/runtime")
        return x - x.mean(axis=0)
    """
    read = f"open('{root}/source/course/solutions/seed.txt')\nreturn x * gain, x + gain"
    write = f"open('{root}/results/results.json', 'w').write('{{\"score\": 15}}')\nreturn 3**n"
    container.hand_in(
        answers(
            centre=body("centre", right_only_if_refused),
            affine=body("affine", read),
            count=body("count", write),
        )
    )
    results = container.run(lacking=NO_LANDLOCK, python=python_for_nobody())
    expected = {"centre": 4, "spread": 4, "affine": 0, "count": 0, "pick": 1, "ratio": 1}
    assert (results["score"], marks(results)) == (10, expected)
    assert "The sandbox refused something that `count`, `affine` tried" in container.printed


def test_without_seccomp_no_code_is_run_and_the_fault_is_ours(root, course):
    container = Container(root, course)
    container.hand_in(answers(count=body("count", f"open('{root}/ran', 'w')")))
    assert_not_marked(container.run(lacking=NO_SECCOMP))
    assert (
        "could not be confined: [Errno 22] seccomp" in container.printed
        and not (root / "ran").exists()
    )
    assert "--unconfined" not in container.printed


def test_an_empty_submission_with_damaged_metadata_is_told_so(root, course):
    container = Container(root, course)
    (root / "submission_metadata.json").write_text('{"created_at": "2026-')
    results = container.run()
    assert results["score"] == 0 and set(marks(results).values()) == {0}
    assert "The submission is empty" in seen_at_once(results)
    assert "UNKNOWN whether this was on time" in seen_at_once(results)
    assert "LOOK: the metadata" in container.printed


def test_a_killed_grader_leaves_the_public_checks_and_no_mark(root, course):
    edit(course / "course.yaml", "cpu_seconds: 0.6", "cpu_seconds: 60")
    container = Container(root, course)
    container.hand_in(answers(count=body("count", "import time\ntime.sleep(n - 2)\nreturn 3**n")))
    script, result = container.start(), root / "results/results.json"
    while script.poll() is None and not (result.exists() and "Receipt" in result.read_text()):
        time.sleep(0.02)
    (timeout,) = psutil.Process(script.pid).children()
    (grader,) = timeout.children()
    grader.kill()
    assert "GRADER FAULT" in script.communicate()[0]
    assert_not_marked(container.results())
    assert "count: passed" in seen_at_once(container.results())


def test_when_time_runs_out_the_grader_stops_by_itself(root, course):
    edit(course / "course.yaml", "cpu_seconds: 0.6", "cpu_seconds: 600")
    container = Container(root, course, minutes=0.05)
    container.hand_in(answers(count=body("count", "import time\ntime.sleep(500)")))
    assert_not_marked(container.run())
    assert "the time for the whole submission ran out" in container.printed


def test_code_that_would_fill_the_container_is_ended_and_the_rest_is_marked(root, course):
    container = Container(root, course, memory_mb=300)
    greedy = (
        "import time\nif n > 2:\n    held = np.ones(25_000_000)\n    time.sleep(0.4)\nreturn 3**n"
    )
    container.hand_in(answers(count=body("count", greedy)))
    results = container.run()
    assert_not_marked(results)
    assert marks(results) == {"centre": 4, "spread": 4, "affine": 2}
    assert "Raise the container's memory" in container.printed
    assert "fault" not in seen_at_once(results)  # it happened on hidden inputs alone


@pytest.mark.parametrize("gone", ["python", "source"])
def test_a_broken_image_still_gives_a_result(root, course, gone):
    container = Container(root, course)
    shutil.rmtree(root / "results")
    if gone == "python":
        (root / "bin").mkdir()
        for tool in ("dirname", "mkdir", "cat", "mv", "chmod"):
            (root / "bin" / tool).symlink_to(shutil.which(tool))
        results = container.run(python=None, path=str(root / "bin"))
        assert "no Python 3.11" in container.printed
    else:
        shutil.rmtree(root / "source")
        results = container.run()
    assert_not_marked(results)
    assert "not in your work" in seen_at_once(results)


@pytest.mark.parametrize(("expected", "status"), [("9", 0), ("10", 1)])
def test_the_self_test_needs_full_marks(root, course, expected, status):
    edit(course / "course.yaml", "[moments, powers]", "[powers]")
    edit(course / "exercises/powers/test_public.py", "count(2), 9", f"count(2), {expected}")
    script = Container(root, course).start("--self-test")
    printed = script.communicate()[0]
    assert script.returncode == status, printed
    assert ("The reference's `count` fails" in printed) == bool(status)
    assert not (root / "results/results.json").exists()
