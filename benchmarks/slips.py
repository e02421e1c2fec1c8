"""How many wrong answers are told truly where they go wrong, and what that costs. Linux only.

    python -m benchmarks.slips tuning --list
    python -m benchmarks.slips held_out
    python -m benchmarks.slips known --every 10

`tuning` and `held_out` are two halves of a set of planted slips (see slip_answers.py). Look only
at the first while you work on the search. What an answer is told is judged so:

- Places are true if they take in a line of every slip, and false if they take in a line of none.
  If they find one slip of two, they are partly true.
- A known mistake or a condition has the verdict in slip_data/HALF_verdicts.yaml, model-labelled.
  A mistake is true if its message holds of the code and covers every slip. If it covers only
  the second from the top, its verdict is `slip 2`, and it is true only where places find the other.
  A condition is true if the code is wrong in that situation and right outside it. A claim with no
  verdict is unlabelled.
- An answer is told truly if one thing that it is told is true, and none is false or unlabelled.

`known` grades the course's known mistakes against a copy of the course that lists none. They have
no right form to compare with, so no line is known to be their place, and truth is not measured.
It gives the share that is repaired or gets a condition.
"""

import argparse
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.course.model import Course
from autograder.course.result import PartResult
from benchmarks.slip_answers import Answer, known_answers, planted_answers, read_data
from benchmarks.slip_marking import SAVED, Told, mark

# By answer, then by claim such as "mistake unshifted": true, false, "partly" or "slip 2".
Labels = Mapping[str, Mapping[str, bool | str]]


def verdicts(answer: Answer, part: PartResult, labels: Labels) -> dict[str, str]:
    """Judge each claim that the result makes: "true", "partly", "false" or "unlabelled"."""
    lines = sorted({place.line for place in part.places})
    said = {
        "mistake": part.diagnosis,
        "condition": part.condition,
        "places": " ".join(map(str, lines)),
    }
    claims = [f"{sort} {what}" for sort, what in said.items() if what]
    found = {c: str(labels.get(answer.id, {}).get(c, "unlabelled")).lower() for c in claims}
    every = {f"slip {n}": slip for n, slip in enumerate(answer.planted, 1)}
    hit = {name for name, slip in every.items() if not slip.isdisjoint(lines)}
    if lines and every:
        found[claims[-1]] = "true" if hit == set(every) else "partly" if hit else "false"
    together = "true" if every and set(every) <= {*hit, *found.values()} else "partly"
    return {c: together if v == "partly" or v in every else v for c, v in found.items()}


def outcome(claims: Mapping[str, str]) -> str:
    order = "false", "unlabelled", "true", "partly"
    return next((verdict for verdict in order if verdict in claims.values()), "nothing")


def describe(answer: Answer, told: Told, labels: Labels) -> str:
    part, lines = told.part, answer.source.split("\n")
    claims = verdicts(answer, part, labels)
    rows = [
        f"{answer.id} [{outcome(claims)}] {answer.kind}: {answer.bug}",
        *(f"planted {n}: {lines[n - 1].strip()}" for n in sorted(set().union(*answer.planted))),
        f"{part.status}, {part.score:g}/{part.max_score:g}, {told.cpu:.2f} s: {part.message}",
        *(f"{claim} [{verdict}]" for claim, verdict in claims.items()),
        *(f"named {place.line}: {lines[place.line - 1].strip()}" for place in part.places),
        *(
            f"{'or ' * slip.alternative}edit {slip.line}: {(slip.edited or '').strip()}"
            for slip in part.slips
        ),
    ]
    return "\n    ".join(rows)


def _share(label: str, flags: Sequence[object]) -> None:
    count = sum(map(bool, flags))
    print(f"{label:<54}{count:>4} of {len(flags):<4}{count / max(len(flags), 1):>7.1%}")


def report_truth(wrong: Sequence[tuple[Answer, PartResult]], labels: Labels) -> None:
    claims = [verdicts(answer, part, labels) for answer, part in wrong]
    outcomes = [outcome(found) for found in claims]

    def have(verdict: str, *sorts: str) -> list[bool]:
        return [any(c.startswith(sorts) and v == verdict for c, v in f.items()) for f in claims]

    _share("Told a true mistake, place or condition", [o == "true" for o in outcomes])
    for kind in sorted({answer.kind for answer, _ in wrong}):
        own = [o for o, (answer, _) in zip(outcomes, wrong, strict=True) if answer.kind == kind]
        _share(f"  {kind}", [o == "true" for o in own])
    for sort in "mistake", "places", "condition":
        _share(f"  true {sort}", have("true", sort))
    _share("Told a false mistake or place", have("false", "mistake", "places"))
    _share("Told a false condition", have("false", "condition"))
    _share("Told only part of the truth", [o == "partly" for o in outcomes])
    _share("Told something that is unlabelled", [o == "unlabelled" for o in outcomes])
    _share("Told none of the three", [o == "nothing" for o in outcomes])
    placed = [(answer, part) for answer, part in wrong if part.places]
    _share(
        "With places: one of several alternatives",
        [any(slip.alternative for slip in part.slips) for _, part in placed],
    )
    if planted := [(set().union(*a.planted), part) for a, part in placed if a.planted]:
        _share(
            "With places: some named line is not a planted one",
            [any(place.line not in lines for place in part.places) for lines, part in planted],
        )


def report_reach(wrong: Sequence[tuple[Answer, PartResult]]) -> None:
    _share("Repaired, or given a condition", [p.places or p.condition for _, p in wrong])
    for kind in sorted({answer.kind for answer, _ in wrong}):
        _share(f"  {kind}", [p.places or p.condition for a, p in wrong if a.kind == kind])
    _share("Repaired", [part.places for _, part in wrong])
    _share("Given a condition", [part.condition for _, part in wrong])


def report(answers: Sequence[Answer], told: Mapping[str, Told], labels: Labels | None) -> None:
    """Print the figures. Without `labels`, truth is not judged."""
    wrong = [(a, told[a.id].part) for a in answers if told[a.id].part.status != "passed"]
    print(f"{len(wrong)} wrong answers. {len(answers) - len(wrong)} more pass, and are left out.")
    if labels is None:
        report_reach(wrong)
    else:
        report_truth(wrong, labels)
    # A mistake that comes with places did not fit until the search had mended another slip.
    if costs := [told[a.id].cpu for a, part in wrong if part.places or not part.diagnosis]:
        print(
            f"CPU beyond a right answer's, for the {len(costs)} that no known mistake fits: "
            f"mean {statistics.mean(costs):.2f} s, median {statistics.median(costs):.2f} s, "
            f"most {max(costs):.2f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", choices=["tuning", "held_out", "known"])
    parser.add_argument("--list", action="store_true", help="show what each answer was told")
    parser.add_argument("--unlabelled", action="store_true", help="show those that need a verdict")
    parser.add_argument("--only", default="", metavar="TEXT", help="answers with this in their id")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth answer")
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep what the answers were told")
    parser.add_argument("--load", type=Path, metavar="FILE", help="judge a saved run afresh")
    options = parser.parse_args()
    if options.list and options.set == "held_out":
        parser.error("--list would show the held-out answers. Use it with `tuning` or `known`.")
    course, known = Course.find(), options.set == "known"
    found = known_answers(course) if known else planted_answers(course, options.set)
    answers = [answer for answer in found if options.only in answer.id][:: options.every]
    if options.load:
        told = SAVED.validate_json(options.load.read_bytes())
        answers = [answer for answer in answers if answer.id in told]
    else:
        told = mark(course, answers, mistakes=not known, save=options.save)
    labels = {} if known else read_data(f"{options.set}_verdicts")
    for answer in answers:
        unlabelled = "unlabelled" in verdicts(answer, told[answer.id].part, labels).values()
        if options.list or (options.unlabelled and unlabelled):
            print(describe(answer, told[answer.id], labels))
    report(answers, told, None if known else labels)


if __name__ == "__main__":
    main()
