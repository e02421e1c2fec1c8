"""A check's calls happen when it makes them, and a whole submission has a time limit."""

from tests.toy import Grader, answers, body, edit, make_course, parts_of, write_files

SLEEPS = "import time\ntime.sleep({seconds})\n"
TIMED_SUITE = '''
    import time

    def test_quick(student):
        """It takes under 0.4 seconds."""
        student.count(1)
        start = time.monotonic()
        assert student.count(5) == 243
        assert time.monotonic() - start < 0.4
'''


def test_a_check_can_time_a_call(tmp_path):
    write_files(make_course(tmp_path), {"solutions/powers/test_hidden.py": TIMED_SUITE})
    edit(tmp_path / "course.yaml", "cpu_seconds: 0.6", "cpu_seconds: 5")
    slow = body("count", SLEEPS.format(seconds=0.5) + "return 3**n")
    with Grader(tmp_path) as grade:
        marks = [
            parts_of(grade(source))["count"].status for source in (answers(), answers(count=slow))
        ]
    assert marks == ["passed", "wrong"]


def test_a_submission_that_uses_up_its_time_is_flagged_and_quick_functions_still_count(tmp_path):
    edit(make_course(tmp_path) / "course.yaml", "0.6,", "6, submission_seconds: 1,")
    slow = body("centre", SLEEPS.format(seconds=2) + "return x - x.mean(0)")
    with Grader(tmp_path) as grade:
        result = grade(answers(centre=slow))
        assert grade(answers()).flags == []
    assert "used up the 1 s that a whole submission may take" in result.flags[0]
    assert (parts_of(result)["centre"].status, parts_of(result)["count"].score) == ("timeout", 3)
    assert not result.exercises[0].cacheable
