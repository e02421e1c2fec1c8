"""A person across the term, and what of a run's people lasts beyond that run."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Directory, Person, name_key
from autograder.gradebook.policy import read_aliases
from autograder.gradebook.sheets import fold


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
    alias: str = ""  # the id that aliases.csv gives them, folded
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


def members_of(run: GradedRun, people: Sequence[Person], listed: int) -> list[Member]:
    """Make a member of each person, from what lasts beyond this run. Repeated rows share one."""
    passing = {id_ for id_, r in run.results.items() if _has_passing_id(r.origin)}
    for person in (*people, *run.lists.remembered()):
        passing |= {person.id, person.number} if person.number else set()
    aliases = _aliases(run, people)
    members: dict[str, Member] = {}
    names = Counter(person.name for person in people)
    platforms = {result.origin.get("platform", "folder") for result in run.results.values()}
    ids = {fold(person.id): person.id for person in people}
    for at, person in enumerate(people):
        result = None if person.team else run.results.get(person.student or "")
        own = [result.student] if result and result.student not in passing else []
        kinds = {result.origin.get("platform", "folder")} if result and own else set()
        kinds |= platforms if not result and person.id not in passing else set()
        own += [_platform_id(result.origin)] if result and own and result.origin else []
        # A worksheet's other columns may hold a date or a status that happens to be unique.
        keys = [k for k in person.keys if " " not in k and ids.get(fold(k), person.id) == person.id]
        keys = [key for key in (person.id, *keys, *own) if key and key not in passing]
        kinds |= {"address" for key in keys if "@" in key}
        # Under anonymous marking, Moodle calls everyone by the word before their number.
        name = "" if names[person.name] > max(2, len(people) / 2) else person.name
        kinds |= {"name"} if name else set()
        if alias := aliases.get(at, ""):
            keys, kinds = [alias, *keys], kinds | {"alias"}
        member = Member(name, {fold(key): key for key in keys}, kinds, listed=not 0 < listed <= at)
        member.ids[run.assignment.id], member.alias = person.id, fold(alias)
        members.setdefault(person.id, member)
    counts = Counter(key for member in members.values() for key in member.keys)
    for member in members.values():
        member.keys = {key: text for key, text in member.keys.items() if counts[key] == 1}
    return [members[person.id] for person in people]


def _aliases(run: GradedRun, people: Sequence[Person]) -> dict[int, str]:
    """Give the ids in aliases.csv, by position among `people`."""
    if not (rows := read_aliases(run.course, run.assignment)):
        return {}
    directory, aliases, owners = Directory(people), {}, dict[str, str]()
    for text, id_, place in rows:
        if not (found := directory.find(text, place)):
            run.notices.add(notices.UNKNOWN_ALIAS, f"`{text}` ({place})")
        for at in found:
            aliases[at] = id_
            if owners.setdefault(fold(id_), people[at].id) != people[at].id:
                raise UserError(f"{place}: `{id_}` is two people in `{run.assignment.id}`.")
    return aliases


def _platform_id(origin: dict[str, str]) -> str:
    """Return an LMS's id for a student. Only Canvas's is also on a list of the class."""
    platform, id_ = origin.get("platform"), origin.get("id", "")
    return id_ if platform == "canvas" else f"{platform}-{id_}"


def _has_passing_id(origin: dict[str, str]) -> bool:
    return origin.get("platform") == "moodle" or origin.get("id", "").startswith("anon_")
