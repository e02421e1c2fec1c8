"""Finds the statements that decide what a later one draws from a global random generator.

The last of these lines needs both of the others, though it names nothing that they bind:

    np.random.seed(1)
    X = np.random.rand(9)
    W = np.random.rand(3)
"""

import re
from collections.abc import Collection, Iterator

from autograder.submission.modules import Module
from autograder.submission.statements import Parsed

_SEED = re.compile(r"\s*+(?:\w++\.)*+(?=\w*seed)\w++\(")
# Each finds code that may seed or draw from one generator: Python's, numpy's or torch's.
_USES = (
    re.compile(r"(?<!numpy )\bimport random\b|\bfrom random import\b"),
    re.compile(
        r"\b(np|numpy)( import |\.)random\b(?!\.(default_rng|RandomState|Generator))|\.rvs\("
        r"|\bfrom sklearn\.(datasets|model_selection|utils) import\b"
    ),
    re.compile(
        r"\btorch\.(manual_seed|rand|normal|bernoulli|multinomial)|\bnn\.([A-Z]\w*+\(|init\.)"
        r"|\.(normal_|uniform_|r?sample)\(|\b(random_split|DataLoader)\("
    ),
)
_MAKE_NO_CALL = ("def", "class", "import")


def may_draw(statement: Parsed) -> bool:
    """Say whether a statement makes a call, other than to define something."""
    return statement.names.calls and statement.kind not in _MAKE_NO_CALL


def earlier_draws(module: Module) -> dict[int, list[int]]:
    """Give, for a statement, the last seed before it, and the last draws if it visibly draws too.

    Any call may draw, and a seed is quick to run. Code that sets none cannot rely on its draws.
    """
    if not module.project.mentions_seed:
        return {}
    statements, found = module.statements, dict[int, list[int]]()
    calling = [at for at, statement in enumerate(statements) if may_draw(statement)]
    seeds = {at for at in calling if _SEED.match(statements[at].source)}
    resets = {at for at in seeds if not statements[at].up}
    links = [*_links(module, calling, seeds)]
    for use in _USES:
        draws = (uses := _uses(module, use)) - resets
        links += ((at, p) for at, p in _links(module, calling, uses) if at in draws)
    for at, earlier in links:
        found.setdefault(at, []).append(earlier)
    return found


def _links(module: Module, chain: list[int], targets: Collection[int]) -> Iterator[tuple[int, int]]:
    """Link each statement to the last target before it. One that is set aside serves its like."""
    last: dict[bool, int] = {}
    for at in chain:
        aside = module.statements[at].aside
        if aside in last:
            yield at, last[aside]
        if at in targets:
            last |= {aside: at, True: at}


def _uses(module: Module, use: re.Pattern[str]) -> set[int]:
    """Find the statements that use a generator, themselves or through what they call."""
    statements = module.statements
    module.project.meter.spend(len(statements) // 10)
    links = {at: link.module for at in range(len(statements)) if (link := module.link_at(at))}
    using = {other for other in {*links.values()} if any(use.search(c.text) for c in other.code)}

    def callers(at: int) -> list[int]:
        if not _binds_code(module, at):
            return []
        return [p for name in module.bound_at(at) for p in module.readers.get(name, ())]

    own = (at for at, s in enumerate(statements) if links.get(at) in using or use.search(s.source))
    return module.reached_from(own, callers)


def _binds_code(module: Module, at: int) -> bool:
    """Say whether a statement binds what may draw later, such as a function or a DataLoader."""
    statement = module.statements[at]
    makers = module.binders.get(statement.value_name, ())[-1:]
    is_object = "DataLoader(" in statement.source or any(
        module.statements[p].kind == "class" for p in makers
    )
    return statement.kind in _MAKE_NO_CALL or statement.value == "lambda" or is_object
