"""Reads the files that people write, and writes the ones that must stay private."""

import tempfile
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from csr_core.errors import BadInput, explain

Model = TypeVar("Model", bound=BaseModel)


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise BadInput(f"{name} is not UTF-8 text: save it as UTF-8") from error


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def parse_json(model: type[Model], text: str, name: str) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise BadInput(f"{name}: {explain(error)}") from error


def parse_yaml(model: type[Model], text: str, name: str) -> Model:
    # Unlike PyYAML it refuses a key that is given twice, and reads `no` and `9:00` as text.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return model.model_validate(YAML(typ="safe").load(text) or {})
    except YAMLError as error:
        raise BadInput(f"{name} is not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        raise BadInput(f"{name}: {explain(error)}") from error


def write_private(path: Path, data: bytes) -> None:
    """Replaces the file in one step, readable by its owner alone."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        draft.write(data)
    Path(draft.name).replace(path)
