from typing import Annotated

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from autograder.cli.common import CourseOption, JobsOption, SeedOption, UnconfinedOption, console
from autograder.course.model import Course, Exercise
from autograder.feedback.reports.text import printable


def command(
    exercises: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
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
    from autograder.authoring.mutate import MutationVerdict, mutate_exercise
    from autograder.authoring.verify import (
        Verdict,
        exercises_to_verify,
        seeds_from,
        verify_exercise,
    )
    from autograder.grading.engine import Engine, best_confinement, in_parallel

    course = Course.find(course_dir)
    chosen = exercises_to_verify(course, exercises or [])
    tried = seeds_from(seed or course.seed(), seeds)
    engine = Engine(course.root, "unconfined" if unconfined else best_confinement(), jobs=jobs)
    libraries = {exercise.spec.library for exercise in chosen}

    def examine(exercise: Exercise) -> tuple[Verdict, MutationVerdict | None]:
        verdict = engine.run(libraries, verify_exercise, exercise.id, tried, update)
        mutation = engine.run(libraries, mutate_exercise, exercise.id, tried) if mutate else None
        return verdict, mutation

    counts: dict[str, list[int]] = {}
    mutants: dict[str, list[int]] = {}
    faults = 0
    with (
        console.status(f"Verifying on {seeds} seeds"),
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
                said = Text.assemble((f"{verdict.exercise}: ", "bold red"), printable(fault))
                console.print(said, soft_wrap=True)
    checks = ["Hidden\nchecks", "Public\nchecks"]
    console.print(_table([*checks, "Right\nanswers", "Mistakes", "Named in\npublic"], counts))
    if mutate:
        console.print(_table(["Mutants", "Caught", "Equivalent"], mutants))
    if faults:
        console.print(f"Faults: {faults}.", style="bold red")
        raise typer.Exit(1)
    console.print(f"No faults. Exercises: {len(chosen)}. Seeds: {seeds}.", style="green")


def _table(headings: list[str], rows: dict[str, list[int]]) -> Table:
    table = Table("Exercise", box=box.SIMPLE, show_footer=len(rows) > 1, pad_edge=False)
    for heading, column in zip(headings, zip(*rows.values(), strict=True), strict=True):
        table.add_column(heading, str(sum(column)), justify="right")
    for id_, row in rows.items():
        table.add_row(id_, *map(str, row))
    return table
