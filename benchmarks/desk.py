"""Times the marking desk in Chromium, on a synthetic class.

    python -m benchmarks.desk [--students 1000] [--answers 50] [--keep FOLDER]

Forty synthetic `core` notebooks are graded, and their results are dealt out under new names, each
with written answers of its own. Six markers have already marked six of the seven questions with
the rubric. One of them then marks the last by keyboard.

The desk has opened when its overview has loaded, counted from the start of the command. The next
answer has appeared at the first frame that holds it, counted from the key that saved the last.
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from autograder.course.model import Course
from autograder.desk.marking import SAVE, Marking
from autograder.disk import write_whole
from autograder.gradebook import rubric
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.mark_book import NewMark
from autograder.grading.folder import RunFolder, RunInfo
from benchmarks.term import AUTOGRADER, MARKERS, graded_samples, make_course
from tests.browser import chromium

FORMULAS = (r"$\delta_j = z_j(1-z_j)\sum_k V_{jk}\delta_k$", r"$\frac{\lambda}{\lambda+\alpha}$")
TIMER = """() => {
    window.times = [];
    addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
    new MutationObserver(() => requestAnimationFrame(() => times.push(performance.now() - pressed)))
        .observe(document.body, {childList: true});
}"""


def write_run(course: Course, folder: RunFolder, students: int) -> None:
    rng, samples = random.Random(0), graded_samples(course)
    guides = (path.read_text() for path in sorted(course.root.glob("solutions/*/marking.md")))
    sentences = re.findall(r"[A-Z][^.|#]{30,}\.", " ".join(guides))
    folder.save_info(RunInfo(assignment="hw1", course=str(course.root), finished=True, own_seed=""))
    for n in range(students):
        result = rng.choice(samples).model_copy(update={"student": f"s{n}"}, deep=True)
        for exercise in result.exercises:
            for answer in exercise.written_answers.values():
                answer.text = " ".join([*rng.sample(sentences, 5), *FORMULAS])
        write_whole(folder.student_dir(result.student) / "result.json", result.to_json())


def mark_most(folder: RunFolder) -> None:
    marking = Marking(GradedRun(folder, None))
    written = [question for question in marking.questions.values() if question.written]
    for question in written[1:]:
        items = question.guide[1]
        marking.run.reader.rubric.start("marker-0", question.item, items)
        columns = {SAVE: "s0", rubric.COLUMN: rubric.applied_cell(items[:1])}
        marks = [
            NewMark(s, question.item, items[0].points, columns=columns) for s in marking.run.results
        ]
        for at in range(MARKERS):
            marking.book.append(f"marker-{at}", marks[at::MARKERS])


def time_desk(run: Path, answers: int) -> None:
    command = [*AUTOGRADER, "mark", str(run), "--no-browser", "--port", "0"]
    with chromium() as browser:
        page = browser.new_page()
        cookie = {"name": "desk-marker", "value": "marker-0", "url": "http://127.0.0.1"}
        page.context.add_cookies([cookie])
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                process = psutil.Process(server.pid)
                page.goto(server.stdout.readline().split()[-1])
                opened, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2])
                print(f"the desk opens: {opened:.2f} s, {cpu:.2f} s of its CPU")
                start = time.perf_counter()
                page.keyboard.press("Enter")
                page.wait_for_selector("#answer:focus")
                print(f"a question's first answer: {1000 * (time.perf_counter() - start):.0f} ms")
                page.evaluate(TIMER)
                cpu = sum(process.cpu_times()[:2])
                for _ in range(answers):
                    shown = page.query_selector("main")
                    page.keyboard.press("1")
                    page.keyboard.press("Enter")
                    shown.wait_for_element_state("hidden")
                    page.wait_for_timeout(100)
                times, cpu = page.evaluate("times"), sum(process.cpu_times()[:2]) - cpu
                print(
                    f"save and next answer: median {statistics.median(times):.0f} ms, 95th "
                    f"percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms, "
                    f"{1000 * cpu / answers:.0f} ms of the desk's CPU"
                )
                print(f"the desk's memory: {process.memory_info().rss / 2**20:.0f} MB")
            finally:
                server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the marking desk.")
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--answers", type=int, default=50, help="How many to mark.")
    parser.add_argument("--keep", type=Path, help="A folder in which to leave or find the class.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = options.keep or Path(scratch)
        folder = RunFolder(root / "runs" / "hw1")
        if not folder.path.exists():
            write_run(make_course(root, 1), folder, options.students)
            mark_most(folder)
        time_desk(folder.path, min(options.answers, options.students))


if __name__ == "__main__":
    main()
