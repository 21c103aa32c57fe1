"""The owner's wording, over the built-in wording."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import RootModel

from csr_core.errors import BadInput
from csr_core.files import parse_yaml, read_text
from email_writer.brief import Point

if TYPE_CHECKING:
    from jinja2 import Environment, Template

BUILT_IN = Path(__file__).with_name("templates.yaml")
TRANSLATIONS = Path(__file__).with_name("translations")
# Words that a person wrote for this reply, or the owner's notice.
VERBATIM = "verbatim"

Sources = RootModel[dict[str, str]]


class Templates:
    def __init__(self, owners: str = "") -> None:
        self._sources = dict(_built_in())
        for name, source in parse_yaml(Sources, owners, "templates.yaml").root.items():
            if source != self._sources.get(name):
                _check(name, source)
                self._sources[name] = source

    def render(self, point: Point, language: str = "en") -> str:
        if point.kind == VERBATIM:
            return "\n\n".join(
                self._own_words(part, language) for part in str(point.values["text"]).strip().split("\n\n")
            )
        sources = translation(language) if self.translates(point.kind, language) else self._sources
        return _compile(sources[point.kind]).render(point.values).strip()

    def translates(self, kind: str, language: str) -> bool:
        """A translation is of the built-in wording, so it does not stand for what the owner has reworded."""
        return kind in translation(language) and self._sources.get(kind) == _built_in().get(kind)

    def _own_words(self, paragraph: str, language: str) -> str:
        """Staff often approve a suggested sentence as it is."""
        kind = next((kind for kind, source in _built_in().items() if source == paragraph and "{" not in source), "")
        return translation(language).get(kind, paragraph)


@cache
def translation(language: str) -> dict[str, str]:
    """Empty for a language that has none."""
    path = {path.stem: path for path in TRANSLATIONS.glob("*.yaml")}.get(language)
    return parse_yaml(Sources, read_text(path), path.name).root if path else {}


def _check(name: str, source: str) -> None:
    from jinja2 import TemplateSyntaxError
    from jinja2.meta import find_undeclared_variables

    if name not in _built_in():
        raise BadInput(f"templates.yaml: unknown template {name!r}")
    offered = find_undeclared_variables(_jinja().parse(_built_in()[name]))
    try:
        unknown = find_undeclared_variables(_jinja().parse(source)) - offered
    except TemplateSyntaxError as error:
        raise BadInput(f"templates.yaml: {name}: {error.message}") from error
    if unknown:
        raise BadInput(f"templates.yaml: {name} has no value {min(unknown)!r} (it has: {', '.join(sorted(offered))})")


@cache
def _built_in() -> dict[str, str]:
    return parse_yaml(Sources, read_text(BUILT_IN), BUILT_IN.name).root


@cache
def _jinja() -> "Environment":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    return SandboxedEnvironment(undefined=StrictUndefined)


@cache
def _compile(source: str) -> "Template":
    return _jinja().from_string(source)
