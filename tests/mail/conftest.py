from datetime import UTC, datetime

import pytest

from csr_core.blobs import FolderBlobs
from csr_core.secrets import GMAIL_TOKEN, FolderSecrets
from email_poller.gmail.client import Gmail
from tests.standins.clock import SimulatedClock
from tests.standins.gmail import gmail_server


@pytest.fixture
def clock():
    return SimulatedClock(datetime(2026, 5, 4, 9, tzinfo=UTC))


@pytest.fixture
def server(clock):
    with gmail_server(clock=clock) as server:
        yield server


@pytest.fixture
def secrets(tmp_path, server):
    secrets = FolderSecrets(tmp_path / "secrets")
    secrets.put(GMAIL_TOKEN, server.token)
    return secrets


@pytest.fixture
def gmail(secrets, server, clock):
    return Gmail.connect(secrets, api_url=server.url, clock=clock)


@pytest.fixture
def blobs(tmp_path):
    return FolderBlobs(tmp_path / "blobs")
