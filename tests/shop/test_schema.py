"""Our operations, and the stand-in, against the schema that Shopify publishes."""

import gzip
import json
from decimal import Decimal
from pathlib import Path

import graphql
import pytest
from graphql.execution.values import get_variable_values

from csr_agent.shop.shopify.api import VERSION
from csr_agent.shop.shopify.documents import definitions, document
from csr_agent.shop.shopify.shop import ShopifyShop
from tests.shop.changes import CHANGES
from tests.standins import shopify as standin
from tests.standins.shopify_store import bag

PUBLISHED = Path(__file__).parents[2] / ".cache" / f"admin_{VERSION}.json.gz"
OPERATIONS = {name: document(kind, name) for kind, name in definitions() if kind != "fragment"}


@pytest.fixture(scope="module")
def published():
    if not PUBLISHED.exists():
        pytest.skip("Shopify's schema is not in .cache/: run `make shopify-schema`, which needs npm")
    return graphql.build_client_schema(json.loads(gzip.decompress(PUBLISHED.read_bytes()))["data"], assume_valid=True)


def use_every_operation(shop, shopify):
    """Returns what it read, with more than one of everything in ORD-1007."""
    node = shopify.store.orders["ORD-1007"]
    shopify.store.pay(node, gift_card=10, shopify_payments=47)
    node["lineItems"][0]["discountAllocations"] = [{"allocatedAmountSet": bag(1)}]
    shipped = node["fulfillments"][0]["fulfillmentLineItems"]
    shopify.store.open_return(node, [(line, 0) for line in shipped])
    both = {"TEE-WHI-L": 1, "TOTE": 1}
    shop.open_return(shop.order("ORD-1007"), both, {"TEE-WHI-L": "TEE-WHI-M"}, "exchange")
    shop.refund(shop.order("ORD-1007"), Decimal(51), both, "Faulty", "refund")
    for change in CHANGES.values():
        change(shop)
    shop.require_customer_data()
    gus = shop.customer("+1-555-0107")
    return shop.orders(gus.id), shop.customer_by_id(gus.id), shop.product_names(), shop.variants("Harbor Tee")


def test_every_connection_is_read_to_its_end(shopify_shop, shopify, seed, clock):
    shopify.api.page_limit = 1
    with standin.shopify_server(seed, clock=clock) as whole:
        expected = use_every_operation(ShopifyShop(whole.secret(writable=True), clock), whole)
    assert use_every_operation(shopify_shop, shopify) == expected
    assert set(shopify.calls) == set(OPERATIONS)


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation_is_valid_and_uses_nothing_deprecated(published, name):
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    assert graphql.validate(published, graphql.parse(OPERATIONS[name]), rules) == []


def test_the_variables_that_we_send_are_valid(published, shopify_shop, shopify):
    shopify.api.page_limit = 1
    use_every_operation(shopify_shop, shopify)
    assert set(shopify.calls) == set(OPERATIONS)
    for _, query, variables in shopify.requests:
        declared = standin.parsed(query).definitions[0].variable_definitions or ()
        assert set(variables) <= {definition.variable.name.value for definition in declared}
        assert isinstance(get_variable_values(published, declared, {}), list) == bool(declared)
        assert not isinstance(errors := get_variable_values(published, declared, variables), list), errors


def test_the_stand_in_has_only_shopifys_fields_with_their_types(published):
    for name, kind in standin.schema().type_map.items():
        for field_name, field in getattr(kind, "fields", {}).items():
            real = published.type_map[name].fields[field_name]
            assert str(field.type) == str(real.type), (name, field_name)
            for argument_name, argument in getattr(field, "args", {}).items():
                assert str(argument.type) == str(real.args[argument_name].type), (name, field_name, argument_name)
