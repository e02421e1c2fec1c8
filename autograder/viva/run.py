"""Chooses the students of a run, and has a judge set each one's questions."""

from collections.abc import Callable, Mapping, Sequence

from autograder.course.errors import CannotConfine, GraderFault, UserError
from autograder.course.model import Assignment
from autograder.course.result import Result
from autograder.feedback.reports.wording import some_of
from autograder.grading.engine import Engine, in_parallel
from autograder.grading.made_from import digest_of
from autograder.grading.notebooks.handed_in import read_hand_in
from autograder.submission.work import Upload
from autograder.viva.job import set_paper
from autograder.viva.paper import Paper


def choose(
    results: Sequence[Result], named: Sequence[str], sample: int | None, seed: str
) -> list[Result]:
    """Give the `named` students and a `sample` of the others or, with neither, everyone.

    A larger sample holds a smaller one. Those who earned nothing are drawn last.
    """
    if not (named or sample):
        return list(results)
    chosen = {_named(id_, results) for id_ in named}
    others = [result for result in results if result.student not in chosen]
    others.sort(key=lambda one: (one.score == 0, _own_seed("sample", seed, one)))
    chosen.update(result.student for result in others[: sample or 0])
    return [result for result in results if result.student in chosen]


def _named(id_: str, results: Sequence[Result]) -> str:
    for result in sorted(results, key=lambda result: result.student != id_):
        if id_.casefold() in (result.student.casefold(), result.origin.get("id")):
            return result.student
    ids = some_of([result.student for result in results], 10)
    raise UserError(f"--student: the run has no result for `{id_}`. It has: {ids}.")


def _own_seed(purpose: str, seed: str, result: Result) -> str:
    return digest_of("viva", purpose, seed, result.assignment, result.student)


def set_papers(
    assignment: Assignment,
    results: Sequence[Result],
    uploads: Mapping[str, Upload],
    seed: str,
    engine: Engine,
    on_student: Callable[[], object],
) -> list[Paper]:
    """Set a paper for each result. Whatever goes wrong with one student's stops no other."""
    libraries = {item.spec.library for item in assignment.exercises if item.spec.functions}

    def paper_for(result: Result) -> Paper:
        try:
            if not libraries:
                why = "The assignment marks no functions. An imported notebook has only cells."
            elif result.student not in uploads:
                why = "Their work is not among the submissions. Give its place with --submissions."
            else:
                files = read_hand_in(uploads[result.student].paths, assignment)
                if result.work.is_same(files.hashes):
                    own_seed = _own_seed("paper", seed, result)
                    return engine.run(libraries, set_paper, result, files, own_seed)
                why = "Their files are not the ones that were graded. Run `grade` again."
        except CannotConfine:
            raise
        except GraderFault as fault:
            why = f"A fault in the course or the grader: {str(fault).strip().splitlines()[-1]}"
        return Paper(result.student, result.name, gaps=[why])

    papers = []
    with in_parallel(paper_for, results, engine.capacity, engine.close) as done:
        for paper in done:
            papers.append(paper)
            on_student()
    return papers
