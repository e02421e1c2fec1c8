"""Reads a YAML file into a schema. An error names the file, the line, the key and the fix."""

import difflib
import typing
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from autograder.course.errors import UserError
from autograder.course.schema import Misplaced, plain_key

MAX_BYTES = 1_000_000
MAX_VALUES = 50_000
MAX_DEPTH = 20

T = TypeVar("T")
KeyPath = tuple[str | int, ...]


def read_yaml(path: Path, schema: type[T]) -> T:
    tree = _Tree(path)
    content = tree.read()
    try:
        return TypeAdapter(schema).validate_python(content)
    except ValidationError as invalid:
        problems = [tree.problem(_place(error), _fix(error, schema)) for error in invalid.errors()]
        raise UserError("\n".join(problems[:10])) from None


class _Tree:
    """A YAML file's values, and the line of each.

    Scalars stay text until the schema types them, so `no`, `010` and `1:30` mean themselves.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[KeyPath, int] = {}
        self._values = 0

    def read(self) -> Any:
        try:
            if self._path.stat().st_size > MAX_BYTES:
                raise UserError(f"{self._path}: larger than {MAX_BYTES:,} bytes. Shorten it.")
            root = yaml.compose(self._path.read_bytes(), yaml.SafeLoader)
        except OSError as error:
            raise UserError(f"{self._path}: {error.strerror}.") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UserError(
                f"{self._path}, line {line}: {error.problem}. Use plain spaces, not tabs or "
                "no-break ones, and put quotes around text that holds a colon or a question mark."
            ) from None
        except yaml.YAMLError:
            raise UserError(f"{self._path}: not UTF-8 text. Save it as UTF-8.") from None
        except RecursionError:
            raise UserError(f"{self._path}: nested over {MAX_DEPTH} deep. Flatten it.") from None
        return {} if root is None else self._plain(root, ())

    def problem(self, keys: KeyPath, fix: str) -> str:
        keys = tuple(key for key in keys if key not in ("[key]", ""))
        nearest = _spelt_plainly(keys)
        while nearest and nearest not in self._lines:
            nearest = nearest[:-1]
        name = f" `{'.'.join(map(str, keys))}`:" if keys else ""
        return f"{self._path}, line {self._lines.get(nearest, 1)}:{name} {fix}."

    def _plain(self, node: yaml.Node, keys: KeyPath) -> Any:
        self._lines.setdefault(_spelt_plainly(keys), node.start_mark.line + 1)
        self._values += 1
        if len(keys) > MAX_DEPTH or self._values > MAX_VALUES:
            raise UserError(
                f"{self._path}: over {MAX_VALUES:,} values, or over {MAX_DEPTH} deep. Shorten it."
            )
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*keys, at)) for at, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            if node.tag.startswith("!"):  # YAML takes the start of `!= 0` for a tag
                return f"{node.tag} {node.value}".strip()
            return None if node.tag.endswith(":null") else node.value
        mapping = {}
        for key_node, value in node.value:
            key = key_node.value if isinstance(key_node, yaml.ScalarNode) else "?"
            self._lines[_spelt_plainly((*keys, key))] = key_node.start_mark.line + 1
            if key in mapping:
                raise UserError(self.problem((*keys, key), "given twice. Remove one"))
            mapping[key] = self._plain(value, (*keys, key))
            if getattr(node, "flow_style", False) and value.value == "" and mapping[key] is None:
                fix = "no value. Inside { }, put a space after each colon, and quote any comma"
                raise UserError(self.problem((*keys, key), fix))
        return mapping


def _spelt_plainly(keys: KeyPath) -> KeyPath:
    return tuple(plain_key(key) if isinstance(key, str) else key for key in keys)


def _place(error: ErrorDetails) -> KeyPath:
    cause = error.get("ctx", {}).get("error")
    return error["loc"] + (cause.keys if isinstance(cause, Misplaced) else ())


def _fix(error: ErrorDetails, schema: Any) -> str:
    match error["type"]:
        case "missing":
            return "missing. Add it"
        case "extra_forbidden":
            allowed = _allowed_keys(schema, error["loc"][:-1])
            near = difflib.get_close_matches(str(error["loc"][-1]).lower(), allowed, n=1)
            if near:
                return f"unknown key. Did you mean `{near[0]}`? If not, remove it"
            return f"unknown key. Remove it, or use one of: {', '.join(allowed)}"
        case "model_type" | "dict_type":
            return "write `key: value` lines here, indented under their heading"
        case "list_type":
            return "write a list here, such as [first, second]"
        case "string_type" if isinstance(error["input"], dict):
            return "put quotes around text that holds a colon"
        case "value_error":
            return error["msg"].removeprefix("Value error, ")
    wanted = error["msg"][0].lower() + error["msg"][1:]
    return f"found {str(error['input'])[:60]!r}, but the {wanted}"


def _allowed_keys(schema: Any, keys: KeyPath) -> list[str]:
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        if not keys:
            return list(schema.model_fields)
        return _allowed_keys(schema.model_fields[str(keys[0])].annotation, keys[1:])
    inner = typing.get_args(schema)
    if typing.get_origin(schema) in (dict, list):
        return _allowed_keys(inner[-1], keys[1:])
    return _allowed_keys(inner[0], keys)
