"""Errors that are shown as a message, never as a traceback."""


class UserError(Exception):
    """Something the user can put right. The text names the cause and the fix."""


class GraderFault(Exception):
    """A fault of the engine or the course. It withholds a grade and never lowers one."""
