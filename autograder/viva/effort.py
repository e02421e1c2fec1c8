"""Judges what it takes to work out a call by hand."""

import ast
import itertools
import keyword
import math
import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from autograder.submission.syntax import parse
from autograder.viva.inputs import leaves
from autograder.viva.paper import Line
from autograder.worker.program import Program, under_header

# A function that is in neither list, such as `solve`, `backward` or `randn`, takes a computer.
_PENCIL = """
    abs absolute add all amax amin any arange argmax argmin argsort argwhere array as_tensor asarray
    astype at atleast_1d atleast_2d bincount bmm bool broadcast_to cat ceil chain clamp clamp_max
    clamp_min clip clone column_stack comb concatenate contiguous copysign count_nonzero cumprod
    cumsum deepcopy detach diag diagonal dict diff dim div divide divmod dot double einsum empty
    empty_like enumerate expand expand_dims eye fabs factorial filter flatnonzero flatten flip float
    float32 float64 floor fsum full full_like gather gcd hstack identity inner int int64 isinstance
    item len list long map matmul max maximum mean median min minimum mm moveaxis mse_loss mul
    multiply ndenumerate ndindex new_zeros next no_grad nonzero numel one_hot ones ones_like outer
    pad pairwise permute pow power prod product range ravel reduce relu repeat reshape reversed roll
    round set sign size slice sliding_window_view sorted sqrt square squeeze stack std str subtract
    sum swapaxes t take tensor tensordot tile to tolist trace transpose tril triu tuple unfold
    unique unsqueeze ValueError var view vstack where zeros zeros_like zip
"""
_CALCULATOR = """
    binary_cross_entropy binary_cross_entropy_with_logits cos cross_entropy exp expit expm1 hypot
    log log10 log1p log2 log_softmax logaddexp logsigmoid logsumexp norm sigmoid sin softmax
    softplus tanh
"""
_FAMILIAR = {*_PENCIL.split(), *keyword.kwlist, *dir(list), *dir(dict), *dir(set), *dir(str)}
_OPERATIONS = (ast.BinOp, ast.Compare, ast.AugAssign, ast.Call)
_MAX_TEXT = 20


def tool_for(program: Program, code: Sequence[Line]) -> Literal["pencil", "calculator", "computer"]:
    """Say what it takes to follow the functions that this code calls and does not define."""
    text = "\n".join(line.text for line in code)
    own = {name for one in program.statements if one.kind != "import" for name in one.defines}
    own.update(re.findall(r"\bdef (\w+)", text))
    calls = re.findall(r"(\.?)(\w+) ?\(", text)
    called = {name for dot, name in calls if dot or name not in own} - _FAMILIAR
    if called - {*_CALCULATOR.split()}:
        return "computer"
    return "calculator" if called else "pencil"


def work_of(program: Program, lines: list[Any], steps: int, values: list[Any]) -> float:
    """Estimate the arithmetic: each operation that ran, once for each entry or turn of a loop."""
    operations = 0
    for index, statement in enumerate(program.statements):
        tree = parse(under_header(statement.source))
        for node in ast.walk(tree) if isinstance(tree, ast.Module) else ():
            if isinstance(node, _OPERATIONS):
                operations += (index, node.lineno - 1) in lines
    entries = (value.size for value in values if isinstance(value, np.ndarray))
    return operations * max([steps / len(lines), *entries])


def is_small(values: dict[str, Any], most: int) -> bool:
    """Say whether there are a few short values, and no objects."""
    found = list(itertools.islice(leaves(values), most + 1))
    return 0 < len(found) <= most and all(
        len(leaf) <= _MAX_TEXT if type(leaf) is str else type(leaf) in (bool, int, float)
        for leaf in found
    )


def is_round(values: dict[str, Any]) -> bool:
    """Say whether each number has at most three digits and two decimals, even in float32."""
    return all(
        abs(leaf) < 1000 and math.isclose(leaf, round(float(f"{leaf:.3g}"), 2), rel_tol=3e-7)
        for leaf in leaves(values)
        if type(leaf) is not str
    )
