"""Edits for what is most often forgotten with batches and in a training step."""

import ast
from collections.abc import Iterator

from autograder.feedback.repair.code import Code, Edit


def shape_changes(code: Code, node: ast.stmt | ast.expr, library: str) -> Iterator[Edit]:
    """Drop a last axis of size 1, as a layer with one output leaves, or transpose each matrix."""
    match node:
        case ast.Assign([ast.Name(name)], value) if code.shapes.get(name, ())[1:][-1:] == (1,):
            if "keepdim" not in code.text(value):  # that is better taken out
                yield code.replace(value, f"{code.atom(value)}.squeeze(-1)", "squeeze", "last")
        case ast.Call(ast.Attribute(ast.Name("self")), [_, *_]) if library == "torch":
            if not isinstance(code.parent[node], ast.Expr):
                yield code.replace(node, f"{code.text(node)}.squeeze(-1)", "squeeze", "last")
        case ast.Name(name, ast.Load()) if code.shapes.get(name, ())[2:]:
            if not isinstance(code.parent[node], ast.Attribute | ast.Subscript):
                swap = "transpose" if library == "torch" else "swapaxes"
                yield code.replace(node, f"{name}.{swap}(-2, -1)", "transpose", "batch")


def untracked(code: Code, node: ast.stmt | ast.expr, library: str) -> Iterator[Edit]:
    """Switch gradients off for an update by hand, such as `w -= lr * w.grad`."""
    if library == "torch" and isinstance(node, ast.AugAssign | ast.Expr):
        text = code.text(node)
        if ".grad" in text:
            edit = code.replace(node, f"with torch.no_grad(): {text}", "no_grad", "off")
            yield edit._replace(likeness="no_grad")


def training_steps(code: Code, node: ast.stmt | ast.expr, library: str) -> Iterator[Edit]:
    """Add the one of `zero_grad`, `backward` and `step` that a function lacks."""
    if library != "torch" or not isinstance(node, ast.Expr):
        return
    inside = code.inside(code.function_of(node))
    owners = {n.attr: code.text(n.value) for n in inside if isinstance(n, ast.Attribute)}
    own, text = getattr(getattr(node.value, "func", None), "attr", ""), code.text(node)
    if own == "backward" and "step" in owners and "zero_grad" not in owners:
        yield code.replace(node, f"{owners['step']}.zero_grad(); {text}", "training", "zero_grad")
    if own == "backward" and "zero_grad" in owners and "step" not in owners:
        yield code.replace(node, f"{text}; {owners['zero_grad']}.step()", "training", "step")
    if own == "step" and "backward" not in owners:
        for loss in (name for name in code.names_at(node) if code.kinds.get(name) == "number"):
            yield code.replace(node, f"{loss}.backward(); {text}", "training", "backward")
