"""The instructor's page: report.html."""

from autograder.feedback.reports.summary import ClassSummary, ranked_faults


def render_class_report(summary: ClassSummary, faults: dict[str, list[str]]) -> str:
    """Draw report.html. `faults` holds each cause of withheld grades, and whom it affects."""
    from autograder.feedback.reports.markup import environment

    template = environment.get_template("report.html")
    return template.render(summary=summary, faults=ranked_faults(faults))
