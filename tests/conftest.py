import os

import pytest
from hypothesis import HealthCheck, settings

for name in [name for name in os.environ if name.startswith(("AWS_", "OPENAI_", "AUTO_CSR_", "PERMISSION_TIER"))]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    OPENAI_API_KEY="",
)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def aws():
    from tests.standins.aws import moto_server

    with moto_server() as url:
        yield url


@pytest.fixture
def cli(tmp_path):
    """The command line on a new home with the sample shop."""
    from tests.standins.commands import Cli

    run = Cli(tmp_path / "home")
    assert run("init").code == 0
    return run


@pytest.fixture
def world(tmp_path):
    from tests.standins.world import World

    with World(tmp_path / "home").connected() as connected:
        yield connected


@pytest.fixture(params=["sqlite", "dynamodb"])
def new_table(request, tmp_path):
    """Makes an empty table by name, of each kind in turn."""
    from csr_agent.store.dynamo import DynamoTable
    from csr_agent.store.sqlite import SqliteTable
    from tests.standins.stores import create_table

    if request.param == "sqlite":
        return lambda name: SqliteTable(tmp_path / f"{name}.db")
    request.getfixturevalue("aws")
    return lambda name: DynamoTable(create_table(name))
