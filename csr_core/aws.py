"""AWS clients, made on first use because importing boto3 is slow."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from csr_core.errors import BadInput, Unavailable


@cache
def client(service: str) -> Any:
    import boto3
    from botocore.config import Config

    config = Config(connect_timeout=5, read_timeout=65, retries={"mode": "standard"})
    return boto3.client(service, config=config)  # type: ignore[call-overload]


@contextmanager
def aws_errors(doing: str) -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError

    try:
        yield
    except NoCredentialsError as error:
        raise BadInput(f"Cannot {doing}: no AWS credentials. Run `aws configure` or set AWS_PROFILE") from error
    except NoRegionError as error:
        raise BadInput(f"Cannot {doing}: no AWS region. Set AWS_DEFAULT_REGION") from error
    except ClientError as error:
        raise Unavailable(f"Cannot {doing}: AWS answered {error.response['Error']['Code']}") from error
    except BotoCoreError as error:
        raise Unavailable(f"Cannot {doing}: {type(error).__name__}") from error
