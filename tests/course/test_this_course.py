"""This course's own standard, beyond what `autograder verify` asks of every course."""

import pytest

from autograder.course.model import Course
from autograder.feedback import diagnoses_file
from autograder.grading.mistakes import read_mistakes
from tests.toy import REPOSITORY

COURSE = Course(REPOSITORY)

CORE = """
sigmoid(z) bpn_forward(x,w,b_hidden,v,b_out) bpn_backward(x,t,z,y,v)
bpn_train(x,t,w,b_hidden,v,b_out,lr,max_epochs,tol)
l2_penalty(w,alpha) weight_decay_step(w,b,grad_w,grad_b,lr,alpha) l2_solution(h,w_star,alpha)
eigen_shrinkage(h,alpha)
l1_penalty(w,alpha) l1_gradient(w,grad,alpha) soft_threshold(w_star,h_diag,alpha)
standardize(x,eps) batchnorm_forward(x,gamma,beta,eps) batchnorm_backward(dout,x,gamma,eps)
update_running(running_mean,running_var,x,momentum)
batchnorm_inference(x,gamma,beta,running_mean,running_var,eps)
mlp_parameters(sizes) conv_parameters(c_in,c_out,kernel) vgg_parameters(layers,image_size,dense)
linear_vc_dimension(d,bias) growth_bound(n,vc) shattering_classifier(points,labels)
input_gradient(model,x,y) fgsm(model,x,y,eps) targeted_fgsm(model,x,target,eps)
discriminator_loss(real_logits,fake_logits) generator_loss(fake_logits)
minimax_generator_loss(fake_logits) optimal_discriminator(p_data,p_g)
"""


def test_core_keeps_its_signatures_and_its_hundred_points():
    core = COURSE.assignment("core")
    found = {
        f"{name}({','.join(exercise.signatures[name])})"
        for exercise in core.exercises
        for name in exercise.points
    }
    assert found == set(CORE.split())
    assert core.max_score == 100


@pytest.mark.parametrize("id_", COURSE.exercise_ids)
def test_an_exercise_is_complete(id_):
    exercise = COURSE.exercise(id_)
    mistakes = read_mistakes(exercise)
    published = diagnoses_file.read(exercise)

    assert 3 <= len(exercise.spec.functions) <= 6
    assert all(function.hints for function in exercise.spec.functions.values())
    assert len(list(exercise.secret_dir.glob("right*.py"))) >= 2
    assert len(mistakes) >= 6
    assert {mistake.function for mistake in mistakes} == exercise.spec.functions.keys()
    assert published.keys() == exercise.spec.functions.keys()
    assert exercise.experiment and exercise.spec.written
    assert (REPOSITORY / "tests" / "oracles" / f"test_{id_}.py").exists()
    earlier = COURSE.exercise_ids[: COURSE.exercise_ids.index(id_)]
    assert set(exercise.spec.prerequisites) <= set(earlier)


@pytest.mark.parametrize("id_", COURSE.exercise_ids)
def test_the_table_of_exercises_is_up_to_date(id_):
    exercise = COURSE.exercise(id_)
    spec = exercise.spec
    needs = ", ".join(f"`{name}`" for name in spec.prerequisites)
    cells = [f"`{id_}`", spec.library, ", ".join(spec.topics), f"{exercise.max_score:g}", needs]
    assert f"| {' | '.join(cells)} |" in (REPOSITORY / "docs" / "exercises.md").read_text()
