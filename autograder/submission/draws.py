"""Finds the statements that decide what a later one draws from a global random generator.

np.random.seed(1)
X = np.random.rand(9)
W = np.random.rand(3)    # needs both lines above, though it names nothing that they bind
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from autograder.submission.modules import Module


class _Generator(NamedTuple):
    use: re.Pattern[str]  # code that may seed it or draw from it
    seed: re.Pattern[str]  # a statement that sets it, whatever came before


_GENERATORS = (
    _Generator(
        re.compile(r"(?<!numpy )\bimport random\b|\bfrom random import\b"),
        re.compile(r"random\.seed\("),
    ),
    _Generator(
        re.compile(
            r"\b(np|numpy)( import |\.)random\b(?!\.(default_rng|RandomState|Generator))|\.rvs\("
            r"|\bfrom sklearn\.(datasets|model_selection|utils) import\b"
        ),
        re.compile(r"(np|numpy)\.random\.seed\("),
    ),
    _Generator(
        re.compile(
            r"\btorch\.(manual_seed|rand|normal|bernoulli|multinomial)|\bnn\.([A-Z]\w*+\(|init\.)"
            r"|\.(normal_|uniform_|r?sample)\(|\brandom_split\("
        ),
        re.compile(r"torch\.(random\.)?manual_seed\("),
    ),
)
_MAKE_NO_CALL = ("def", "class", "import")


def earlier_draws(module: Module) -> dict[int, list[int]]:
    """Give, for a statement that may draw, the last ones before it that seed or draw likewise.

    Code that sets no seed cannot rely on what it draws, and gets none.
    """
    found: dict[int, list[int]] = {}
    for generator in _GENERATORS if module.project.mentions_seed else ():
        for at, earlier in _pairs(module, generator):
            found.setdefault(at, []).append(earlier)
    return found


def _pairs(module: Module, generator: _Generator) -> Iterator[tuple[int, int]]:
    """Link each use to the one before. What is set aside counts only for the like of it."""
    statements, uses = module.statements, _uses(module, generator.use)
    in_work = [at for at in uses if not statements[at].aside]
    for is_aside, chain in (False, in_work), (True, uses):
        for earlier, at in pairwise(chain):
            is_seed = not statements[at].up and generator.seed.match(statements[at].source.lstrip())
            if statements[at].aside == is_aside and not is_seed:
                yield at, earlier


def _uses(module: Module, use: re.Pattern[str]) -> list[int]:
    """List the statements that use a generator, themselves or through what they call."""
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
    calling = (at for at in found if statements[at].names.calls)
    return sorted(at for at in calling if statements[at].kind not in _MAKE_NO_CALL)


def _binds_code(module: Module, at: int) -> bool:
    """Say whether a statement binds what may draw later, such as a function or a class's object."""
    statement = module.statements[at]
    makers = module.binders.get(statement.value_name, ())[-1:]
    is_object = any(module.statements[p].kind == "class" for p in makers)
    return statement.kind in _MAKE_NO_CALL or statement.value == "lambda" or is_object
