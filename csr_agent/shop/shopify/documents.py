"""The GraphQL operations in `operations/`, each sent with only the fragments that it uses."""

import re
from functools import cache
from importlib.resources import files


@cache
def definitions() -> dict[tuple[str, str], str]:
    """By kind and name."""
    text = "\n".join(file.read_text("utf-8") for file in (files(__package__) / "operations").iterdir())
    parts = re.split(r"^(?=(?:query|mutation|fragment) )", re.sub(r"#.*", "", text), flags=re.M)
    return {(head[1], head[2]): " ".join(part.split()) for part in parts if (head := re.match(r"(\w+) (\w+)", part))}


@cache
def document(kind: str, name: str) -> str:
    parts = [definitions()[kind, name]]
    for part in parts:
        used = dict.fromkeys(definitions()["fragment", spread] for spread in re.findall(r"\.\.\.(\w+)", part))
        parts.extend([fragment for fragment in used if fragment not in parts])
    return "\n".join(parts)
