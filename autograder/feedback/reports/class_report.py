"""The instructor's page: report.html."""

from collections.abc import Container

from autograder.feedback.reports.summary import ClassSummary, ranked_faults


def render_class_report(
    summary: ClassSummary, faults: dict[str, list[str]], adoptable: Container[str] = ()
) -> str:
    """Draw report.html. `faults` holds each cause of withheld grades, and whom it affects.

    `adoptable` are the groups for which the run has code that `autograder adopt` can take.
    """
    from autograder.feedback.reports.markup import environment

    template = environment.get_template("report.html")
    return template.render(summary=summary, faults=ranked_faults(faults), adoptable=adoptable)
