"""The pipeline dies before and after each side effect in turn, and is then run again."""

from contextlib import suppress
from itertools import count

import pytest

from csr_agent.cases.desk import OutOfDate
from csr_agent.shop.mock import MockShop
from csr_agent.store.records import Store
from tests.standins.world import AUTOMATIC_REFUNDS, REFUND, World

EFFECTS = {"commit", "put", "swap", "create_draft", "send_draft", "delete_draft", "label"}


class Killed(BaseException):
    pass


class Mortal:
    """Stands before a port, and kills the run at the chosen moment."""

    def __init__(self, port, moments, fatal):
        self.port, self.moments, self.fatal = port, moments, fatal

    def __getattr__(self, name):
        def effect(*arguments, **options):
            self.pass_moment()
            result = getattr(self.port, name)(*arguments, **options)
            self.pass_moment()
            return result

        return effect if name in EFFECTS else getattr(self.port, name)

    def pass_moment(self):
        # Nothing more happens after death, not even clean-up.
        if next(self.moments) >= self.fatal:
            raise Killed


def dies_at(world, fatal, run):
    moments = count()
    store = Store(Mortal(world.store.table, moments, fatal))
    world.restart(store=store, shop=MockShop(store, world.clock), blobs=Mortal(world.blobs, moments, fatal))
    world.agent.services.gmail = Mortal(world.agent.services.gmail, moments, fatal)
    try:
        run()
    except Killed:
        return True
    finally:
        world.restart()
    return False


@pytest.mark.parametrize("approved", [False, True])
def test_every_crash_ends_in_one_reply_and_one_refund(tmp_path, new_table, approved):
    for fatal in count():
        policy = {} if approved else AUTOMATIC_REFUNDS
        with World(tmp_path / str(fatal), new_table(f"table{fatal}"), policy).connected() as world:
            email_id = world.deliver(*REFUND)
            world.poll()

            def run(world=world, email_id=email_id):
                if not approved:
                    return world.handle([email_id])
                with suppress(OutOfDate):
                    return world.decide("approve")

            if approved:
                world.handle([email_id])
            died = dies_at(world, fatal, run)
            run()
            world.later(minutes=11)
            assert world.refunds("ORD-1004") == ["32.00"], fatal
            assert ["refunded $32.00" in sent.text for sent in world.gmail.sent] == [False] * approved + [True], fatal
            assert (world.case().status, world.gmail.drafts) == ("answered", {}), fatal
        if not died:
            break
    assert fatal > 20
