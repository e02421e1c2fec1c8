from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from autograder.cli.common import CourseOption, JobsOption, SeedOption, UnconfinedOption, console
from autograder.course.model import Assignment, Course, Exercise
from autograder.course.result import Confinement
from autograder.feedback.reports.text import printable

if TYPE_CHECKING:
    from autograder.grading.engine import Engine


def command(
    exercises: Annotated[
        list[str] | None, typer.Argument(help="Exercises or imported assignments. Default: all.")
    ] = None,
    course_dir: CourseOption = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also list changed references that still pass.")
    ] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Rewrite each exercise's diagnoses.json.")
    ] = False,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to try.")] = 3,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    unconfined: UnconfinedOption = False,
) -> None:
    """Check the course: right answers pass, starters score 0, each mistake is caught and named."""
    from autograder.authoring.verify import exercises_to_verify, seeds_from
    from autograder.grading.engine import Engine, best_confinement

    course = Course.find(course_dir)
    named, specs = exercises or [], course.spec.assignments
    imported = [id_ for id_ in named or specs if id_ in specs and specs[id_].notebooks]
    own = [id_ for id_ in named if id_ not in imported]
    chosen = exercises_to_verify(course, own) if own or not named else []
    tried = seeds_from(seed or course.seed(), seeds)
    confinement: Confinement = "unconfined" if unconfined else best_confinement()
    faults, counted = 0, []
    if chosen:
        engine = Engine(course.root, confinement, jobs=jobs)
        faults += _verify_own(engine, chosen, tried, update, mutate)
        counted.append(f"Exercises: {len(chosen)}. Seeds: {seeds}.")
    if imported:
        faults += _verify_imported(course, imported, tried[0], confinement, jobs)
        counted.append(f"Imported assignments: {len(imported)}.")
    if faults:
        console.print(f"Faults: {faults}.", style="bold red")
        raise typer.Exit(1)
    console.print("No faults.", *counted, style="green")


def _verify_imported(
    course: Course, ids: list[str], seed: str, confinement: Confinement, jobs: int | None
) -> int:
    """Run each assignment's source and its release, and return the number of faults."""
    from autograder.grading.engine import Engine, default_jobs, in_parallel
    from autograder.grading.notebooks.verify import NotebookVerdict, verify_notebooks
    from autograder.grading.snapshot import snapshot

    assignments = [course.assignment(id_) for id_ in ids]
    engines: list[Engine] = []

    def examine(assignment: Assignment) -> list[NotebookVerdict]:
        with snapshot(course, assignment) as copy, Engine(copy.root, confinement, jobs=1) as engine:
            engines.append(engine)
            servers = {exercise.server for exercise in assignment.exercises}
            return engine.run(servers, verify_notebooks, assignment.id, seed)

    def stop() -> None:
        for engine in engines:
            engine.close()

    counts, faults = {}, 0
    with (
        console.status("Running the source notebooks"),
        in_parallel(examine, assignments, jobs or default_jobs(), stop) as verdicts,
    ):
        for id_, own in zip(ids, verdicts, strict=True):
            for verdict in own:
                name = printable(f"{id_}/{verdict.notebook}")
                counts[name] = [verdict.tests, verdict.by_hand, len(verdict.free)]
                for fault in verdict.faults:
                    faults += 1
                    _print_fault(id_, fault)
                for test in verdict.free:
                    line = f"{name}: `{printable(test)}` gives points with no answer."
                    console.print(line, style="yellow", soft_wrap=True)
    headings = ["Test\ncells", "Marked\nby hand", "Pass with\nno answer"]
    console.print(_table(headings, counts, "Notebook"))
    return faults


def _verify_own(
    engine: "Engine", chosen: list[Exercise], tried: list[str], update: bool, mutate: bool
) -> int:
    """Verify our own exercises, and return the number of faults."""
    from autograder.authoring.mutate import MutationVerdict, mutate_exercise
    from autograder.authoring.verify import Verdict, verify_exercise
    from autograder.grading.engine import in_parallel

    libraries = {exercise.spec.library for exercise in chosen}

    def examine(exercise: Exercise) -> tuple[Verdict, MutationVerdict | None]:
        verdict = engine.run(libraries, verify_exercise, exercise.id, tried, update)
        mutation = engine.run(libraries, mutate_exercise, exercise.id, tried) if mutate else None
        return verdict, mutation

    counts: dict[str, list[int]] = {}
    mutants: dict[str, list[int]] = {}
    faults = 0
    with (
        console.status(f"Verifying on {len(tried)} seeds"),
        in_parallel(examine, chosen, engine.capacity, engine.close) as verdicts,
    ):
        for verdict, mutation in verdicts:
            for note in dict.fromkeys(verdict.notes):
                line = f"{verdict.exercise}, with a voided check: {printable(note)}"
                console.print(line, soft_wrap=True)
            counts[verdict.exercise] = [
                *(verdict.hidden_checks, verdict.public_checks, verdict.right_answers),
                *(verdict.mistakes, verdict.named_in_public),
            ]
            if mutation:
                mutants[verdict.exercise] = [mutation.mutants, mutation.caught, mutation.equivalent]
            for fault in dict.fromkeys(verdict.faults + (mutation.faults if mutation else [])):
                faults += 1
                _print_fault(verdict.exercise, fault)
    checks = ["Hidden\nchecks", "Public\nchecks"]
    console.print(_table([*checks, "Right\nanswers", "Mistakes", "Named in\npublic"], counts))
    if mutate:
        console.print(_table(["Mutants", "Caught", "Equivalent"], mutants))
    return faults


def _print_fault(name: str, fault: str) -> None:
    console.print(Text.assemble((f"{name}: ", "bold red"), printable(fault)), soft_wrap=True)


def _table(headings: list[str], rows: dict[str, list[int]], first: str = "Exercise") -> Table:
    table = Table(first, box=box.SIMPLE, show_footer=len(rows) > 1, pad_edge=False)
    for heading, column in zip(headings, zip(*rows.values(), strict=True), strict=True):
        table.add_column(heading, str(sum(column)), justify="right")
    for id_, row in rows.items():
        table.add_row(id_, *map(str, row))
    return table
