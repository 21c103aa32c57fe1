from datetime import UTC, datetime, timedelta

import pytest

from csr_core.blobs import FolderBlobs
from csr_core.secrets import GMAIL_TOKEN, FolderSecrets
from email_poller.gmail.client import Gmail
from tests.standins.gmail import gmail_server


class SimulatedClock:
    def __init__(self):
        self.now = datetime(2026, 5, 4, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock():
    return SimulatedClock()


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
