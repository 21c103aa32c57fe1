from contextlib import suppress

from csr_agent.authority.rules import Denied
from csr_agent.store.dynamo import DynamoTable
from csr_agent.store.sqlite import SqliteTable
from tests.standins.world import World


def race_refund(home, where, start, results):
    """Runs in its own process, and reports how many of its refunds were paid."""
    world, paid = World(home, DynamoTable(where) if isinstance(where, str) else SqliteTable(where)), 0
    start.wait()
    for _ in range(3):
        with suppress(Denied):
            world.call("elevated", "process_refund", order_id="ORD-1006", amount="15", reason="Race")
            paid += 1
    results.put(paid)
