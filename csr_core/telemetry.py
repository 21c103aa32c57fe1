"""A Lambda's logs and metrics."""

from functools import cache

from aws_lambda_powertools import Logger
from aws_lambda_powertools.logging.utils import copy_config_to_registered_loggers
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit


@cache
def logger_for(service: str, level: str, *packages: str) -> Logger:
    logger = Logger(service=service, level=level.upper())
    # Ours alone: at DEBUG the SDKs would log mail and tokens.
    copy_config_to_registered_loggers(logger, include=set(packages))
    return logger


def publish(stage: str, **counts: int) -> None:
    metrics = EphemeralMetrics(namespace="auto-csr")
    metrics.add_dimension("stage", stage)
    for name, count in counts.items():
        metrics.add_metric(name, MetricUnit.Count, int(count))
    metrics.flush_metrics()
