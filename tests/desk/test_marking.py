"""Marking through the desk's requests, and what the exports then say."""

import contextlib
import errno
import http.client
import itertools
import json
import os
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.grading.folder import RunFolder
from tests import toy
from tests.desk.kit import (
    CLASS,
    WRITTEN,
    Marker,
    answered,
    app_of,
    exported,
    hand_in,
    handle,
    page_of,
    served,
)
from tests.platforms.term import FULL, read_csv, write_csv


@pytest.fixture
def a(term):
    return Marker(app_of(term.run))


@pytest.fixture
def b(term):
    """A marker at a second desk on the same folder."""
    return Marker(app_of(term.run), "marker-b")


def test_equal_answers_are_marked_once_and_blank_ones_never(term, a):
    seen = []
    while text := a.next():
        seen.append(text)
        a.save("p1", "p2h")
    assert len(seen) == 4 and a.text("#done") == "Every answer is marked."
    assert exported(term) == dict.fromkeys(CLASS, 1.5) | {"pupil6": 0}
    assert not term.noted(notices.UNREAD) and not term.noted(notices.UNMARKED)


def test_the_guide_reaches_no_export_unless_a_marker_uses_its_words(term, a):
    a.open("pupil1").save("p1", comment="=Good.")
    assert "SECRET" in a.text("#guide") and "SECRET" in a.text(".note")
    exported(term)
    assert "Key point 1 is made (+1).\n=Good." in page_of(term, "pupil1")
    texts = [page_of(term, "pupil1"), *(path.read_text() for path in term.out.glob("*.csv"))]
    assert "SECRET" not in "".join(texts)


def test_an_edit_of_an_item_reaches_every_mark_and_one_of_the_guide_none(term, a, b):
    a.open("pupil1").save("p1", "p2")
    a.open("pupil2").save("p1")
    toy.write_files(term.course, {"solutions/powers/marking.md": "Another guide."})
    b.edit(p1={"points": "0,25", "words": "-Triples"})
    assert [exported(term)[s] for s in ("pupil1", "pupil2", "pupil3")] == [1.25, 0.25, 0.25]
    assert "-Triples (+0.25)" in page_of(term, "pupil3")
    assert "counts; 2 before the rubric changed" in (term.out / "hand-marks.csv").read_text()
    a.post(f"/undo/{WRITTEN}", {})
    assert [exported(term)[s] for s in ("pupil1", "pupil2", "pupil3")] == [1.25, 0, 0]
    a.get(f"/answers/{WRITTEN}")
    assert "marker-b -Triples points: 0,25" in a.text("#edits")


def test_a_mark_stays_between_zero_and_the_maximum(term, a):
    off = a.edit(new={"words": "Too long", "points": "-1"})["added"]
    a.open("pupil1").save("p1h", off)
    a.open("pupil4").save("p1", "p2")
    a.edit(p2={"points": "2"})
    assert (exported(term)["pupil1"], exported(term)["pupil4"]) == (0, 2)


def test_copies_that_were_marked_apart_merge_with_no_clash_and_no_loss(term, a, tmp_path):
    other = term.copy(tmp_path / "other")
    toy.edit(other.run / "run.json", str(term.course), str(other.course))
    b = Marker(app_of(other.run), "marker-b")
    a.open("pupil1").save("p1")
    a.edit(p1={"points": "0.75"})
    added = b.edit(p1={"words": "Triples"}, new={"words": "Clear", "points": "0.5"})["added"]
    b.open("pupil4").save("p1", added)
    for path in sorted(other.course.glob("marks/**/*.csv"), key=lambda path: len(path.parts)):
        target = term.course / path.relative_to(other.course)
        assert not target.exists()
        shutil.copy(path, target)
        exported(term)
        assert bool(term.noted(notices.NO_RUBRIC_ITEM)) == (path.parent.name == "a")
    assert (exported(term)["pupil1"], exported(term)["pupil4"]) == (0.75, 1.25)
    assert "Triples (+0.75)" in page_of(term, "pupil1")


def test_a_mark_that_is_typed_over_in_its_file_stands(term, a):
    a.open("pupil1").save("p1")
    header, row = read_csv(path := term.course / "marks/a/by-marker-a.csv")
    row[header.index("mark")] = "1,75"
    write_csv(path, [header, row], "cp1252", delimiter=";")
    for path in term.course.glob("marks/a/desk-rubric/*.csv"):
        write_csv(path, read_csv(path), "utf-16", delimiter="\t")
    a.open("pupil4").save("p2h")
    assert (exported(term)["pupil1"], exported(term)["pupil4"]) == (1.75, 0.5)
    assert "Key point" not in page_of(term, "pupil1")


def test_a_damaged_rubric_stops_the_export(term, a):
    a.edit(p1={"points": "0.75"})
    toy.edit(term.course / "marks/a/desk-rubric/by-marker-a.csv", "0.75", "much")
    with pytest.raises(UserError, match=r"by-marker-a.csv, line \d+: `much` is not a number"):
        term.export("csv")


def test_two_desks_hand_no_answer_to_two_markers(term, a, b):
    def work(marker):
        seen = []
        while text := marker.next():
            seen.append(text)
            marker.save("p1")
        return seen

    assert a.next() != b.next()
    with ThreadPoolExecutor() as pool:
        seen = [text for own in pool.map(work, (a, b)) for text in own]
    assert len(seen) == len(set(seen)) == 4 and sum(exported(term).values()) == 5


def test_an_answer_is_free_again_when_its_marker_has_left(term, a, b):
    first = a.next()
    os.utime(term.course / "marks/a/.open/by-marker-a", (0, 0))
    assert b.next() == first
    b.get("/")
    assert a.next() == first


def test_the_overview_compares_markers(a, b):
    for student in ("pupil1", "pupil2"):
        a.open(student).save("p1", "p2")
    b.open("pupil1").save("p1h")
    a.get("/")
    assert "Powers 3 2 0 1" in a.text("#progress")
    assert "marker-a 2 2 / 2 +1.5 marker-b 1 0.5 / 2 -1.5" in a.text("#markers")
    assert "marker-a : 2 , marker-b : 0.5" in a.text("#disputed")
    b.post(f"/undo/{WRITTEN}", {})
    assert not a.get("/").select("#disputed")


def test_a_regrade_during_marking_loses_nothing_and_a_changed_answer_comes_back(term, a, b):
    for student in ("pupil2", "pupil4", "pupil5"):
        a.open(student).save("p1")
    a.open("pupil1")
    folder = RunFolder(term.run)
    with folder.locked():
        folder.save_info(folder.info().model_copy(update={"finished": False}))
        assert "regrade has not finished" in b.get("/").text
        b.open("pupil4").save("p2h")
    hand_in(term, pupil1=answered("Something new."), pupil7=CLASS["pupil2"])
    a.save("p1", "p2")  # for the answer that was on the page
    assert "changed since marker-a gave it 2" in a.open("pupil1").text("#answer")
    assert not a.page.select("[checked]") and a.text("#left") == "2 of 4 to go"
    a.save("none")
    assert a.next() == "It grows fast." and a.page.select_one("[checked]")["value"] == "p1"
    a.save("p1")
    assert list(exported(term).values()) == [0, 1, 1, 0.5, 1, 0, 1]
    a.get(f"/student/{handle('pupil1')}")
    assert "It triples" in a.text("details") and "replaced (earlier work)" in a.text("#trail")


def test_an_appeal_changes_one_student_and_a_later_save_leaves_it(term, a):
    a.open("pupil2").save("p1h")
    a.open("pupil3", alone=1).save(points="2", comment="On appeal")
    a.open("pupil2").save("p1")
    assert (exported(term)["pupil2"], exported(term)["pupil3"]) == (1, 2)


def test_one_override_serves_a_group_of_wrong_code(term, a):
    a.next("count")
    assert "and 1 more" in a.text(".tag") and "def count" in a.text("#guide")
    assert "reason" in a.save(points="1", status=409)
    a.save(points="1", comment="A product, not a power")
    assert [exported(term, "final")[f"pupil{n}"] for n in (2, 3, 5)] == [3, 3, 2]
    assert "A product, not a power" in page_of(term, "pupil3")


def test_what_one_student_was_told_is_filled_in_for_no_other(a):
    for item in (WRITTEN, "count"):
        a.open("pupil2", item, alone=1).save(points="1", comment="As agreed at your hearing")
        assert "hearing" not in a.open("pupil3", item).text("main")
        assert a.page.select_one("[name=points]")["value"] == "1" * (item == WRITTEN)


def test_an_override_that_a_regrade_has_overtaken_is_shown_as_set_aside(term, a):
    hand_in(term, pupil2=FULL.replace("3**n", "3**n * (n < 30)"))
    a.open("pupil2", "count").save(points="2", comment="Nearly")
    assert "Marked 2 of 3" in a.open("pupil2", "count").text("#answer")
    suite = term.course / "solutions/powers/test_hidden.py"
    toy.edit(suite, "def test_huge", 'import pytest\n@pytest.mark.void("unfair")\ndef test_huge')
    toy.autograder("grade", "a", term.root / "class", "--out", term.run, cwd=term.course)
    assert "set aside" in a.open("pupil2", "count").text("#answer")
    assert a.page.select_one("[name=points]")["value"] == ""


@pytest.mark.parametrize("moved", ["pupil2", "pupil3"])
@pytest.mark.parametrize("how", ["appeal", "new answer"])
def test_an_undo_opens_only_what_that_save_still_holds_for(term, a, b, moved, how):
    a.open("pupil2").save("p1")
    a.open(moved, alone=1).save("p2")
    if how == "appeal":
        b.open(moved, alone=1).save(points="2")
    else:
        hand_in(term, **{moved: answered("Something new.")})
    assert a.post(f"/undo/{WRITTEN}", {})["draft"] is None
    (other,) = {"pupil2", "pupil3"} - {moved}
    undone = a.post(f"/undo/{WRITTEN}", {})
    assert handle(other) in undone["address"] and undone["draft"]["applied"] == ["p1"]


def test_no_page_names_a_student_until_asked(a):
    a.open("pupil5").save("none")
    own = handle("pupil5")
    paths = ["/", "/students", f"/student/{own}", "/answers/count", f"/answer/count/{own}"]
    for path in (*paths, f"/answers/{WRITTEN}", f"/answer/{WRITTEN}/{own}"):
        assert "pupil" not in str(a.get(path)), path
    assert len(a.get("/students", find="PUPIL5").select("#students a")) == 1
    a.client.post("/settings?token=right", data={"names": "shown"})
    assert "pupil5.py" in a.get(paths[-1]).text


def test_bad_entries_are_refused_with_their_cause_and_write_nothing(term, a):
    a.open("pupil1")
    for fields, words in [
        ({}, "Choose an item"),
        ({"points": "3"}, "more than the 2"),
        ({"points": "-1"}, "below 0"),
        ({"points": "nan"}, "not a number"),
        ({"applied": ["gone"]}, "out of date"),
        ({"points": "1", "comment": "x" * 20_001}, "longer than"),
    ]:
        assert words in a.save(status=409, **fields)
    assert "no mark" in a.post(f"/undo/{WRITTEN}", {}, 409)
    for change in ({"words": " "}, {"points": "3"}, {"points": "x"}, {"id": "p2"}):
        a.edit(409, p1=change)
    assert not list(term.course.glob("marks/**/*.csv"))
    a.save("p1")
    assert "cannot be removed" in a.edit(409, p1={"removed": "yes"})
    a.edit(p2={"removed": "yes"})
    assert "Key point 2 is made" not in a.open("pupil4").text("#mark")


def test_a_full_disk_is_no_save(term, a, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    a.open("pupil1").save("p1")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in a.save("p1", "p2", status=507)
    assert exported(term)["pupil1"] == 1


def test_a_desk_that_is_killed_in_mid_save_has_every_mark_that_it_confirmed(term):
    confirmed, busy = [], threading.Event()

    def save_until_killed(address):
        connection = http.client.HTTPConnection(address.netloc)
        with (
            contextlib.closing(connection),
            contextlib.suppress(OSError, http.client.HTTPException),
        ):
            for n in map(str, itertools.count()):
                sent = {"id": n, "seen": {handle("pupil1"): ""}, "applied": ["p1"], "comment": n}
                path = f"/save/{WRITTEN}?{address.query}"
                connection.request("POST", path, json.dumps(sent), {"Cookie": "desk-marker=a"})
                assert b"Saved" in connection.getresponse().read()
                confirmed.append(n)
                if len(confirmed) == 10:
                    busy.set()

    with ThreadPoolExecutor() as pool, served(term.run) as address:
        pool.submit(save_until_killed, urlsplit(address))
        assert busy.wait(60)
    header, *rows = read_csv(term.course / "marks/a/by-a.csv")
    assert [row[header.index("comment")] for row in rows][: len(confirmed)] == confirmed
    assert exported(term)["pupil1"] == 1


def test_any_order_of_saves_undos_and_edits_ends_as_a_plain_model_says(term, a, b):
    rng, points, log = random.Random(15), {"p1": 1, "p2": 1}, []
    for _ in range(40):
        marker, student = rng.choice((a, b)), rng.choice(("pupil1", "pupil4", "pupil5"))
        own = [entry for entry in log if entry[0] is marker]
        if (chance := rng.random()) < 0.2:
            points[item := rng.choice(list(points))] = rng.choice((0, 0.25, 0.5, 1))
            marker.edit(**{item: {"points": str(points[item])}})
        elif chance < 0.5 and own:
            marker.post(f"/undo/{WRITTEN}", {})
            log = [entry for entry in log if entry is not own[-1]]
        else:
            log.append([marker, student, rng.sample(list(points), rng.randint(1, 2))])
            marker.open(student).save(*log[-1][2])
    expected = {student: sum(map(points.get, items)) for _, student, items in log}
    assert exported(term) == dict.fromkeys(CLASS, 0) | expected


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("", {}),
        ("wröng", {}),
        ("right", {"Host": "desk.example.org"}),
        ("right", {"Host": "localhost.example.org:8642"}),
        ("right", {"Origin": "http://example.org"}),
        ("right", {"Origin": "http://localhost:1"}),
        ("right", {"Origin": "null"}),
        ("right", {"Sec-Fetch-Site": "cross-site"}),
        ("right", {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_no_request_gets_in_without_the_token_or_from_elsewhere(term, a, token, headers):
    sent = {"id": "s1", "seen": {handle("pupil1"): ""}, "points": "1"}
    options = {"query_string": {"token": token}, "headers": headers}
    responses = [a.client.get(path, **options) for path in ("/", "/static/desk.js", "/nowhere")]
    responses.append(a.client.post(f"/save/{WRITTEN}", json=sent, **options))
    assert all(r.status_code == 403 and "right" not in r.text for r in responses)
    assert not (term.course / "marks").exists()


def test_a_tunnel_may_have_another_port(a):
    assert a.client.get("/?token=right", headers={"Host": "localhost:9000"}).status_code == 200


@pytest.mark.parametrize(("points", "mark"), [(4, 2.5), (1, 1)])
def test_a_mark_keeps_its_items_when_the_question_gets_other_points(term, a, points, mark):
    a.edit(p2={"points": "2"})
    a.open("pupil1").save("p1", "p2")  # 3, of which 2 count
    a.edit(p2={"points": "1.5"})
    settings = term.course / "exercises/powers/exercise.yaml"
    toy.edit(settings, "written: {points: 2", f"written: {{points: {points}")
    hand_in(term)
    assert exported(term)["pupil1"] == mark
    assert "Key point" in page_of(term, "pupil1")


def test_marks_are_listed_when_their_question_has_other_points_and_their_rubric_has_not(term, a):
    a.open("pupil1").save("p1", "p2")
    a.edit(p1={"points": "0"})  # this has nothing to do with the new points
    settings = term.course / "exercises/powers/exercise.yaml"
    toy.edit(settings, "written: {points: 2", "written: {points: 4")
    hand_in(term)
    assert exported(term)["pupil1"] == 1
    assert term.noted(notices.OTHER_MAXIMUM) == [f"pupil1: {WRITTEN} was out of 2, and is 1 of 4"]
    Marker(app_of(term.run)).edit(p1={"points": "2"}, p2={"points": "2"})
    assert exported(term)["pupil1"] == 4 and not term.noted(notices.OTHER_MAXIMUM)


def test_a_removed_item_that_an_undo_brings_back_is_listed(term, a, b):
    a.open("pupil1").save("p1", "p2")
    b.open("pupil1").save("p1")
    b.edit(p2={"removed": "yes"})
    b.post(f"/undo/{WRITTEN}", {})
    assert exported(term)["pupil1"] == 2
    assert term.noted(notices.REMOVED_ITEM) == [f"pupil1: {WRITTEN}"]


def test_an_open_page_does_not_overwrite_an_appeal(term, a, b):
    a.open("pupil2")
    b.open("pupil3", alone=1).save(points="2", comment="On appeal")
    a.save("p1", status=409)
    assert exported(term)["pupil3"] == 2


def test_undo_takes_the_latest_save_also_in_a_sorted_file(term, a):
    for student in ("pupil4", "pupil1"):
        a.open(student, alone=1).save("p1")
    header, *rows = read_csv(path := term.course / "marks/a/by-marker-a.csv")
    write_csv(path, [header, *sorted(rows)])
    a.post(f"/undo/{WRITTEN}", {})
    assert (exported(term)["pupil1"], exported(term)["pupil4"]) == (0, 1)
