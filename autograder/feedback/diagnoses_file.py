"""Writes and reads what known mistakes return, as JSON. It holds messages and outputs, and no code.

exercises/<id>/diagnoses.json has this for the public checks. `release` makes it for a handout,
unless the course holds one, which `verify --update` writes.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checks.compare import Tolerance
from autograder.course.errors import UserError
from autograder.course.model import Exercise
from autograder.course.source import read_source
from autograder.disk import write_whole
from autograder.feedback.diagnose import Behaviour, KnownMistake, WrongOutput
from autograder.worker.wire import Handle

Known = dict[str, list[KnownMistake]]  # by function

DAMAGE = (ValueError, LookupError, TypeError, AttributeError)  # what `decode` may raise
FILE = "diagnoses.json"
PUBLIC_DIGITS = 9  # so few that the file is the same whichever machine writes it


def path_of(exercise: Exercise) -> Path:
    return exercise.public_dir / FILE


def read(exercise: Exercise) -> Known:
    path = path_of(exercise)
    try:
        return decode(read_source(path)) if path.exists() else {}
    except DAMAGE:
        raise UserError(
            f"{path} is damaged. Get the handout again or, in the course itself, delete the file "
            "and run `autograder verify --update`."
        ) from None


def write(exercise: Exercise, known: Known) -> None:
    write_whole(path_of(exercise), encode(known, PUBLIC_DIGITS))


def decode(text: str) -> Known:
    known: Known = {}
    for entry in json.loads(text):
        outputs = {
            name: WrongOutput(step, _from_json(value), Tolerance(*tolerance), *more)
            for name, (step, value, tolerance, *more) in entry["outputs"].items()
        }
        raises, changes = frozenset(entry["raises"]), frozenset(entry["changes"])
        behaviour = Behaviour(outputs, raises, changes, entry.get("keeps_state", False))
        mistake = KnownMistake(entry["id"], entry["message"], behaviour)
        known.setdefault(entry["function"], []).append(mistake)
    return known


def encode(known: Known, digits: int) -> str:
    entries = [
        {
            "id": mistake.id,
            "function": function,
            "message": mistake.message,
            "outputs": {
                name: [
                    output.step,
                    _to_json(output.value, digits),
                    output.tolerance,
                    *[True] * bool(output.overflowed),
                ]
                for name, output in mistake.behaviour.outputs.items()
            },
            "raises": sorted(mistake.behaviour.no_output),
            "changes": sorted(mistake.behaviour.changed),
        }
        | ({"keeps_state": True} if mistake.behaviour.keeps_state else {})
        for function, mistakes in known.items()
        for mistake in mistakes
    ]
    lines = ",\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries)
    return f"[\n{lines}\n]\n"


def _to_json(value: Any, digits: int) -> Any:
    if isinstance(value, Handle):
        return {"object": value.type_name}
    if isinstance(value, np.ndarray) and not value.size:
        return {"empty": list(value.shape)}  # nested lists cannot hold such a shape
    if isinstance(value, (np.ndarray, np.generic)):
        return {"array": _to_json(value.real.tolist(), digits)}
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, tuple):
        return {"tuple": _to_json(list(value), digits)}
    if isinstance(value, dict):
        return {"dict": _to_json([list(pair) for pair in value.items()], digits)}
    if isinstance(value, list):
        return [_to_json(item, digits) for item in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value


def _from_json(value: Any) -> Any:
    match value:
        case {"object": type_name}:
            return Handle(0, type_name)
        case {"array": items}:
            return np.array(items)
        case {"empty": shape}:
            return np.zeros(shape)
        case {"bytes": digits}:
            return bytes.fromhex(digits)
        case {"tuple": items}:
            return tuple(_from_json(items))
        case {"dict": pairs}:
            return dict(_from_json(pairs))
        case list():
            return [_from_json(item) for item in value]
    return value
