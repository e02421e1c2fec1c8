"""Cuts an exercise's text and code into the pieces that the notebook and the files arrange."""

import ast
import base64
import mimetypes
import re
from keyword import iskeyword
from typing import NamedTuple
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from markdown_it import MarkdownIt

from autograder.authoring.handout_rules import rules_of
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course, Exercise
from autograder.course.schema import QuizSpec
from autograder.course.source import definitions_in, parse_source
from autograder.course.typed import in_zone
from autograder.grading.quiz import wanted_answer

# Each of these patterns also matches code, with no group, so that code is left alone.
_CODE = r"```[\s\S]*?```|`[^`\n]*`"
_IMG_TAG = re.compile(rf"""(?i){_CODE}|<img\s[^>]*?\bsrc=["']?((?<=["'])[^"']+|[^\s>]+)[^>]*>""")
# The groups are a picture's opening, as in `![a plot](` or `[plot]: `, and its local path.
_PICTURE = re.compile(
    rf"(?im){_CODE}|(!\[[^\]]*\]\(|^\[[^\]]+\]: *(?=.*\.(?:png|jpe?g|svg|gif)\b))"
    r"(?!<?\w+:)(<[^>]+>|[^)\s]+)"
)
_PICTURE_BYTES = 5_000_000


class Piece(NamedTuple):
    function: str | None  # None for imports and whatever else the starter gives
    source: str


def starter_pieces(exercise: Exercise) -> list[Piece]:
    """Cut the starter into the answers to write, and the given code between them.

    A package's code stays in its files, so its one piece imports the answers.
    """
    wanted = (*exercise.owners, *exercise.spec.variables)
    for name in (name for name in wanted if name not in exercise.definitions):
        raise UserError(
            f"{exercise.public_dir}: the starter does not define `{name}`. Add it at the top level."
        )
    if exercise.is_package:
        return [Piece(None, _imports(exercise, wanted)), *(Piece(name, "") for name in wanted)]
    lines = exercise.starter.split("\n")
    pieces: list[Piece] = []
    taken = previous_end = 0
    for node in ast.parse(exercise.starter).body:
        end = node.end_lineno or node.lineno
        if (name := next(iter(definitions_in(ast.Module([node], []))), "")) in wanted:
            # Comments and decorators above a definition stay with it.
            pieces.append(Piece(None, "\n".join(lines[taken:previous_end])))
            pieces.append(Piece(name, "\n".join(lines[previous_end:end])))
            taken = end
        previous_end = end
    pieces.append(Piece(None, "\n".join(lines[taken:])))
    return [Piece(name, source.strip("\n")) for name, source in pieces if source.strip()]


def _imports(exercise: Exercise, wanted: tuple[str, ...]) -> str:
    lines = []
    for path, defined in exercise.starter_by_file.items():
        module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        own = (n for n in defined if exercise.homes.get(n, path) == path)
        if names := [name for name in own if name in wanted]:
            if all(word.isidentifier() and not iskeyword(word) for word in module.split(".")):
                lines.append(f"from {module} import {', '.join(names)}")
            else:
                lines.append(f"# In {path}, which `import` cannot name: {', '.join(names)}")
    return "\n".join(lines)


def _without_img_tags(text: str) -> str:
    """Write each <img> as Markdown, since the handout's page shows HTML as text."""

    def as_markdown(tag: re.Match[str]) -> str:
        alt = re.search(r"""\balt=["']([^"'\]]*)""", tag[0])
        return f"![{alt[1] if alt else ''}](<{tag[1]}>)" if tag[1] else tag[0]

    return _IMG_TAG.sub(as_markdown, text)


def local_pictures(text: str) -> list[str]:
    """List the paths of the pictures that some Markdown shows."""
    return [link[2].strip("<>") for link in _PICTURE.finditer(_without_img_tags(text)) if link[1]]


def statement_with_pictures(exercise: Exercise) -> str:
    """Put each picture into the statement itself, so that it shows wherever the notebook goes."""

    def embedded(link: re.Match[str]) -> str:
        if link[1] is None:
            return link[0]
        name = unquote(link[2].strip("<>"))
        path, where = exercise.public_dir / name, exercise.public_dir / "statement.md"
        kind = mimetypes.guess_type(path.name)[0] or ""
        if not (path.is_file() and path.resolve().is_relative_to(exercise.course_root)):
            raise UserError(f"{where} shows {name}, which is not in {exercise.public_dir}.")
        if path.resolve().is_relative_to((exercise.course_root / "solutions").resolve()):
            raise UserError(f"{where} shows {name} from solutions/, which no student may see.")
        if not kind.startswith("image/") or path.stat().st_size > _PICTURE_BYTES:
            raise UserError(f"{where}: save {name} as a PNG, JPEG or SVG of at most 5 MB.")
        return f"{link[1]}data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

    return _PICTURE.sub(embedded, _without_img_tags(exercise.statement))


def statement_sections(exercise: Exercise) -> list[str]:
    """Cut the statement before each of its main headings."""
    statement = statement_with_pictures(exercise)
    lines = statement.split("\n")
    starts = [
        token.map[0]
        for token in MarkdownIt().parse(statement)
        if token.type == "heading_open" and token.markup == "###" and token.map and not token.level
    ]
    bounds = zip([0, *starts], [*starts, len(lines)], strict=True)
    return [text for start, end in bounds if (text := "\n".join(lines[start:end]).strip())]


def is_about(section: str, function: str) -> bool:
    return re.match(rf"### .*`{function}\b", section) is not None


def split_experiment(exercise: Exercise) -> tuple[str, str]:
    """Split the experiment into its opening imports and definitions, and the rest."""
    lines = (exercise.experiment or "").split("\n")
    end = 0
    for node in parse_source(exercise.public_dir / "experiment.py").body:
        if not isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
            return "\n".join(lines[:end]).strip("\n"), "\n".join(lines[end:]).strip("\n")
        end = node.end_lineno or node.lineno
    return "\n".join(lines).strip("\n"), "pass"


def indented(source: str) -> str:
    """Indent code by one level. A string of several lines is left alone, unless a docstring."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    inside_text = {
        number
        for node in nodes
        if isinstance(node, ast.Constant | ast.JoinedStr) and id(node) not in docstrings
        if re.match(r"\w*('''|\"\"\")", ast.get_source_segment(source, node) or "")
        for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }
    return "\n".join(
        f"    {line}" if line and number not in inside_text else line
        for number, line in enumerate(source.split("\n"), 1)
    )


def points(count: float) -> str:
    return f"{count:g} point{'' if count == 1 else 's'}"


def worth(exercise: Exercise) -> str:
    """Say what an exercise is worth, and which library it uses."""
    written = [question.points for question in exercise.written.values()]
    extra = f", and {sum(written):g} for the written question{'s' * (len(written) > 1)}" * bool(
        written
    )
    library = "torch" if exercise.spec.library == "torch" else "numpy, and may not import torch"
    return f"{points(exercise.max_score)}{extra}." + f" Uses {library}." * bool(
        exercise.spec.checked
    )


def subtitle(course: Course, assignment: Assignment) -> str:
    text = f"{course.spec.title}, assignment `{assignment.id}`."
    if due := assignment.spec.due:
        local = in_zone(due, ZoneInfo(course.spec.timezone))
        text += f" Due {local:%Y-%m-%d %H:%M} ({course.spec.timezone})."
    return text


def packages_note(assignment: Assignment) -> str:
    """Say which answers are written in a package's files, whichever way the student works."""
    names = [f"`{n}`" for e in assignment.exercises if e.is_package for n in e.starter_files]
    text = (
        f"\n\nWrite the code of {', '.join(names)} in those files, save them, and hand them in too."
    )
    return text if names else ""


def uploads_note(assignment: Assignment) -> str:
    """Name what else must lie beside the notebook."""
    packages = (name for e in assignment.exercises if e.is_package for name in e.starter_files)
    tops = sorted({"".join(name.partition("/")[:2]) for name in (*assignment.provided, *packages)})
    return f" Do the same with {', '.join(f'`{top}`' for top in tops)}." if tops else ""


def quiz_text(name: str, question: QuizSpec) -> str:
    choices = [f"- **({letter})** {text.strip()}" for letter, text in question.choices.items()]
    heading = f"### Question: `{name}`"
    how = " Give all that apply." * question.select_all
    prompt = f"{question.prompt.strip()}{how} ({points(question.points)})"
    return "\n\n".join(filter(None, [heading, prompt, "\n".join(choices)]))


def quiz_starter(name: str, question: QuizSpec) -> str:
    return f"{name} = None  # replace None with {wanted_answer(question)}"


def rules_text(exercise: Exercise) -> str:
    return "\n".join(f"- {sentence}" for sentence in rules_of(exercise))
