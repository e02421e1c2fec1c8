"""Finds the statements that decide what a later one draws from a global random generator.

np.random.seed(1)
X = np.random.rand(9)
W = np.random.rand(3)    # needs both lines above, though it names nothing that they bind
"""

import re
from collections.abc import Collection, Iterator

from autograder.submission.modules import Module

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
        r"|\.(normal_|uniform_|r?sample)\(|\brandom_split\("
    ),
)
_MAKE_NO_CALL = ("def", "class", "import")


def earlier_draws(module: Module) -> dict[int, list[int]]:
    """Give, for a statement, the last seed before it, and the last draws if it visibly draws too.

    Any call may draw, and a seed is quick to run. Code that sets none cannot rely on its draws.
    """
    if not module.project.mentions_seed:
        return {}
    statements, found = module.statements, dict[int, list[int]]()
    calling = [at for at, s in enumerate(statements) if s.names.calls]
    calling = [at for at in calling if statements[at].kind not in _MAKE_NO_CALL]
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
    statements, meter = module.statements, module.project.meter
    meter.spend(len(statements) // 10)
    links = {at: link.module for at in range(len(statements)) if (link := module.link_at(at))}
    using = {other for other in {*links.values()} if any(use.search(c.text) for c in other.code)}
    found = [
        at for at, s in enumerate(statements) if links.get(at) in using or use.search(s.source)
    ]
    seen = {*found}
    for at in found:
        if _binds_code(module, at):
            is_star = at in links and "*" in statements[at].names.binds
            names = links[at].exports if is_star else statements[at].names.binds
            reached = [p for name in names for p in module.readers.get(name, ())]
            meter.spend(len(reached))
            found += {*reached} - seen
            seen.update(reached)
    return seen


def _binds_code(module: Module, at: int) -> bool:
    """Say whether a statement binds what may draw later, such as a function or a class's object."""
    statement = module.statements[at]
    makers = module.binders.get(statement.value_name, ())[-1:]
    is_object = any(module.statements[p].kind == "class" for p in makers)
    return statement.kind in _MAKE_NO_CALL or statement.value == "lambda" or is_object
