"""Tells who is who across the runs of a term: by an id or an address, and else by a unique name.

Moodle's number for a student is never used, since each assignment gives a new one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Directory, Person, grouped, name_key
from autograder.gradebook.policy import read_aliases
from autograder.gradebook.sheets import fold, label_key


@dataclass(eq=False)
class Member:
    """One person across the term."""

    name: str
    keys: dict[str, str]  # ids and addresses that last, each folded and as written
    kinds: set[str]  # what is known of them: a name, an address, an id on some platform
    ids: dict[str, str] = field(default_factory=dict)  # their id in each assignment
    slip_days: dict[str, int] = field(default_factory=dict)  # spent, by assignment
    untimed: list[str] = field(default_factory=list)  # assignments with no time for their work
    unsettled: dict[str, str] = field(default_factory=dict)  # why spending is unknown
    listed: bool = True  # False for a submission that was on no list of its class
    rivals: list[list["Member"]] = field(default_factory=list)  # groups that they may be one of

    @property
    def label(self) -> str:
        assignment, id_ = next(iter(self.ids.items()))
        return f"{self.name} ({id_} in {assignment})" if self.name else f"{id_} in {assignment}"

    @property
    def loose_keys(self) -> set[str]:
        return {name_key(text) for text in (self.name, *(k.split("@")[0] for k in self.keys))} - {
            ""
        }

    def may_be(self, test: Callable[["Member"], object] = bool) -> "Member | None":
        """Find another who may be this person. Two people in one run are not."""
        others = (other for group in self.rivals for other in group)
        return next((m for m in others if test(m) and m.ids.keys().isdisjoint(self.ids)), None)


class TermPeople:
    def __init__(self) -> None:
        self.members: list[Member] = []

    def add(self, run: GradedRun, people: Sequence[Person], listed: int) -> list[Member]:
        """Return the member that each of a run's people is. The first `listed` are on its list."""
        described = _described(run, people, listed)
        new = list(dict.fromkeys(described))
        same = self._by_key(new)
        same |= self._by_name([one for one in new if one not in same], set(same.values()))
        strangers, present = [one for one in new if one not in same], set(same.values())
        _doubt_the_unlike(strangers, [member for member in self.members if member not in present])
        for one, member in same.items():
            member.name, member.listed = one.name or member.name, member.listed or one.listed
            member.keys = one.keys | member.keys if "alias" in one.kinds else member.keys | one.keys
            member.kinds |= one.kinds
            member.ids |= one.ids
        self.members += strangers
        return [same.get(one, one) for one in described]

    def _by_key(self, new: Sequence[Member]) -> dict[Member, Member]:
        known = grouped((key, member) for member in self.members for key in member.keys)
        return _sole({one: {m for key in one.keys for m in known[key]} for one in new})

    def _by_name(self, new: Sequence[Member], taken: set[Member]) -> dict[Member, Member]:
        if not new:
            return {}
        known = grouped((key, m) for m in self.members if m not in taken for key in m.loose_keys)
        fitting = {
            one: {
                m
                for key in one.loose_keys
                for m in known[key]
                if "alias" not in one.kinds & m.kinds
            }
            for one in new
        }
        # Two addresses under one name may be namesakes, or one person who has changed theirs.
        pairs = {one: m for one, m in _sole(fitting).items() if one.kinds & m.kinds <= {"name"}}
        for one, found in fitting.items():
            if found and one not in pairs:
                _doubt([one], sorted(found, key=lambda member: member.label))
        return pairs


def _sole(fitting: dict[Member, set[Member]]) -> dict[Member, Member]:
    """Pair those who fit each other and nobody else."""
    claims = Counter(member for found in fitting.values() for member in found)
    return {one: m for one, found in fitting.items() for m in found if len(found) == claims[m] == 1}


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


def _by_kinds(members: list[Member]) -> Iterator[tuple[frozenset[str], list[Member]]]:
    groups = defaultdict(list)
    for member in (member for member in members if member.listed):
        groups[frozenset(member.kinds)].append(member)
    return iter(groups.items())


def _described(run: GradedRun, people: Sequence[Person], listed: int) -> list[Member]:
    """Make a member of each person, from what lasts beyond this run. Repeated rows share one."""
    passing = {id_ for id_, r in run.results.items() if _has_passing_id(r.origin)}
    for person in (*people, *run.remembered()):
        passing |= {person.id, person.number} if person.number else set()
    aliases = {}
    if rows := read_aliases(run.course, run.assignment):
        directory = Directory(people)
        aliases = {at: id_ for text, id_, place in rows for at in directory.find(text, place)}
    members: dict[str, Member] = {}
    platforms = {result.origin.get("platform", "folder") for result in run.results.values()}
    ids = {fold(person.id): person.id for person in people}
    for at, person in enumerate(people):
        result = None if person.team else run.results.get(person.student or "")
        own = [result.student] if result and result.student not in passing else []
        kinds = {result.origin.get("platform", "folder")} if result and own else set()
        kinds |= platforms if not result and person.id not in passing else set()
        own += [result.origin.get("id", "")] if result and own else []
        # A worksheet's other columns may hold a date or a status that happens to be unique.
        keys = [k for k in person.keys if " " not in k and ids.get(fold(k), person.id) == person.id]
        keys = [key for key in (person.id, *keys, *own) if key and key not in passing]
        kinds |= {"address" for key in keys if "@" in key}
        # Under anonymous marking, Moodle calls everyone by the word before their number.
        name = person.name * (label_key(person.name) not in ("participant", "teilnehmerin"))
        kinds |= {"name"} if name else set()
        if at in aliases:
            keys, kinds = [aliases[at], *keys], kinds | {"alias"}
        member = Member(name, {fold(key): key for key in keys}, kinds, listed=not 0 < listed <= at)
        member.ids[run.assignment.id] = person.id
        members.setdefault(person.id, member)
    counts = Counter(key for member in members.values() for key in member.keys)
    for member in members.values():
        member.keys = {key: text for key, text in member.keys.items() if counts[key] == 1}
    return [members[person.id] for person in people]


def _has_passing_id(origin: dict[str, str]) -> bool:
    return origin.get("platform") == "moodle" or origin.get("id", "").startswith("anon_")
