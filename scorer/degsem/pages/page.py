"""Rendering a template. Every value is escaped, and a page refers to nothing outside itself."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from degsem.frames import format_value
from degsem.pages.wording import percent, role_name, word_name
from degsem_core import __version__


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("degsem.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(value=format_value, role=role_name, word=word_name, percent=percent)
    return environment.get_template(template).render(version=__version__, **values)
