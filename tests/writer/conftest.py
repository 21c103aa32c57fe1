import pytest

from csr_agent.services import connect_model
from email_writer.settings import OpenAiSettings
from tests.standins.openai import KEY, openai_server
from tests.standins.world import World


@pytest.fixture
def openai():
    with openai_server() as server:
        yield server


@pytest.fixture
def open_shop(tmp_path, openai):
    """Opens the sample shop with OpenAI, or with `key=""` without it."""
    homes = (tmp_path / f"home-{number}" for number in range(1000))

    def open_shop(key=KEY, timeout=20, **options):
        world = World(next(homes), **options)
        settings = OpenAiSettings(api_key=key, base_url=openai.url, timeout=timeout)
        world.restart(model=connect_model(settings, world.store, world.secrets, world.config))
        return world

    return open_shop


@pytest.fixture
def shop(open_shop):
    return open_shop()
