"""Puts a stage on AWS, and takes it off again."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from auto_csr.deploy.changes import Report, Stack, parameter_names
from auto_csr.deploy.package import FILE_NAMES
from auto_csr.deploy.stacks import PARTS, Stage, explained
from csr_core.aws import client
from csr_core.blobs import S3Blobs
from csr_core.errors import BadInput, CsrError
from csr_core.secrets import GMAIL_CLIENT, GMAIL_TOKEN, OPENAI_KEY, SHOPIFY, WEBHOOK

# The parameters that are the operator's to choose. The others join the stacks together.
CHOICES = (
    "AlarmEmail", "EndpointMemory", "InstanceType", "LogLevel", "LogRetentionDays",
    "OidcClientId", "OidcGroupsClaim", "OidcIssuer", "OidcLogoutUrl", "OpenAiBaseUrl", "OpenAiModel", "PollInterval",
)  # fmt: skip


def parse_choices(pairs: Iterable[str]) -> dict[str, str]:
    choices = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals or name not in CHOICES:
            raise BadInput(f"Write --set NAME=VALUE, not {name!r}, with one of {', '.join(CHOICES)}")
        choices[name] = value.strip()
    return choices


def image_for(region: str) -> str:
    """PyTorch's image and not Hugging Face's, whose Transformers would refuse the archive's tokenizers."""
    try:
        from sagemaker.core import image_uris
    except ImportError as error:
        raise BadInput("Deploying needs the SageMaker SDK: run `pip install '.[deploy]'` in the clone") from error
    try:
        return str(image_uris.retrieve("pytorch", region, "2.6.0", "py312", "ml.m5.large", image_scope="inference"))
    except ValueError as error:
        raise BadInput(f"SageMaker has no PyTorch image in {region}: choose another region") from error


class Rollout:
    def __init__(self, stage: Stage, choices: Mapping[str, str], report: Report, *, preview: bool) -> None:
        self.stage, self.report, self.preview = stage, report, preview
        self.values = {"Stage": stage.name, "SecretPrefix": stage.secret_prefix, "EndpointName": stage.endpoint}
        self.values |= choices

    def deploy(self, part: str) -> None:
        if missing := sorted(parameter_names(part) - self.values.keys() - set(CHOICES)):
            # Only a preview gets here, when the stack that would give these does not exist yet.
            self.report(f"{self.stage.named(part)}: would be created once there is a {missing[0]}")
            return
        Stack(self.stage, part, self.report).deploy(self.values, preview=self.preview)
        self.values |= self.stage.outputs(part)

    def upload(self, folder: Path) -> None:
        """An artifact is named after its content, so a stack changes exactly when its code does."""
        for name, file_name in FILE_NAMES.items():
            with (folder / file_name).open("rb") as file:
                key = f"{name}/{hashlib.file_digest(file, 'sha256').hexdigest()[:20]}/{file_name}"
            self.values[f"{name.title()}Key"] = key
            if not self.preview and key not in self._code.list(f"{name}/"):
                self.report(f"Uploading {file_name}")
                self._upload(folder / file_name, key)

    def drop_old_artifacts(self) -> None:
        current = {value for part in PARTS for value in self.stage.parameters(part).values()}
        for key in set(self._code.list("")) - current:
            self._code.delete(key)

    @property
    def _code(self) -> S3Blobs:
        return S3Blobs(self.stage.data["CodeBucket"])

    def _upload(self, path: Path, key: str) -> None:
        from boto3.exceptions import S3UploadFailedError

        with explained(f"upload {path.name}"):
            try:
                client("s3").upload_file(str(path), self._code.bucket, key)
            except S3UploadFailedError as error:
                raise CsrError(str(error)) from error


def destroy(stage: Stage, report: Report, *, with_data: bool) -> None:
    """If it is interrupted, running it again finishes it: the data stack, which names the rest, goes last."""
    data = stage.data
    for part in reversed(PARTS[1:]):
        Stack(stage, part, report).delete()
    if not with_data:
        return
    report("Deleting the mail, the cases and the secrets")
    with explained("delete the data"):
        s3, dynamodb, secrets = client("s3"), client("dynamodb"), client("secretsmanager")
        with suppress(s3.exceptions.NoSuchBucket):
            _empty(data["CodeBucket"])
        with suppress(s3.exceptions.NoSuchBucket):
            _empty(data["MailBucket"])
            s3.delete_bucket(Bucket=data["MailBucket"])
        with suppress(dynamodb.exceptions.ResourceNotFoundException):
            dynamodb.delete_table(TableName=data["TableName"])
        for name in (GMAIL_CLIENT, GMAIL_TOKEN, OPENAI_KEY, SHOPIFY, WEBHOOK):
            with suppress(secrets.exceptions.ResourceNotFoundException):
                secrets.delete_secret(SecretId=stage.secret_prefix + name, ForceDeleteWithoutRecovery=True)
    Stack(stage, "data", report).delete()


def _empty(bucket: str) -> None:
    for page in client("s3").get_paginator("list_objects_v2").paginate(Bucket=bucket):
        if keys := [{"Key": entry["Key"]} for entry in page.get("Contents", [])]:
            client("s3").delete_objects(Bucket=bucket, Delete={"Objects": keys})
