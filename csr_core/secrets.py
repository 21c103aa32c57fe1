"""JSON secrets, in Secrets Manager or a private folder."""

import json
from pathlib import Path
from typing import Any, Protocol

from csr_core.aws import aws_errors, client
from csr_core.errors import BadInput
from csr_core.files import read_text, write_private

GMAIL_CLIENT = "GmailOAuthCredentials"
GMAIL_TOKEN = "GmailOAuthToken"
OPENAI_KEY = "openai/api_key"
SHOPIFY = "shopify/credentials"
WEBHOOK = "notices/webhook"

Secret = dict[str, Any]


class Secrets(Protocol):
    def get(self, name: str) -> Secret | None: ...

    def put(self, name: str, value: Secret) -> None: ...


class FolderSecrets:
    def __init__(self, root: Path) -> None:
        self.root = root

    def get(self, name: str) -> Secret | None:
        path = self.root / f"{name}.json"
        return _parse(read_text(path), name) if path.exists() else None

    def put(self, name: str, value: Secret) -> None:
        write_private(self.root / f"{name}.json", json.dumps(value).encode())


class AwsSecrets:
    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix

    def get(self, name: str) -> Secret | None:
        with aws_errors(f"read the secret {name}"):
            manager = client("secretsmanager")
            try:
                return _parse(manager.get_secret_value(SecretId=self.prefix + name)["SecretString"], name)
            except manager.exceptions.ResourceNotFoundException:
                return None

    def put(self, name: str, value: Secret) -> None:
        with aws_errors(f"store the secret {name}"):
            manager = client("secretsmanager")
            try:
                manager.put_secret_value(SecretId=self.prefix + name, SecretString=json.dumps(value))
            except manager.exceptions.ResourceNotFoundException:
                manager.create_secret(Name=self.prefix + name, SecretString=json.dumps(value))


def _parse(text: str, name: str) -> Secret:
    try:
        return dict(json.loads(text))
    except (TypeError, ValueError) as error:
        raise BadInput(f"The secret {name} is not a JSON object") from error
