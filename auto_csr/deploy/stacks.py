"""A stage's names, and what CloudFormation knows of its stacks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from csr_agent.deployment import Deployment
from csr_core.aws import aws_errors, client
from csr_core.errors import BadInput, NotFound, Unavailable

# The clone, or the folder that the wheel was installed in.
ROOT = Path(__file__).parents[2]
INFRA = ROOT / "infra"
# In the order of deployment. Each one's outputs are parameters of the later ones.
PARTS = ("data", "categorizer", "console", "pipeline")
PROD = "prod"

Description = dict[str, Any]


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Keeps AWS's own words, which the operator needs and which here hold no customer's."""
    from botocore.exceptions import ClientError

    with aws_errors(doing):
        try:
            yield
        except ClientError as error:
            fault = error.response["Error"]
            raise Unavailable(f"Cannot {doing}: {fault.get('Message') or fault['Code']}") from error


@dataclass(frozen=True)
class Stage:
    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9]{0,11}", self.name):
            raise BadInput(f"{self.name!r} is not a stage: use up to 12 small letters and digits, such as prod or test")

    def named(self, part: str) -> str:
        """A stack or a function."""
        return f"auto-csr-{self.name}-{part}"

    def command(self, words: str) -> str:
        return f"`auto-csr {words} --stage {self.name}`"

    @property
    def secret_prefix(self) -> str:
        return "" if self.name == PROD else f"{self.name}/"

    @property
    def endpoint(self) -> str:
        return self.secret_prefix.replace("/", "-") + "email-categorizer-endpoint"

    def describe(self, part: str) -> Description | None:
        with explained("read the stacks"):
            cloudformation = client("cloudformation")
            try:
                return dict(cloudformation.describe_stacks(StackName=self.named(part))["Stacks"][0])
            except cloudformation.exceptions.ClientError as error:
                if "does not exist" not in str(error):
                    raise
        return None

    def outputs(self, part: str) -> dict[str, str]:
        return {output["OutputKey"]: output["OutputValue"] for output in (self.describe(part) or {}).get("Outputs", [])}

    def parameters(self, part: str) -> dict[str, str]:
        stack = self.describe(part) or {}
        return {given["ParameterKey"]: given.get("ParameterValue", "") for given in stack.get("Parameters", [])}

    @cached_property
    def data(self) -> dict[str, str]:
        if outputs := self.outputs("data"):
            return outputs
        region = client("cloudformation").meta.region_name
        raise NotFound(f"There is no deployment {self.name} in {region}: run {self.command('deploy')}")

    @cached_property
    def deployment(self) -> Deployment:
        return Deployment(
            stage=self.name,
            secret_prefix=self.secret_prefix,
            endpoint_name=self.endpoint,
            inbound_email_bucket=self.data["MailBucket"],
            table_name=self.data["TableName"],
            queue_url=self.data["QueueUrl"],
        )


def find_deployment(stage: str) -> Deployment:
    return Stage(stage).deployment
