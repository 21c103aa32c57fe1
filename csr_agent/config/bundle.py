"""Everything that the owner edits, read from the home or from the copy pushed to a deployment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from csr_agent.config.policy import Policy
from csr_agent.config.settings import Settings
from csr_core.blobs import Blobs
from csr_core.errors import BadInput
from csr_core.files import parse_yaml, read_text
from email_writer.templates import Templates

DEFAULTS = Path(__file__).with_name("defaults")
PUSHED_KEY = "config/bundle.json"


def read_pages(folder: Path) -> dict[str, str]:
    pages = (path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() == ".md")
    return {path.relative_to(folder).as_posix(): read_text(path) for path in pages}


@dataclass(frozen=True)
class Config:
    settings: Settings
    policy: Policy
    pages: dict[str, str]
    templates: Templates

    def own_pages(self) -> dict[str, str]:
        """The help pages that are not still our samples."""
        samples = {"".join(text.split()) for text in read_pages(DEFAULTS / "knowledge").values()}
        return {name: text for name, text in self.pages.items() if "".join(text.split()) not in samples}


class Bundle(BaseModel):
    format: Literal[1] = 1
    settings: str
    policy: str
    templates: str
    pages: dict[str, str]

    @classmethod
    def from_home(cls, home: Path) -> "Bundle":
        templates = home / "templates.yaml"
        return cls(
            settings=read_text(home / "settings.yaml"),
            policy=read_text(home / "policy.yaml"),
            templates=read_text(templates) if templates.exists() else "",
            pages=read_pages(home / "knowledge"),
        )

    @classmethod
    def pushed(cls, blobs: Blobs) -> "Bundle":
        blob = blobs.get(PUSHED_KEY)
        if blob is None:
            raise BadInput("The deployment has no settings: run `auto-csr config push`")
        return cls.model_validate_json(blob.data)

    def parse(self) -> Config:
        return Config(
            parse_yaml(Settings, self.settings, "settings.yaml"),
            parse_yaml(Policy, self.policy, "policy.yaml"),
            self.pages,
            Templates(self.templates),
        )
