"""Makes the last reading of work in several files, which runs each imported file whole.

No analysis of names sees all that one file does to another, as when it calls a third file's
`setup()`. So this reading does what Python's import does, and in the same order.
"""

from autograder.submission.files import is_python
from autograder.submission.modules import Module
from autograder.submission.needs import Needs
from autograder.submission.order import Turns, turns_in_python


def add_whole_files(needs: Needs, entry: Module, is_package: bool) -> Turns:
    """Add all statements of the files that `entry` imports, and give the order to run them in.

    `entry` itself runs whole only in a package. Anywhere else it may be a script that trains.
    The result is empty if none of the student's own files would run whole.
    """
    project = entry.project
    # An import inside a function has no turn of its own. It comes after those at the top level.
    named = [
        link.module
        for module, at in needs.statements
        for imported in (module.statements[at].imports if at >= 0 else ())
        if (link := module.link(imported))
    ]
    turns = turns_in_python(needs, [entry, *named])
    in_package = is_package or project.importable[entry.folder].file
    modules = [
        module
        for module in turns
        if isinstance(module, Module) and is_python(module.written_to or module.file)
        if module is not entry or in_package
    ]
    if project.given.issuperset(modules):
        return {}
    for module in modules:
        needs.add_file(module)
    return turns
