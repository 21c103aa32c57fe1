"""Creates a shop's home."""

import json
import shutil
from datetime import date
from pathlib import Path
from string import Template

from auto_csr.site import DATABASE
from csr_agent.config.bundle import DEFAULTS, read_pages
from csr_agent.config.settings import Settings
from csr_agent.shop.mock import MockShop
from csr_agent.shop.samples import sample_shop
from csr_agent.shop.seed import Seed
from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from csr_core.clock import system_clock
from csr_core.errors import BadInput
from csr_core.files import parse_json, parse_yaml, read_text, write_private
from email_writer.templates import BUILT_IN


def create_home(home: Path, source: Path | None, today: date) -> None:
    """Never overwrites: running it again only restores what is missing."""
    if source and (home / DATABASE).exists():
        raise BadInput(f"{home} already holds a shop: set AUTO_CSR_HOME to a new folder")
    seed = (
        parse_json(Seed, read_text(source / "shop.json"), str(source / "shop.json")) if source else sample_shop(today)
    )
    files = {
        "settings.yaml": _settings(seed),
        "policy.yaml": read_text(DEFAULTS / "policy.yaml"),
        "templates.yaml": read_text(BUILT_IN),
    }
    if not (home / "knowledge").exists():
        pages = read_pages((source or DEFAULTS) / "knowledge")
        files |= {f"knowledge/{name}": text for name, text in pages.items()}
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "knowledge").mkdir(exist_ok=True)
    for name, text in files.items():
        if not (home / name).exists():
            write_private(home / name, text.encode())
    MockShop(Store(SqliteTable(home / DATABASE)), system_clock).seed(seed)


def _settings(seed: Seed) -> str:
    values = seed.model_dump(include={"name", "address", "currency", "return_window_days"})
    values["locale"] = "en_US" if seed.currency in ("USD", "CAD") else "en_GB"
    quoted = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
    text = Template(read_text(DEFAULTS / "settings.yaml")).substitute(quoted)
    parse_yaml(Settings, text, "shop.json")
    return text


def create_demo_home(home: Path, today: date) -> None:
    marker = home / ".demo"
    if marker.exists():
        shutil.rmtree(home)
    elif home.exists() and any(home.iterdir()):
        raise BadInput(f"{home} is not an earlier demo's folder, so it is left alone: choose another with --home")
    write_private(marker, b"")
    create_home(home, None, today)
