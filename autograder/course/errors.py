"""Errors that are shown as a message, never as a traceback."""


class UserError(Exception):
    """The user can put this right. The text names the cause and the fix."""


class GraderFault(Exception):
    """The engine or the course is at fault. This withholds a grade and never lowers one."""


class ProcessLost(GraderFault):
    """A judge, a fork server or an idle worker has died. A new judge can do the same job."""


class CannotConfine(GraderFault):
    """This machine cannot confine code. The text gives the cause alone."""

    def explained(self, switch: str) -> str:
        """Add the ways out. `switch` says how to turn the sandbox off on the caller's route."""
        return (
            f"Code cannot be confined here: {self}. Put that right, or grade on Linux 5.13 or "
            "later with Landlock and libseccomp, such as in the container that the project's "
            f"Dockerfile builds. Only if you trust all of the code, {switch}, which every result "
            "then records."
        )
