"""Writes the handout's README, and its .py file for each exercise."""

import textwrap

from autograder.authoring import handout_parts as parts
from autograder.authoring.handout_rules import rules_of
from autograder.authoring.handout_wheel import wheel_name
from autograder.course.model import Assignment, Course, Exercise
from autograder.submission.written import PLACEHOLDER, SAVE_PICTURE

_README = """\
# {title}

{subtitle}

Work in the notebook or in the `.py` files. Both are marked alike.{packages}

| File | Is |
|---|---|
| `{id}.ipynb` | The whole assignment as a notebook, for Jupyter, VS Code or Colab |
| {files} | The same work as files |
| `{id}.html` | The text for those files. Open it in a browser |
| `{wheel}` | The checks and the `autograder` command. Keep it here |

## Set up

You need Python 3.11 or later. In a terminal in this folder:

```sh
python -m venv .venv
source .venv/bin/activate                  # on Windows: .venv\\Scripts\\activate
python -m pip install -r requirements.txt
```

For the notebook, also run `python -m pip install notebook`, then `jupyter notebook {id}.ipynb`.
In Colab, install nothing: open the notebook, and upload the `.whl` file in the Files panel.\
{uploads}

## Work

| Command | Does |
|---|---|
| `autograder check` | Shows your progress, and one thing to put right |
| `autograder check {exercise}` | Checks one exercise. A function's or a file's name works too |
| `autograder check --hint` | Adds a hint. `--hints 2` adds two |
| `autograder check --watch` | Checks again whenever you save |
{experiment}
Marks come from further checks, on other inputs. They demand only what the text says.

## Hand in

```sh
autograder submit
```

This lists anything missing, packs `{id}-submission.zip` for you to upload, and prints a receipt.
Your feedback repeats the receipt, so you can see that the same work was marked.
"""


def readme(course: Course, assignment: Assignment) -> str:
    shown = next((item.id for item in assignment.exercises if item.experiment), None)
    return _README.format(
        title=assignment.spec.title,
        subtitle=parts.subtitle(course, assignment),
        id=assignment.id,
        files=", ".join(f"`{exercise.id}.py`" for exercise in assignment.exercises),
        wheel=wheel_name(assignment),
        exercise=assignment.exercises[0].id,
        experiment=f"| `python {shown}.py` | Runs an exercise's experiment |\n" if shown else "",
        packages=parts.packages_note(assignment),
        uploads=parts.uploads_note(assignment),
    )


def exercise_file(assignment: Assignment, exercise: Exercise) -> str:
    opening = [
        _comment(f"{exercise.spec.title}. {parts.worth(exercise)}"),
        "#",
        f"# Read the text:       open {assignment.id}.html in a browser",
        f"# Check your work:     autograder check {exercise.id}.py",
        *([f"# Run the experiment:  python {exercise.id}.py"] if exercise.experiment else []),
    ]
    if rules := rules_of(exercise):
        opening += ["#", *map(_comment, rules)]
    code = parts.starter_pieces(exercise)[0].source if exercise.is_package else exercise.starter
    blocks = ["\n".join([*opening, "", code.strip("\n")]).rstrip()]
    for name, question in exercise.spec.quiz.items():
        lines = [_comment(f"Question ({parts.points(question.points)}). {question.prompt}")]
        lines += [_comment(f"({key}) {text}", "  ") for key, text in question.choices.items()]
        blocks.append("\n".join([*lines, parts.quiz_starter(name, question)]))
    for written in exercise.written.values():
        prompt = _comment(f"Written question ({parts.points(written.points)}). {written.prompt}")
        if written.answer == "picture":
            prompt += "\n" + _comment(SAVE_PICTURE.format(written.name))
        # The string is raw, so that an answer may hold \alpha.
        quotes = "'''" if written.answer == "code" else '"""'  # code may have a docstring
        blocks.append(f"{prompt}\n{written.item} = r{quotes}\n{PLACEHOLDER}\n{quotes}")
    if exercise.experiment:
        blocks.append(_experiment(exercise))
    return "\n\n\n".join(blocks) + "\n"


def _experiment(exercise: Exercise) -> str:
    """Put the experiment under the main guard, with advice for when a function is unwritten."""
    definitions, work = parts.split_experiment(exercise)
    advice = f"Write your functions first. See: autograder check {exercise.id}.py"
    guarded = f"try:\n{parts.indented(work)}\nexcept NotImplementedError:\n"
    guarded += f'    raise SystemExit("{advice}") from None'
    body = parts.indented(f"{definitions}\n\n{guarded}".lstrip("\n")).replace("\n\n\n", "\n\n")
    return f'# The experiment. It earns no marks.\nif __name__ == "__main__":\n{body}'


def _comment(text: str, indent: str = "") -> str:
    start = f"# {indent}"
    return textwrap.fill(
        " ".join(text.split()), 99, initial_indent=start, subsequent_indent=start + indent * 2
    )
