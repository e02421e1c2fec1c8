"""Errors that are shown as a message, never as a traceback."""


class UserError(Exception):
    """The user can put this right. The text names the cause and the fix."""


class GraderFault(Exception):
    """The engine or the course is at fault. This withholds a grade and never lowers one."""


class ProcessLost(GraderFault):
    """A judge, a fork server or an idle worker has died. A new judge can do the same job."""


class CannotConfine(GraderFault):
    """This machine cannot confine code. The text gives the cause, and each route adds the fix."""
