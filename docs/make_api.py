"""Print docs/api.md from the docstrings: `python docs/make_api.py > docs/api.md`."""

import importlib
import inspect
import sys
from functools import cached_property

MODULES = ["", ".learning", ".compression", ".testing", ".testing.strategies"]


class _Shown(str):
    __repr__ = str.__str__


def call(name, value):
    parameters = [
        p.replace(annotation=p.empty, default=_default(p.default))
        for p in inspect.signature(value).parameters.values()
        if p.name != "self" and not p.name.startswith("_")
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _default(value):
    is_class = inspect.isclass(value) and value is not inspect.Parameter.empty
    return _Shown(value.__name__) if is_class else value


def entry(heading, value):
    """Generated docstrings only repeat the signature."""
    text = inspect.cleandoc(
        vars(value).get("__doc__") or "" if inspect.isclass(value) else value.__doc__ or ""
    )
    is_generated = text.startswith(getattr(value, "__name__", "") + "(")
    return [heading] + [text] * bool(text and not is_generated)


def members(cls):
    for name, value in vars(cls).items():
        if name.startswith("_"):
            continue
        if isinstance(value, property | cached_property):
            yield from entry(f"**`.{name}`**", value)
        elif inspect.isfunction(value) or isinstance(value, staticmethod):
            yield from entry(f"**`.{call(name, getattr(cls, name))}`**", getattr(cls, name))


def page():
    paragraphs = [
        "# API reference",
        "Generated from the docstrings by `python docs/make_api.py > docs/api.md`.",
    ]
    for suffix in MODULES:
        module = importlib.import_module(f"exactwfa{suffix}")
        paragraphs.append(f"## {module.__name__}")
        for name in module.__all__:
            value = getattr(module, name)
            is_class = inspect.isclass(value)
            has_no_call = is_class and (
                issubclass(value, Exception)
                or name in ("Document", "Enclosure", "Exercise", "HankelBlock")
            )
            paragraphs += entry(f"### `{name if has_no_call else call(name, value)}`", value)
            paragraphs += members(value) if is_class else []
    return "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    print(page(), end="")
