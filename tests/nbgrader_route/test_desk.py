"""The marking desk on a run that nbgrader graded."""

from tests.desk.kit import WRITTEN, Marker, app_of


def test_the_gradebook_follows_the_desk_and_its_rubric(hub):
    hub.mark("slip", WRITTEN, 0.25)
    marker = Marker(app_of(hub.runs))
    assert "0.25 of 2 by the formgrader" in marker.open("slip", assignment="toy").text("#answer")
    marker.open("right", assignment="toy").save("l2")
    marker.edit(l2={"points": "1.5", "words": "Nearly there"})
    hub("generate_feedback", "toy")
    assert hub.totals() == {"right": 16.5, "slip": 11.25}
    assert "Nearly there (+1.5)" in hub.feedback("right").read_text()
