"""A function whose values are right, but which breaks its statement, is the one that pays."""

import pytest

from tests.course.test_a_slip_counts_once import COURSE, lost

ATTACK = "    probe = x.detach().requires_grad_()\n"
ATTACKED = "    return (x + eps * gradient.sign())"
SAMPLES = "    return torch.sigmoid(decoder("


def before(line, statement):
    return line, f"    {statement}\n{line}"


# Each function's faults, as edits of its exercise's reference.
FAULTS = {
    ("adversarial_training", "adversarial_batch"): [
        before(ATTACK, "model.eval()"),
        before(ATTACKED, "model.train()"),
        before(ATTACK, "model.requires_grad_(False)"),
    ],
    ("vae", "sample_from_prior"): [
        before(SAMPLES, "decoder.eval()"),
        before(SAMPLES, "next(decoder.parameters())"),
    ],
}


def lost_with(judge, id_, old, new):
    exercise = judge.course.exercise(id_)
    return lost(judge, exercise, exercise.reference_files["reference.py"].replace(old, new))


@pytest.mark.parametrize(
    ("id_", "function", "old", "new"),
    [
        pytest.param(*names, *edit, id=f"{names[1]}-{number}")
        for names, edits in FAULTS.items()
        for number, edit in enumerate(edits)
    ],
)
def test_only_the_faulty_function_loses_points(engine, id_, function, old, new):
    assert COURSE.exercise(id_).reference_files["reference.py"].count(old) == 1
    assert engine.run(["numpy", "torch"], lost_with, id_, old, new) == {function}
