"""The resources of one deployment on AWS."""

import json
from functools import cached_property

from pydantic_settings import BaseSettings

from csr_agent.store.dynamo import DynamoTable
from csr_agent.store.records import Store
from csr_core.aws import aws_errors, client
from csr_core.blobs import S3Blobs
from csr_core.secrets import AwsSecrets


class Deployment(BaseSettings, frozen=True):
    """A Lambda reads their names from its environment, the CLI from the stacks."""

    inbound_email_bucket: str
    table_name: str
    queue_url: str = ""
    endpoint_name: str = "email-categorizer-endpoint"
    secret_prefix: str = ""
    topic_arn: str = ""
    console_url: str = ""
    stage: str = "prod"
    gmail_api_url: str | None = None

    @cached_property
    def store(self) -> Store:
        return Store(DynamoTable(self.table_name))

    @cached_property
    def blobs(self) -> S3Blobs:
        return S3Blobs(self.inbound_email_bucket)

    @cached_property
    def secrets(self) -> AwsSecrets:
        return AwsSecrets(self.secret_prefix)

    def wake(self, case_id: str) -> None:
        with aws_errors("queue the case for the agent"):
            client("sqs").send_message(QueueUrl=self.queue_url, MessageBody=json.dumps({"format": 1, "case": case_id}))
