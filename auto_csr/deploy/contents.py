"""What a deployment takes from the home: the owner's files, the mock shop and the secrets."""

from datetime import UTC, datetime
from pathlib import Path

from auto_csr.deploy.changes import Report
from auto_csr.deploy.stacks import explained
from auto_csr.site import DATABASE, Site
from csr_agent.config.bundle import PUSHED_KEY, Bundle
from csr_agent.deployment import Deployment
from csr_agent.shop.mock import MockShop
from csr_agent.store.sqlite import SqliteTable
from csr_core.aws import client
from csr_core.clock import system_clock
from csr_core.secrets import OPENAI_KEY, SHOPIFY, WEBHOOK


def checked_bundle(home: Path) -> Bundle:
    bundle = Bundle.from_home(home)
    bundle.parse()
    return bundle


def push_config(bundle: Bundle, deployment: Deployment, report: Report, *, preview: bool = False) -> None:
    pushed = deployment.blobs.get(PUSHED_KEY)
    old, new = _files(Bundle.model_validate_json(pushed.data)) if pushed else {}, _files(bundle)
    changed = [name for name in new | old if old.get(name) != new.get(name)]
    if changed and not preview:
        deployment.blobs.put(PUSHED_KEY, bundle.model_dump_json().encode())
    listed = ", ".join(name if name in new else f"{name} (removed)" for name in changed)
    report(f"{'Would push' if preview else 'Pushed'} {listed}" if changed else "Settings: no change")


def seed_shop(home: Path, deployment: Deployment) -> None:
    MockShop(deployment.store, system_clock).seed_from(SqliteTable(home / DATABASE))


def store_secrets(local: Site, deployment: Deployment, report: Report) -> None:
    for name in (OPENAI_KEY, SHOPIFY, WEBHOOK):
        ours = local.secrets.get(name)
        differs = ours is not None and ours != (deployment.secrets.get(name) or {})
        if differs and is_newer(secret_file(local, name), deployment, name):
            deployment.secrets.put(name, ours or {})
            report(f"Stored the secret {name}")


def store_openai_key(key: str, deployment: Deployment, report: Report, *, replace: bool) -> None:
    """A variable has no date, so it never counts as newer than a stored key."""
    ours, theirs = {"OPENAI_API_KEY": key}, deployment.secrets.get(OPENAI_KEY)
    if theirs is None or (replace and ours != theirs):
        deployment.secrets.put(OPENAI_KEY, ours)
        report(f"Stored the secret {OPENAI_KEY}")
    elif ours != theirs:
        report("The deployment keeps its own OpenAI key. To store OPENAI_API_KEY instead, add --replace-openai-key")


def is_newer(file: Path, deployment: Deployment, name: str) -> bool:
    saved = datetime.fromtimestamp(file.stat().st_mtime, UTC)
    with explained(f"read the date of the secret {name}"):
        manager = client("secretsmanager")
        try:
            return bool(saved > manager.get_secret_value(SecretId=deployment.secret_prefix + name)["CreatedDate"])
        except manager.exceptions.ResourceNotFoundException:
            return True


def secret_file(local: Site, name: str) -> Path:
    return local.home / "secrets" / f"{name}.json"


def _files(bundle: Bundle) -> dict[str, str]:
    own = {"settings.yaml": bundle.settings, "policy.yaml": bundle.policy, "templates.yaml": bundle.templates}
    return own | {f"knowledge/{name}": text for name, text in bundle.pages.items()}
