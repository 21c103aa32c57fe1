"""A category that staff correct becomes a training example."""

import json
from collections.abc import Iterator

from csr_agent.cases.case import Case
from csr_agent.cases.files import change_case, load_case, load_turn
from csr_agent.store.records import Store
from csr_core.blobs import Blobs
from csr_core.errors import BadInput
from csr_core.vocabulary import Category


def correction_key(turn_id: str) -> str:
    return f"corrections/{turn_id}.jsonl"


def correct_category(store: Store, blobs: Blobs, case_id: str, category: Category) -> Case:
    turn = load_turn(store, load_case(store, case_id).last_message or "")
    if turn.email is None:
        raise BadInput(f"Case {case_id} has no message from a customer")
    example = {"format": 1, "subject": turn.email.subject, "body": turn.text, "category": category}
    blobs.put(correction_key(turn.id), f"{json.dumps(example)}\n".encode())
    return change_case(store, case_id, lambda case: setattr(case, "category", category))


def corrections(blobs: Blobs) -> Iterator[str]:
    """As the JSON Lines that `categorizer train` reads."""
    return (blob.data.decode().strip() for blob in map(blobs.get, blobs.list("corrections/")) if blob)
