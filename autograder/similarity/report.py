"""Writes the page that shows alike work side by side, and the table of every match."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from autograder.course.model import Assignment
from autograder.feedback.reports.markup import environment, loader_of, style
from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import one_line, spreadsheet_cell
from autograder.feedback.reports.wording import some_of
from autograder.output_folder import write_files
from autograder.similarity.compare import CLOSEST, Findings, Match, Pair
from autograder.similarity.fingerprints import within_limit
from autograder.similarity.texts import Author, Topic

PAGE, TABLE = "similarity.html", "similarity-pairs.csv"
MAX_PAIRS = 100  # on the page
_SIGNATURE = "What remains is a student's unusual code."  # of the page of release 0.1.0


def write_report(
    assignment: Assignment, found: Findings, threshold: float, out: Path
) -> list[Path]:
    """Write both files into `out`. Returns the copy of an earlier page, if one was kept."""
    partners: dict[tuple[str, Topic], list[str]] = defaultdict(list)
    for pair in found.pairs:
        for match in pair.matches:
            partners[pair.first.label, match.topic].append(pair.second.label)
            partners[pair.second.label, match.topic].append(pair.first.label)

    def others(pair: Pair, match: Match) -> str:
        two = pair.first.label, pair.second.label
        labels = {label for one in two for label in partners[one, match.topic]}
        return some_of(sorted(labels - {*two}), 100) if labels - {*two} else ""

    def side(author: Author, match: Match) -> list[list[tuple[str, bool]]]:
        """Give the stretches of each piece that holds shared text."""
        cut = found.fingerprinters[match.topic].stretches
        pieces = (list(cut(p, match.shared)) for p in within_limit(author.pieces[match.topic]))
        return [stretches for stretches in pieces if len(stretches) > 1]

    pages = environment.overlay(loader=loader_of("autograder.similarity"))
    page = pages.get_template(PAGE).render(
        title=assignment.spec.title,
        css=style("parts", "page") + style("similarity", package="autograder.similarity"),
        found=found,
        shown=list(_shown(found.pairs))[:MAX_PAIRS],
        threshold=threshold,
        table=TABLE,
        others=others,
        side=side,
    )
    if not out.exists():
        out.mkdir(0o700, parents=True)
    files = {PAGE: page.encode(), TABLE: _table(found)}
    return write_files(out, files, ".compared", signature=(PAGE, _SIGNATURE))


def _shown(pairs: list[Pair]) -> Iterator[Pair]:
    """Pass over those whose authors have been shown often, so that a ring cannot fill the page."""
    seen: Counter[tuple[str, Topic]] = Counter()
    for pair in pairs:
        keys = [[(a.label, m.topic) for a in (pair.first, pair.second)] for m in pair.matches]
        if any(seen[one] < CLOSEST and seen[other] < CLOSEST for one, other in keys):
            seen.update(key for two in keys for key in two)
            yield pair


def _table(found: Findings) -> bytes:
    rows = [["student", "alike_with", "in", "percent", "fingerprints"]]
    for pair in found.pairs:
        for match in pair.matches:
            texts = pair.first.label, pair.second.label, match.topic.name
            # Where the semicolon is the list separator, a spreadsheet starts a cell after each.
            cells = (";".join(map(spreadsheet_cell, one_line(t).split(";"))) for t in texts)
            rows.append([*cells, f"{100 * match.share:.0f}", str(len(match.shared))])
    return csv_bytes(rows)
