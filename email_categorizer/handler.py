"""Answers `/invocations`: on SageMaker, in `categorizer serve` and in process."""

import json
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from csr_core.errors import BadInput, explain
from email_categorizer.encoder import Encoder
from email_categorizer.heads import HEADS_FILE, Heads
from email_categorizer.labels import Ranking, Search
from email_categorizer.model import Model
from email_categorizer.ranking import Ranker

JSON = "application/json"


class Request(BaseModel):
    inputs: str


class RankRequest(BaseModel):
    rank: list[Search]


class Handler:
    def __init__(self, folder: Path, heads: Heads, ranker_folder: Callable[[], Path]) -> None:
        self._model = Model(Encoder(folder), heads)
        self._ranker = Ranker(ranker_folder)

    def answer(self, body: str | bytes) -> str:
        request = _parse(body)
        if isinstance(request, RankRequest):
            return Ranking(hits=[self._ranker.rank(search) for search in request.rank]).model_dump_json()
        return self._model.categorize(request.inputs).model_dump_json()


def _parse(body: str | bytes) -> Request | RankRequest:
    try:
        # Pydantic's own parser refuses the lone surrogates that broken mail can hold.
        fields = json.loads(body)
        return (RankRequest if isinstance(fields, dict) and "rank" in fields else Request).model_validate(fields)
    except ValidationError as error:
        raise BadInput(f"Bad request: {explain(error)}") from error
    except (ValueError, RecursionError) as error:
        raise BadInput('Bad request: send JSON such as {"inputs": "subject\\n\\ntext"}') from error


def model_fn(model_dir: str) -> Handler:
    """Loads from a folder that `prepare.export` filled, with no network."""
    folder = Path(model_dir)
    return Handler(folder, Heads.load(folder / HEADS_FILE), lambda: folder)


def transform_fn(handler: Handler, body: str | bytes, content_type: str = JSON, accept: str = JSON) -> str:
    return handler.answer(body)
