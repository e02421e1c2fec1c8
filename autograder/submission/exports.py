"""Finds the cells again that exporting a notebook as a script has hidden in strings or comments."""

import ast
import re
from collections.abc import Iterator

from autograder.submission.syntax import parse

_HIDDEN = re.compile(
    r"^(?P<call>get_ipython\(\)\.(?:run_cell_magic|run_line_magic|magic)\(.*\))[ \t]*$"
    r"|^# Commented out IPython magic to ensure Python compatibility\.\n"
    r"(?P<comment>(# #.*\n)*+# %%.*(\n#.*)*)"
    r"|^(?P<marked># %%.*\n\s*+%%\w.*(\n(?!# %%).*)*)"
    r"|^(?P<databricks># MAGIC %%\w.*(\n# MAGIC.*)*)",
    re.M,
)
_COLAB_BANNER = "# Commented out IPython magic "
_COLAB_CELL = re.compile(rf"^{_COLAB_BANNER}.*(\n.+)*", re.M)
# Colab takes any line that starts with % for a magic, also one that formats the string above it.
_COLAB_FORMAT = re.compile(r"""^([ \t]*+[^#\s].*["'][ \\]*+\n)# (?=[ \t]++%)""", re.M)


def cells_of_script(text: str) -> Iterator[tuple[int, str]]:
    """Yield each stretch of code with its first line. An ordinary script is one stretch.

    Jupyter writes a `%%time` cell as `get_ipython().run_cell_magic("time", "", "the code")`, and
    Colab and Databricks comment it out. VS Code leaves it as it is, up to the next `# %%`.
    """
    text = _COLAB_FORMAT.sub(r"\1", text) if _COLAB_BANNER in text else text
    text = _COLAB_CELL.sub(lambda cell: re.sub(r"(?m)^# (?=%(run|time) )", "", cell[0]), text)
    done, line = 0, 1
    for match in _HIDDEN.finditer(text):
        if not (cell := _cell_in(match)):
            continue
        yield line, text[done : match.start()]
        line += text.count("\n", done, match.start())
        # The code of a cell magic is given the line of the call that holds it.
        yield line - bool(match["call"] and cell.startswith("%%")), cell
        line += match[0].count("\n")
        done = match.end()
    yield line, text[done:]


def _cell_in(match: re.Match[str]) -> str:
    if match["comment"]:
        return "\n" + re.sub(r"(?m)^# ?", "", match["comment"])
    if match["databricks"]:
        return re.sub(r"(?m)^# MAGIC ?", "", match["databricks"])
    return match["marked"] or _as_magic(match["call"])


def _as_magic(call: str) -> str:
    match parse(call):
        case ast.Module([ast.Expr(ast.Call(_, arguments))]):
            match [getattr(argument, "value", None) for argument in arguments]:
                case [str(name), str(options), str(body)]:
                    return f"%%{name} {options}\n{body}"
                case [str(name), str(rest)]:
                    return f"%{name} {rest}"
                case [str(whole)]:
                    return f"%{whole}"
    return ""
