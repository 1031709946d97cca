"""Rendering the templates. Everything is escaped unless a template says otherwise."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader

_TEMPLATES = Environment(
    loader=FunctionLoader(lambda name: files(f"{__package__}.templates").joinpath(name).read_text(encoding="utf-8")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(name: str, **values: Any) -> str:
    return _TEMPLATES.get_template(name).render(**values)
