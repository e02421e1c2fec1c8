"""Tells who is who across the runs of a term: by an id or an address, and else by a unique name.

Moodle's number for a student is never used, since each assignment gives a new one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.member import Member, members_of
from autograder.gradebook.people import Person, brightspace_ids, grouped, name_key


class TermPeople:
    def __init__(self) -> None:
        self.members: list[Member] = []

    def add(self, run: GradedRun, people: Sequence[Person], listed: int) -> list[Member]:
        """Return the member that each of a run's people is. The first `listed` are on its list."""
        described = members_of(run, people, listed)
        new = list(dict.fromkeys(described))
        known = grouped((key, member) for member in self.members for key in member.keys)
        same = _sole({one: set(known[one.alias]) for one in new})
        same |= _sole(_fitting(new, same, known, lambda one: one.keys))
        same |= self._by_name(new, same)
        for one in [one for one, member in same.items() if _are_two_accounts(one, member)]:
            _doubt([one], [same.pop(one)])
        strangers, present = [one for one in new if one not in same], set(same.values())
        _doubt_the_unlike(strangers, [member for member in self.members if member not in present])
        if not same and run.assignment.spec.weight:
            specs = run.course.spec.assignments
            counting = [m for m in self.members if any(specs[id_].weight for id_ in m.ids)]
            _doubt_the_only_named(strangers, counting)
        for one, member in same.items():
            member.name, member.listed = one.name or member.name, member.listed or one.listed
            member.keys = one.keys | member.keys if one.alias else member.keys | one.keys
            member.alias = one.alias or member.alias
            member.kinds |= one.kinds
            member.ids |= one.ids
        self.members += strangers
        return [same.get(one, one) for one in described]

    def _by_name(self, new: Sequence[Member], same: dict[Member, Member]) -> dict[Member, Member]:
        known = grouped((key, member) for member in self.members for key in member.loose_keys)
        fitting = _fitting(new, same, known, lambda one: one.loose_keys)
        # Two addresses under one name may be namesakes, or one person who has changed theirs.
        pairs = {one: m for one, m in _sole(fitting).items() if one.kinds & m.kinds <= {"name"}}
        for one, found in fitting.items():
            if found and one not in pairs:
                _doubt([one], sorted(found, key=lambda member: member.label))
        return pairs


def _fitting(
    new: Sequence[Member],
    same: dict[Member, Member],
    known: defaultdict[str, list[Member]],
    keys_of: Callable[[Member], Iterable[str]],
) -> dict[Member, set[Member]]:
    """Find whom each may be, of those who are not yet paired. Two aliases are two people."""
    taken = set(same.values())
    return {
        one: {m for key in keys_of(one) for m in known[key] if not (one.alias and m.alias)} - taken
        for one in new
        if one not in same
    }


def _sole(fitting: dict[Member, set[Member]]) -> dict[Member, Member]:
    """Pair those who fit each other and nobody else."""
    claims = Counter(member for found in fitting.values() for member in found)
    return {one: m for one, found in fitting.items() for m in found if len(found) == claims[m] == 1}


def _are_two_accounts(one: Member, other: Member) -> bool:
    """Whether two Brightspace submissions may not be one person's.

    A roster's row may have been given the work of two namesakes. And groups are numbered apart
    from users, so one number under two names that share no word may be one of each.
    """
    own, others = brightspace_ids(one.keys), brightspace_ids(other.keys)
    if not (own and others) or one.alias or other.alias:
        return False
    words, other_words = ({*name_key(member.name).split()} for member in (one, other))
    is_other_name = words and other_words and words.isdisjoint(other_words)
    return own.isdisjoint(others) or bool(is_other_name and one.keys.keys() & other.keys <= own)


def _doubt(some: list[Member], others: list[Member]) -> None:
    for group, rivals in ((some, others), (others, some)):
        for member in group:
            member.rivals.append(rivals)


def _doubt_the_unlike(strangers: list[Member], absent: list[Member]) -> None:
    """Note those who cannot be compared, as when one has only a name and the other only an id."""
    for kinds, some in _by_kinds(strangers):
        for other_kinds, others in _by_kinds(absent):
            if not kinds & other_kinds:
                _doubt(some, others)


def _doubt_the_only_named(new: list[Member], known: list[Member]) -> None:
    """Note that a run which has only names, and shares none with the others, may hold teams."""
    if any(side and all(one.kinds == {"name"} for one in side) for side in (new, known)):
        _doubt(new, known)


def _by_kinds(members: list[Member]) -> Iterator[tuple[frozenset[str], list[Member]]]:
    groups = defaultdict(list)
    for member in (member for member in members if member.listed):
        groups[frozenset(member.kinds)].append(member)
    return iter(groups.items())
