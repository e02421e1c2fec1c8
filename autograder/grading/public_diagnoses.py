"""exercises/<id>/diagnoses.json: what each known mistake returns on the public checks.

`autograder verify --update` writes it. It holds messages and wrong outputs, and no code.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checks.compare import Tolerance
from autograder.course.errors import UserError
from autograder.course.model import Exercise, read_source
from autograder.grading.diagnose import Behaviour, KnownMistake, WrongOutput
from autograder.worker.wire import Handle


def path_of(exercise: Exercise) -> Path:
    return exercise.public_dir / "diagnoses.json"


def read(exercise: Exercise) -> dict[str, list[KnownMistake]]:
    path = path_of(exercise)
    known: dict[str, list[KnownMistake]] = {}
    try:
        for entry in json.loads(read_source(path)) if path.exists() else []:
            outputs = {
                name: WrongOutput(step, _from_json(value), Tolerance(*tolerance))
                for name, (step, value, tolerance) in entry["outputs"].items()
            }
            behaviour = Behaviour(outputs, frozenset(entry["raises"]), frozenset(entry["changes"]))
            mistake = KnownMistake(entry["id"], entry["message"], behaviour)
            known.setdefault(entry["function"], []).append(mistake)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(
            f"{path} is damaged. Get the handout again or, in the course itself, delete the file "
            "and run `autograder verify --update`."
        ) from None
    return known


def write(exercise: Exercise, known: dict[str, list[KnownMistake]]) -> None:
    entries = [
        {
            "id": mistake.id,
            "function": function,
            "message": mistake.message,
            "outputs": {
                name: [output.step, _to_json(output.value), output.tolerance]
                for name, output in mistake.behaviour.outputs.items()
            },
            "raises": sorted(mistake.behaviour.no_output),
            "changes": sorted(mistake.behaviour.changed),
        }
        for function, mistakes in known.items()
        for mistake in mistakes
    ]
    lines = ",\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries)
    path_of(exercise).write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def _to_json(value: Any) -> Any:
    if isinstance(value, Handle):
        return {"object": value.type_name}
    if isinstance(value, np.ndarray) and not value.size:
        return {"empty": list(value.shape)}  # nested lists cannot hold such a shape
    if isinstance(value, (np.ndarray, np.generic)):
        return {"array": _to_json(value.real.tolist())}
    if isinstance(value, tuple):
        return {"tuple": _to_json(list(value))}
    if isinstance(value, dict):
        return {"dict": [[_to_json(key), _to_json(item)] for key, item in value.items()]}
    if isinstance(value, list):
        return [_to_json(item) for item in value]
    # Fewer digits, so that the file is the same whichever machine writes it.
    return float(f"{value:.9g}") if isinstance(value, float) else value


def _from_json(value: Any) -> Any:
    match value:
        case {"object": type_name}:
            return Handle(0, type_name)
        case {"array": items}:
            return np.array(items)
        case {"empty": shape}:
            return np.zeros(shape)
        case {"tuple": items}:
            return tuple(_from_json(items))
        case {"dict": pairs}:
            return dict(_from_json(pairs))
        case list():
            return [_from_json(item) for item in value]
    return value
