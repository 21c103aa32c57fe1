"""Opening, finding and changing cases."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from csr_agent.cases.case import WAITING, Case, State
from csr_agent.cases.figures import recount
from csr_agent.cases.turn import Turn
from csr_agent.store.records import Record, Store, until_committed
from csr_agent.store.table import Index
from csr_core.errors import BadInput, NotFound

# Alters a case, and returns any other records that belong in the same commit.
Change = Callable[[Case], Sequence[Record] | None]


def new_case_id() -> str:
    return f"c_{secrets.token_hex(5)}"


def load_case(store: Store, case_id: str) -> Case:
    case = store.get(Case, case_id)
    if case is None:
        raise NotFound(f"There is no case {case_id}")
    return case


def load_turn(store: Store, turn_id: str) -> Turn:
    return store.get_or_new(Turn, turn_id)


def change_case(store: Store, case_id: str, change: Change) -> Case:
    def attempt() -> Case:
        case = load_case(store, case_id)
        others = change(case) or ()
        store.commit(case, *others, *recount(store, case, *others))
        return case

    return until_committed(attempt)


def waiting_cases(store: Store, *, after: str = "") -> Iterator[Case]:
    """By urgency, then deadline. The cursor is `case.cursor(Index.STATE)`."""
    return store.list(Case, Index.STATE, "waiting", after=after)


def cases_in(store: Store, state: State, *, after: str = "") -> Iterator[Case]:
    if state in WAITING:
        return (case for case in waiting_cases(store, after=after) if case.status == state)
    return store.list(Case, Index.STATE, state, after=after, descending=True)


def latest_cases(store: Store, *, after: str = "") -> Iterator[Case]:
    return store.list(Case, Index.TIME, after=after, descending=True)


def cases_of(store: Store, address: str, *, after: str = "") -> Iterator[Case]:
    return store.list(Case, Index.OWNER, address.strip().lower(), after=after, descending=True)


def find_cases(store: Store, *, waiting: bool, state: str | None, customer: str | None) -> Iterator[Case]:
    if state not in (None, *State):
        raise BadInput(f"Unknown state {state!r}: choose from {', '.join(State)}")
    if customer:
        cases = cases_of(store, customer)
    elif state:
        cases = cases_in(store, State(state))
    else:
        rest = [] if waiting else (case for case in latest_cases(store) if case.status not in WAITING)
        cases = chain(waiting_cases(store), rest)
    return (case for case in cases if state in (None, case.status) and (case.status in WAITING or not waiting))
