"""Small faults, one at a time, in the functions of a source file."""

import ast
import copy
from typing import NamedTuple

_OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
_NAMES = {"min": "max", "max": "min", "any": "all", "all": "any", "ONE": "ZERO", "ZERO": "ONE"}


class Mutant(NamedTuple):
    function: ast.FunctionDef
    place: int  # in `_nodes(function)`
    line: int
    before: str
    replacement: ast.AST

    def source(self):
        """The function with its fault, and without decorators or annotations to evaluate."""
        function = copy.deepcopy(self.function)
        target, replacement = _nodes(function)[self.place], self.replacement

        class Replace(ast.NodeTransformer):
            def visit(self, node):
                return replacement if node is target else self.generic_visit(node)

        function.decorator_list = []
        return f"from __future__ import annotations\n{ast.unparse(Replace().visit(function))}"

    def __str__(self):
        before, after = (
            x.partition("\n")[0][:70] for x in (self.before, ast.unparse(self.replacement))
        )
        return f"{self.line}: {before} -> {after}"


def mutants(text):
    for top in ast.parse(text).body:
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(function, ast.FunctionDef):
                for place, node in enumerate(_nodes(function)):
                    for replacement in _replacements(node):
                        yield Mutant(function, place, node.lineno, ast.unparse(node), replacement)


def _nodes(function):
    """Messages and annotations are left alone."""
    nodes = list(function.body)
    for node in nodes:
        if not (isinstance(node, ast.Raise | ast.JoinedStr) or _is_report(node)):
            skipped = getattr(node, "annotation", None), getattr(node, "returns", None)
            nodes += [child for child in ast.iter_child_nodes(node) if child not in skipped]
    return nodes


def _is_report(node):
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("progress.report")


def _changed(node, **fields):
    vars(node := copy.copy(node)).update(fields)
    return node


def _replacements(node):
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATORS:
            yield _changed(node, op=_OPERATORS[type(op)]())
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                yield _changed(node, ops=[*ops[:i], _OPERATORS[type(op)](), *ops[i + 1 :]])
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield inner
        case ast.Call(func=ast.Name(id="abs" | "sorted" | "reversed"), args=[inner]):
            yield inner
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if value <= 2:
            yield ast.Constant(value + 1)
        case ast.Name(id=name) if name in _NAMES:
            yield _changed(node, id=_NAMES[name])
        case ast.Raise() | ast.Break() | ast.Continue() | ast.Expr(value=ast.Call()):
            if not _is_report(node):
                yield ast.Pass()
