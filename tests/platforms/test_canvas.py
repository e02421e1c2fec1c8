import shutil

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.platforms.canvas import export
from tests import toy
from tests.platforms.term import FOUR, FULL, TWO, Term, make_zip, read_csv, unzipped, write_csv
from tests.platforms.term_routes import autograder, rows_of

IDENTITY = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


def gradebook(title="Powers (77)"):
    return [
        [*IDENTITY, "Quiz (76)", title, "Current Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "5.00", "20.00", "(read only)"],
        ["Twin, Synthetic", "11", "0011", "twin1", "A", "4.00", "", "80"],
        ["Twin, Synthetic", "12", "0012", "twin2", "A", "", "3.00", "15"],
        ["Übung, Zoë", "13", "0013", "zoe", "B", "5.00", "", "100"],
        ["Sample, Absent", "14", "0014", "absent", "B", "", "", ""],
        ["Sample, Oral", "15", "0015", "oral", "B", "", "17.00", ""],
        ["Sample, Excused", "16", "0016", "excused", "B", "", "EX", ""],
    ]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    files = {
        "twinsynthetic_11_901_powers-1.py": FULL.replace("3**n", "helper.cube(n)")
        + "import helper",
        "twinsynthetic_11_902_helper-2.py": "def cube(n):\n    return 3**n\n",
        "twinsynthetic_12_903_powers.py": TWO,
        "übungzoë_LATE_13_904_my_1_2_answers.py": FOUR,
        "sampleexcused_16_905_powers.py": FULL,
        "sampledropped_19_906_powers.py": FULL,
    }
    return Term.graded(tmp_path_factory.mktemp("canvas"), files)


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path)


def fill(term, rows, *options, **dialect):
    path = write_csv(term.root / "Grades.csv", rows, **dialect)
    term.export("canvas", "--gradebook", path, *options)
    return read_csv(term.out / "gradebook.csv")


def scores(rows):
    return {row[1]: row[-1] for row in rows[1:]}


def test_the_import_holds_new_scores_and_nothing_else(term):
    rows = fill(term, gradebook())
    assert rows[0] == [*IDENTITY, "Powers (77)"]
    assert rows[3] == ["Übung, Zoë", "13", "0013", "zoe", "B", "16.00"]
    assert scores(rows) == {"11": "20.00", "12": "8.00", "13": "16.00"}
    assert term.noted(notices.NOT_SUBMITTED) == ["Sample, Absent (14)", "Sample, Oral (15)"]
    assert term.noted(notices.UNMATCHED) == ["sampledropped (canvas-19)"]
    assert term.noted(export.EXCUSED) == ["Sample, Excused (16)"]
    assert sorted(unzipped(term.out / "feedback.zip")) == [
        "twinsynthetic_11_902_feedback.html",
        "twinsynthetic_12_903_feedback.html",
        "übungzoë_13_904_feedback.html",
    ]


def test_a_zero_for_the_missing_waits_for_unmatched_work_and_replaces_no_score(term):
    assert scores(fill(term, gradebook(), "--zero-missing")).keys() == {"11", "12", "13"}
    assert term.noted(notices.NO_ZEROS) == ["Sample, Absent (14)"]
    shutil.rmtree(term.run / "students/canvas-19")
    assert scores(fill(term, gradebook(), "--zero-missing")).keys() == {"11", "12", "13", "14"}


def class_of(names):
    return [
        *gradebook()[:3],
        *([name, id_, "", f"s{id_}", "A", "", "", ""] for id_, name in names.items()),
    ]


def test_names_with_combining_marks(tmp_path):
    names = {"11": "कि, खा", "12": "İlk, Örnek", "13": "ตัวอย่าง, หนึ่ง", "14": "Sample, Absent"}
    stems = ["किखा_11_901", "i\u0307lkörnek_12_902", "ตัวอย่างหนึ่ง_LATE_13_903"]
    term = Term.graded(tmp_path, {f"{stem}_powers.py": FULL for stem in stems})
    filled = fill(term, class_of(names), "--zero-missing")
    assert scores(filled) == {"11": "20.00", "12": "20.00", "13": "20.00", "14": "0.00"}


def test_a_quizs_uploads(tmp_path):
    # The first name ends in a digit, so its file seems to have the last student's id.
    names = {"11": "Sample, S1", "12": "Twin-Sample, Zoë", "13": "कि", "111": "Sample, Absent"}
    files = {
        "sample_s111_question_70_901_powers.py": FULL,
        "twin-sample_zo12_question_70_902_powers.py": TWO,
        "13_question_70_903_powers.py": FOUR,
    }
    filled = fill(Term.graded(tmp_path, files), class_of(names), "--zero-missing")
    assert scores(filled) == {"11": "20.00", "12": "8.00", "13": "16.00", "111": "0.00"}


def test_no_member_of_a_group_gets_zero(tmp_path):
    names = {"11": "Sample, One", "12": "Sample, Two", "13": "Sample, Alone"}
    term = Term.graded(tmp_path, {"team1_11_901_powers.py": FULL, "alonesample_13_902_a.py": TWO})
    assert scores(fill(term, class_of(names), "--zero-missing")) == {"11": "20.00", "13": "8.00"}
    (doubt,) = term.noted(notices.IN_DOUBT)
    assert "Sample, Two" in doubt and "`team1`" in doubt
    term.export("csv", "--zero-missing")
    assert term.finals()["12"] == ""
    roster = write_csv(term.root / "roster.csv", [["login"], ["s11"], ["s12"], ["s13"]])
    term.export("csv", "--zero-missing", "--roster", roster)
    assert term.finals() == {"s11": "5", "s12": "", "s13": "2"}


MEMBERS = {"11": "Sample, One", "12": "Sample, Two", "13": "Sample, Three"}


def test_a_members_own_mark_does_not_go_to_the_whole_group(tmp_path):
    term = Term.graded(tmp_path, {"red_11_901_powers.py": FULL, "blue_13_902_powers.py": TWO})
    toy.edit(term.course / "course.yaml", "late: {", "late: {slip_days: 2, ")
    term.marks("student,item,mark,reason\n12,final,0,Took no part")
    assert scores(fill(term, class_of(MEMBERS))) == {"11": "20.00", "13": "8.00"}
    assert term.noted(export.MEMBER) == ["Sample, Two (12)"] and not term.noted(notices.IN_DOUBT)
    assert "Slip days" in term.finals("make_up")["11"]
    assert not any("Slip days" in page for page in unzipped(term.out / "feedback.zip").values())


def totals(term, *runs, code=0):
    out = term.root / "totals"
    autograder("export", "term", term.run, *runs, "--course", term.course, "--out", out, code=code)
    return {row["id"]: row for row in rows_of(out / "term.csv")}


def column(rows, name):
    return {id_: row[name] for id_, row in rows.items()}


def groups(term, **members):
    rows = [[id_, name.replace("_", " ")] for name, ids in members.items() for id_ in ids]
    path = write_csv(term.root / "groups.csv", [["canvas_user_id", "group_name"], *rows])
    return "--groups", path


@pytest.fixture(scope="module")
def graded_groups(tmp_path_factory):
    files = {"teamred_LATE_11_901_powers.py": FOUR, "blue_13_902_powers.py": TWO}
    term = Term.graded(tmp_path_factory.mktemp("groups"), files)
    toy.edit(term.course / "course.yaml", "late: {", "late: {slip_days: 1, ")
    return term


@pytest.fixture
def teams(graded_groups, tmp_path):
    return graded_groups.copy(tmp_path)


@pytest.mark.parametrize("named", ["11", "12", "Team Red"])
def test_each_member_of_a_group_spends_slip_days(teams, named):
    teams.marks(f"student,submitted\n{named},2026-03-30 08:00", "times.csv")
    rows = class_of(MEMBERS | {"14": "Sample, Absent"})
    expected = {"11": "14.40", "12": "14.40", "13": "8.00", "14": "0.00"}
    given = groups(teams, Team_Red=[11, 12], Blue=[13], Green=[14])
    for options in (given, ()):  # the run keeps the groups
        assert scores(fill(teams, rows, "--zero-missing", *options)) == expected
    assert column(totals(teams), "slip_days_used") == {"11": "1", "12": "1", "13": "0", "14": "0"}
    pages = unzipped(teams.out / "feedback.zip")
    assert sorted(pages) == ["sampleone_11_901_feedback.html", "samplethree_13_902_feedback.html"]
    page = pages["sampleone_11_901_feedback.html"]
    assert "3.6 of 5" in page and "Slip days" not in page


@pytest.mark.parametrize("member", ["11", "12"])
def test_a_members_own_final_is_for_the_groups_work(teams, member):
    fill(teams, class_of(MEMBERS), *groups(teams, Team_Red=[11, 12]))
    given = teams.run, member, "final", 1, "--reason", "Did little", "--course", teams.course
    autograder("marks", "set", *given)
    assert scores(fill(teams, class_of(MEMBERS))) == {"13": "8.00"}
    assert f"({member}) 4.00" in teams.noted(export.UNEQUAL)[0]
    assert not any("Did little" in page for page in unzipped(teams.out / "feedback.zip").values())
    toy.edit(teams.course / "solutions/powers/key.yaml", "answer: b", "answer: a")
    teams.grade()
    assert column(totals(teams), "week1") == {"11": "5", "12": "5", "13": "1"} | {member: "1"}
    fill(teams, class_of(MEMBERS))
    assert f"({member}): final 1" in teams.noted(notices.REGRADED)[0]


def test_a_groups_work_under_a_members_own_name_gives_no_other_member_0(tmp_path):
    files = {"teamred_11_901_powers.py": FULL, "samplethree_13_902_powers.py": TWO}
    term, rows = Term.graded(tmp_path, files), class_of(MEMBERS | {"14": "Sample, Four"})
    for options in (groups(term, Team_Red=[11, 12], Blue=[13, 14]), ()):  # the run keeps them
        assert scores(fill(term, rows, "--zero-missing", *options)).keys() == {"11", "12", "13"}
        assert "may be for their group `Blue`" in term.noted(notices.IN_DOUBT)[0]


@pytest.mark.parametrize(
    ("today", "old", "pages", "new"),
    [
        ({"Team_Red": [11], "Blue": [12, 13], "Green": [14]}, {"11", "14"}, ["11"], "8.00"),
        ({"Team_Red": [11], "Blue": [13], "Green": [12, 14]}, {"11", "13"}, ["11", "13"], "0.00"),
        (
            {"Team_Red": [11], "Blue": [13], "Green": [14]},
            {"11", "12", "13", "14"},
            ["11", "13"],
            "0.00",
        ),
    ],
)
def test_a_newer_group_set_moves_no_mark_unasked(teams, today, old, pages, new):
    rows = class_of(MEMBERS | {"14": "Sample, Absent"})
    first = groups(teams, Team_Red=[11, 12], Blue=[13], Green=[14])
    earned = scores(fill(teams, rows, "--zero-missing", *first))
    given = "--zero-missing", *groups(teams, **today)
    with pytest.raises(UserError, match=r"changed groups .* \(12\) from Team Red to"):
        fill(teams, rows, *given)
    for options in (given, given[:1]):  # the run keeps the new groups too
        assert scores(fill(teams, rows, *options, "--teams", "old")) == {i: earned[i] for i in old}
        assert [name.split("_")[1] for name in unzipped(teams.out / "feedback.zip")] == pages
        assert column(totals(teams), "week1")["12"] == "4"
    with pytest.raises(UserError, match="changed groups"):
        fill(teams, rows)
    for options in (("--teams", "new"), ()):
        assert scores(fill(teams, rows, *given, *options)) == earned | {"12": new}


def test_someone_who_joins_a_group_later_gets_its_mark_only_if_asked(teams):
    rows = class_of(MEMBERS)
    fill(
        teams,
        rows,
        *groups(teams, Team_Red=[11], Blue=[13]),
    )
    given = groups(teams, Team_Red=[11, 12], Blue=[13])
    with pytest.raises(UserError, match="from none to Team Red"):
        fill(teams, rows, *given)
    assert scores(fill(teams, rows, *given, "--teams", "old")) == {"13": "8.00"}
    assert scores(fill(teams, rows, *given, "--teams", "new"))["12"] == "16.00"


@pytest.mark.parametrize(
    ("first", "old"),
    [({"Team_Red": [11], "Blue": [13]}, ""), ({"Team_Red": [11], "Blue": [12, 13]}, "2")],
    ids=["enrolled later", "moved before their section's export"],
)
def test_someone_who_is_in_no_earlier_gradebook_moves_no_mark_unasked(teams, first, old):
    fill(teams, class_of({id_: MEMBERS[id_] for id_ in ("11", "13")}), *groups(teams, **first))
    rows, given = class_of(MEMBERS), groups(teams, Team_Red=[11, 12], Blue=[13])
    with pytest.raises(UserError, match=r"\(12\) from (none|Blue) to Team Red"):
        fill(teams, rows, *given)
    for _ in range(2):
        fill(teams, rows, *given, "--teams", "old")
        assert teams.finals() == {"11": "4", "12": old, "13": "2"}
    for options in (("--teams", "new"), ()):
        assert scores(fill(teams, rows, *given, *options))["12"] == "16.00"


def test_old_groups_hold_where_those_whose_ids_the_work_has_are_swapped(teams):
    rows = class_of(MEMBERS | {"14": "Sample, Four", "15": "Sample, Five"})
    fill(teams, rows, *groups(teams, Team_Red=[11, 12], Blue=[13, 14], Green=[15]))
    given = groups(teams, Team_Red=[12], Blue=[14], Green=[11, 13, 15])
    assert scores(fill(teams, rows, *given, "--teams", "old")) == {"12": "16.00", "14": "8.00"}
    assert not unzipped(teams.out / "feedback.zip")
    assert teams.noted(export.JOINED) == ["Sample, One (11) 16.00", "Sample, Three (13) 8.00"]


def test_old_groups_give_no_mark_to_someone_who_takes_the_owners_place(teams):
    rows = class_of(MEMBERS | {"14": "Sample, Four"})
    fill(teams, rows, *groups(teams, Team_Red=[11, 12], Blue=[13], Green=[14]))
    fill(teams, rows, *groups(teams, Team_Red=[12, 14], Blue=[13], Green=[11]), "--teams", "old")
    assert teams.finals() == {"11": "4", "12": "4", "13": "2", "14": ""}


def test_an_id_that_now_holds_another_groups_work_is_no_renamed_group(teams):
    fill(teams, class_of(MEMBERS), *groups(teams, Team_Red=[11, 12], Blue=[13]))
    files = {"teamred_12_901_powers.py": FOUR, "blue_11_902_powers.py": TWO}
    make_zip(teams.root / "download.zip", files)
    teams.grade()
    shutil.rmtree(teams.run / "students/canvas-13")
    given = groups(teams, Team_Red=[12], Blue=[11, 13])
    with pytest.raises(UserError, match=r"export: Sample, One \(11\) from Team Red to Blue\."):
        fill(teams, class_of(MEMBERS), *given)
    fill(teams, class_of(MEMBERS), *given, "--teams", "old")
    assert teams.finals() == {"11": "4", "12": "4", "13": "2"}


def test_another_group_set_is_refused_in_a_section_without_the_owners(teams):
    rows = class_of({"12": "Sample, Two", "14": "Sample, Four"})
    with pytest.raises(UserError, match="No work"):
        fill(teams, rows, *groups(teams, Team_Red=[13, 14], Blue=[11, 12]))


def test_a_group_may_span_sections_that_are_exported_apart(teams):
    given = groups(teams, Team_Red=[11, 12], Blue=[13])
    for section in ({"12": "16.00"}, {"11": "16.00", "13": "8.00"}):
        rows = class_of({id_: MEMBERS[id_] for id_ in section})
        assert scores(fill(teams, rows, *given)) == section


@pytest.mark.parametrize("stays", [True, False])
def test_a_group_keeps_its_work_when_the_member_whose_id_it_has_leaves(teams, stays):
    fill(teams, class_of(MEMBERS), *groups(teams, Team_Red=[11, 12], Blue=[13]))
    rows = class_of({id_: name for id_, name in MEMBERS.items() if stays or id_ != "11"})
    given = groups(teams, Team_Red=[12], Blue=[11, 13] if stays else [13])
    expected = {"12": "16.00", "13": "8.00"} | ({"11": "8.00"} if stays else {})
    for options in ((*given, "--teams", "new"), ()):
        assert scores(fill(teams, rows, *options)) == expected
        assert [name.split("_")[1] for name in unzipped(teams.out / "feedback.zip")] == ["13"]
    assert teams.noted(export.NO_PAGE) == ["Team Red"]
    assert column(totals(teams), "week1")["12"] == "4"


def test_a_renamed_group_is_the_same_group_in_a_fresh_download(teams):
    rows = class_of(MEMBERS)
    earned = scores(fill(teams, rows, *groups(teams, Team_Red=[11, 12], Blue=[13])))
    files = {"crimson_LATE_11_901_powers.py": FOUR, "blue_13_902_powers.py": TWO}
    make_zip(teams.root / "download.zip", files)
    teams.grade()
    assert scores(fill(teams, rows, *groups(teams, Crimson=[11, 12], Blue=[13]))) == earned


def test_an_old_group_holds_under_its_new_name(teams):
    fill(teams, class_of(MEMBERS), *groups(teams, Team_Red=[11, 12], Blue=[13]))
    files = {"crimson_LATE_11_901_powers.py": FOUR, "blue_13_902_powers.py": TWO}
    make_zip(teams.root / "download.zip", files)
    teams.grade()
    assert totals(teams, code=1)["12"]["total"] == ""
    fill(teams, class_of(MEMBERS), *groups(teams, Crimson=[11], Blue=[12, 13]), "--teams", "old")
    assert teams.finals() == {"11": "4", "12": "4", "13": "2"}


def test_groups_that_do_not_fit_the_work_give_it_to_nobody(teams):
    rows = class_of(MEMBERS)
    with pytest.raises(UserError, match=r"No work .* has the name of its owner's group"):
        fill(teams, rows, *groups(teams, Other=[11, 12]))
    filled = fill(teams, rows, "--zero-missing", *groups(teams, Other=[11, 12], Blue=[13]))
    assert scores(filled) == {"11": "16.00", "13": "8.00"}
    assert "may be for their group `Other`" in teams.noted(notices.IN_DOUBT)[0]
    with pytest.raises(UserError, match="line 3: `11` is in two groups"):
        fill(teams, rows, *groups(teams, Team_Red=[11], Blue=[11]))


@pytest.mark.parametrize(
    ("files", "withheld"),
    [
        ({"green_14_903_powers.py": FULL}, ["Four", "Five"]),
        (
            {"green_11_903_powers.py": FULL, "teamred_12_901_powers.py": FOUR},
            ["One", "Two", "Four", "Five"],
        ),
    ],
)
def test_a_groups_work_that_was_graded_since_the_export_is_not_missing(teams, files, withheld):
    rows = class_of(MEMBERS | {"14": "Sample, Four", "15": "Sample, Five"})
    fill(teams, rows, *groups(teams, Team_Red=[11, 12], Blue=[13], Green=[14, 15]))
    make_zip(teams.root / "download.zip", files)
    teams.grade()
    by_name = {row["name"]: row["total"] for row in totals(teams, code=1).values()}
    assert not any(by_name[f"Sample, {name}"] for name in withheld) and by_name["Sample, Three"]


def test_a_changed_name_withholds_totals_only_until_a_fresh_download(tmp_path):
    others = {f"{stem}_powers.py": FULL for stem in ("sampletwo_12_902", "samplethree_13_903")}
    term = Term.graded(tmp_path, others | {"formerone_11_901_powers.py": FULL})
    rows = class_of(MEMBERS | {"14": "Sample, Absent"})
    assert "14" not in scores(fill(term, rows, "--zero-missing"))
    assert "grade a fresh download" in term.noted(notices.IN_DOUBT)[0]
    assert totals(term, code=1)["14"]["total"] == ""
    make_zip(tmp_path / "download.zip", others | {"sampleone_11_901_powers.py": FULL})
    term.grade()
    assert scores(fill(term, rows, "--zero-missing"))["14"] == "0.00"
    assert totals(term)["14"]["total"] == "0"


@pytest.mark.parametrize("name", ["Student, Test", "Test Student"])
@pytest.mark.parametrize("files", [{}, {"studenttest_99_902_powers.py": TWO}])
def test_the_test_student_is_no_part_of_the_term(tmp_path, name, files):
    term = Term.graded(
        tmp_path, {"sampleone_11_901_powers.py": FULL, "sampletwo_12_903_a.py": TWO} | files
    )
    assert totals(term).keys() == {"canvas-11", "canvas-12"}
    assert ("99" in scores(fill(term, class_of(MEMBERS | {"99": name})))) == bool(files)
    assert totals(term).keys() == {"11", "12", "13"}


def test_a_change_of_group_passes_on_no_mark_and_no_comment(tmp_path):
    term = Term.graded(tmp_path, {"red_11_901_powers.py": TWO, "blue_13_902_powers.py": FOUR})
    term.marks("student,item,mark,reason\n11,extra,1,For Red alone")
    make_zip(
        tmp_path / "download.zip", {"red_12_901_powers.py": TWO, "blue_11_902_powers.py": FOUR}
    )
    term.grade()
    with pytest.raises(UserError, match="`blue` is now under `canvas-11`, and `canvas-13` is"):
        fill(term, class_of(MEMBERS))
    shutil.rmtree(term.run / "students/canvas-13")
    assert scores(fill(term, class_of(MEMBERS))) == {"11": "16.00", "12": "8.00"}
    assert term.noted(notices.MOVED)[0].endswith("for `canvas-12`")
    assert not any("Red alone" in page for page in unzipped(term.out / "feedback.zip").values())


def test_changed_names_do_not_make_a_class_into_groups(tmp_path):
    ids = dict.fromkeys((11, 12), "twin") | dict.fromkeys((13, 14, 15), "same")
    files = {f"{name}_{id_}_9{id_}_powers.py": TWO for id_, name in ids.items()}
    term = Term.graded(tmp_path, files)
    term.marks("student,item,mark,reason\n13,extra,1,Bonus\n16,final,4,On paper")
    del files["same_13_913_powers.py"]
    files = {name.replace("same", "other" + name[6]): text for name, text in files.items()}
    make_zip(tmp_path / "download.zip", files | {"wed_13_990_powers.py": FOUR})
    term.grade()
    names = ("Twin, A", "Twin, B", "Wed", "Other4", "Other5", "Paper")
    filled = scores(fill(term, class_of(dict(zip(map(str, range(11, 17)), names, strict=True)))))
    assert (filled["11"], filled["13"], filled["16"]) == ("8.00", "20.00", "16.00")


def test_a_student_may_go_back_to_their_first_file_and_an_absent_one_is_listed(tmp_path):
    names = [f"sample{name[8:].lower()}_{id_}_9{id_}_powers.py" for id_, name in MEMBERS.items()]
    names.append("sample_14_914_powers.py")
    term = Term.graded(tmp_path, dict.fromkeys(names, FULL))
    for at, text in enumerate((TWO, FULL)):
        path = tmp_path / f"submissions-{at}.zip"
        make_zip(path, dict.fromkeys(names[:3], FULL) | {names[0]: text})
        for chosen in (["--student", "canvas-12"], []):
            autograder("grade", "week1", path, "--out", term.run, "--course", term.course, *chosen)
    for id_ in (21, 22):  # a late batch says nothing of who is in the class's download
        make_zip(path := tmp_path / f"submissions-{id_}.zip", {f"a_{id_}_9{id_}_powers.py": FULL})
        autograder("grade", "week1", path, "--out", term.run, "--course", term.course)
    assert scores(fill(term, class_of(MEMBERS)))["11"] == "20.00"
    assert term.noted(notices.ABSENT) == ["canvas-14"]


def test_work_that_was_not_assigned_is_not_missing(term):
    rows = gradebook()
    rows[6][6] = "N/A"
    assert "14" not in scores(fill(term, rows, "--zero-missing"))
    assert term.finals("status")["14"] == "excused"


@pytest.mark.parametrize(("again", "kept"), [(1, "20.00"), (3, "8.00")])
def test_an_old_download_undoes_a_wrong_download_but_no_resubmission(tmp_path, again, kept):
    names = [f"sample{name[8:].lower()}_{id_}_9{id_}_powers.py" for id_, name in MEMBERS.items()]
    term = Term.graded(tmp_path, dict.fromkeys(names, TWO))
    make_zip(tmp_path / "later.zip", dict.fromkeys(names, TWO) | dict.fromkeys(names[:again], FULL))
    autograder("grade", "week1", tmp_path / "later.zip", "--out", term.run, "--course", term.course)
    term.grade()
    assert scores(fill(term, class_of(MEMBERS)))["11"] == kept


def test_lateness_is_flagged_until_a_time_is_given(term):
    fill(term, gradebook())
    assert term.noted(notices.LATE_IN_LMS) == ["Übung, Zoë (13)"]
    assert "Twin, Synthetic (11)" in term.noted(notices.TIME_UNKNOWN)
    term.marks("student;submitted\nZoë Übung;30.03.2026 08:00", "times.csv")
    assert scores(fill(term, gradebook()))["13"] == "12.80"
    assert not term.noted(notices.LATE_IN_LMS)
    (term.course / "extensions.csv").write_text("student,days\nzoe,1")
    assert scores(fill(term, gradebook()))["13"] == "14.40"


def test_the_column_is_never_guessed(term):
    with pytest.raises(UserError, match=r"--column.*`Quiz \(76\)`, `Homework \(77\)`"):
        fill(term, gradebook("Homework (77)"))
    for choice in ("homework", "77", "Homework (77)"):
        assert fill(term, gradebook("Homework (77)"), "--column", choice)[0][-1] == "Homework (77)"


def test_split_names_and_decimal_commas(term):
    rows = [
        [*row[0].partition(", ")[::2], *(c.replace(".", ",") for c in row[1:])]
        for row in gradebook()
    ]
    rows[0][:2] = "LastName", "FirstName"
    filled = fill(term, rows, delimiter=";")
    assert (term.out / "gradebook.csv").read_bytes().startswith(b"LastName,")
    assert filled[0][:3] == ["LastName", "FirstName", "ID"]
    assert [row[-1] for row in filled[1:]] == ["20.00", "8.00", "16.00"]
