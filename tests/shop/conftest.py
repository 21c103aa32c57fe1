from datetime import UTC, datetime

import pytest

from csr_agent.shop.mock import MockShop
from csr_agent.shop.samples import sample_shop
from csr_agent.shop.shopify.shop import ShopifyShop
from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from tests.standins.clock import SimulatedClock
from tests.standins.shopify import shopify_server


@pytest.fixture
def clock():
    return SimulatedClock(datetime(2026, 11, 20, 12, tzinfo=UTC))


@pytest.fixture
def seed(clock):
    return sample_shop(clock().date())


@pytest.fixture
def shopify(seed, clock):
    with shopify_server(seed, clock=clock) as server:
        yield server


@pytest.fixture
def shopify_shop(shopify, clock):
    return ShopifyShop(shopify.secret(writable=True), clock)


@pytest.fixture
def mock_shop(seed, clock):
    shop = MockShop(Store(SqliteTable()), clock)
    shop.seed(seed)
    return shop
