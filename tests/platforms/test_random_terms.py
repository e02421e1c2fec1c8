"""Random terms give the marks of an independent model, on every route."""

import json
import re

import pytest

from autograder.course.model import Course
from autograder.gradebook.policy import read_extensions
from autograder.grading.folder import RunFolder
from autograder.platforms.gradescope.lateness import lateness_of
from autograder.platforms.gradescope.layout import Settings
from autograder.platforms.gradescope.results import Report
from autograder.submission.loader import load_work
from autograder.submission.work import Files
from tests.platforms.term import write_csv
from tests.platforms.term_model import STUDENTS, VALUES, Mark, Model
from tests.platforms.term_routes import Canvas, Folders, Moodle, Nbgrader, autograder, rows_of
from tests.toy import sample

CASES = [(Folders, 1), *sample([(Moodle, 3), (Moodle, 4)]), (Canvas, 5), (Nbgrader, 6)]


@pytest.mark.usefixtures("one_judge")
@pytest.mark.parametrize(("platform", "seed"), CASES)
def test_every_route_gives_the_models_marks(platform, seed, tmp_path, monkeypatch):
    if platform is Nbgrader:
        kit = pytest.importorskip("tests.nbgrader_route.kit")
        for name, value in kit.own_jupyter_folders(tmp_path).items():
            monkeypatch.setenv(name, value)
    model = Model(seed)
    route = platform(model, tmp_path)
    for round_ in range(2):
        for id_ in model.ids:
            hand_in(model, route, id_, round_)
            route.grade(id_)
            check_export(model, route, id_)
            give_marks(model, route, id_, round_)
        grant_extensions(model, route)
    for id_ in model.ids:
        check_export(model, route, id_)
    check_term(model, route)
    if platform is Folders:
        check_gradescope(model, route)


def hand_in(model, route, id_, round_):
    """Some hand in, for the first time or again. The others are regraded as they are."""
    for student in STUDENTS:
        own, chance = model.own[id_, student], model.rng.random()
        if chance < (0.35 if round_ else 0.8) or student == "s3":
            own.work = model.new_work()
        elif own.work and chance > 0.8 and route.can_withdraw:
            own.work.withdrawn = True


def give_marks(model, route, id_, round_):
    """Give, correct and withdraw marks, by command and in files that are typed."""
    rng, run = model.rng, route.run(id_)
    for step in range(8):
        student = rng.choice(STUDENTS[:5])
        own, who = model.own[id_, student], route.called(student)
        again = own.marks and rng.random() < 0.5
        item = rng.choice(own.marks).item if again else rng.choice(list(VALUES))
        if not own.work:
            item = "final"
        by_command = own.work or not isinstance(route, Nbgrader)  # it needs a list of the class
        same = [mark for mark in own.marks if mark.item == item]
        if same and by_command and rng.random() < 0.4:
            autograder("marks", "withdraw", run, who, item, "--reason", "A slip")
            own.marks[:] = [mark for mark in own.marks if mark is not same[-1]]
            continue
        # A typed row that repeats one for earlier work would be taken for that one.
        fresh = [value for value in VALUES[item] if (item, value) not in own.given]
        value, reason = rng.choice(fresh or VALUES[item]), f"Step {round_}.{step}"
        if by_command and (not fresh or rng.random() < 0.5):
            marker = rng.choice(["marker-a", "marker-b"])
            autograder(
                "marks", "set", run, who, item, value, "--reason", reason, "--marker", marker
            )
        elif fresh:
            path = route.course / "marks" / id_ / f"{rng.random()}.csv"
            write_csv(path, [["student", "item", "mark", "reason"], [who, item, value, reason]])
            autograder("marks", "show", run, route.called("s3"))  # the run now sees the row
        else:
            continue
        own.given.add((item, value))
        own.marks.append(Mark(item, value, own.work))


def grant_extensions(model, route):
    for own in model.rng.sample(list(model.own.values()), 3):
        own.extension_days = model.rng.randint(1, 2)
    granted = [(key, own.extension_days) for key, own in model.own.items() if own.extension_days]
    rows = [[route.called(student), id_, days] for (id_, student), days in granted]
    write_csv(route.course / "extensions.csv", [["student", "assignment", "days"], *rows])


def check_export(model, route, id_):
    marks, pages = route.export(id_)
    wanted = {student: model.term(student)[id_] for student in STUDENTS}
    given = {student: float(mark) for student, mark in marks.items() if mark != ""}
    due = {student: mark for student, (mark, _, _) in wanted.items() if mark is not None}
    assert given == pytest.approx(due, abs=0.0051)
    for student, work, _ in route.works(id_) if pages is not None else ():
        assert (student in pages) != work.withdrawn
        if not work.withdrawn:
            mark, spent, left = wanted[student]
            shown = re.search(r"Final mark: ([\d.]+) of 7", pages[student])[1]
            assert float(shown) == pytest.approx(mark, abs=0.0051)
            assert f"{spent or 'none'} used here, {left} of {model.budget} left" in pages[student]


def check_term(model, route):
    autograder("export", "term", *map(route.run, "abc"), "--out", route.out)
    rows = rows_of(route.out / "term.csv")
    present = set()
    for row in rows:
        present.add(student := f"s{re.search(r'[1-7](?=@|$)', row['id'])[0]}")
        wanted = model.term(student)
        for id_, (mark, _, _) in wanted.items():
            assert float(row[id_]) == pytest.approx(mark or 0, abs=0.0051)
            assert (id_ in row["missing"]) == (mark is None)
            vivas = [m.value for m in model.own[id_, student].marks if m.item == "viva"]
            assert row.get(f"{id_} (viva)", "") == (str(vivas[-1]) if vivas else "")
        assert int(row["slip_days_used"]) == sum(spent for _, spent, _ in wanted.values())
        assert float(row["total"]) == pytest.approx(model.total(student), abs=0.0051)
    assert len(rows) == len(present)
    assert present >= {student for (_, student), own in model.own.items() if own.work}


def check_gradescope(model, route):
    """It has no hand marks, and takes all slip days to be left."""
    course, file = Course(route.course), route.root / "metadata.json"
    for id_ in model.ids:
        assignment = course.assignment(id_)
        granted = [each[:2] for each in read_extensions(course, assignment).granted]
        for student, work, source in route.works(id_):
            time = model.handed_in(id_, work).isoformat()
            file.write_text(
                json.dumps({"created_at": time, "users": [{"email": route.called(student)}]})
            )
            late = lateness_of(
                course, assignment, Settings(assignment=id_, extensions=granted), file
            )
            loaded = load_work(Files({"powers.py": source.encode()}, "r"), assignment)
            report = Report(assignment, "visible", "landlock", late, loaded, [], "r")
            report.marked["powers"] = RunFolder(route.run(id_)).result(student).exercises[0]
            share, _ = model.penalty(model.own[id_, student], model.budget)
            assert report.content()["score"] == pytest.approx(
                (work.count + work.quiz) * (1 - share)
            )
