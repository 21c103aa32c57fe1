"""One table keyed by `key`, with a global index `<name>_group`, `<name>_rank` for each Index."""

from collections.abc import Sequence
from typing import Any

from csr_agent.store.table import Index, Row, Write
from csr_core.aws import aws_errors, client
from csr_core.errors import Conflict

RACES = {"ConditionalCheckFailed", "TransactionConflict"}


class DynamoTable:
    def __init__(self, name: str) -> None:
        self.name = name

    def get(self, key: str) -> Row | None:
        with aws_errors("read from DynamoDB"):
            found = client("dynamodb").get_item(TableName=self.name, Key={"key": {"S": key}}, ConsistentRead=True)
        return _row(found["Item"]) if "Item" in found else None

    def list(self, index: Index, group: str, low: str, high: str, *, descending: bool, limit: int) -> Sequence[Row]:
        with aws_errors("list from DynamoDB"):
            query = client("dynamodb").get_paginator("query")
            pages = query.paginate(
                TableName=self.name,
                IndexName=index.value,
                KeyConditionExpression=f"{index}_group = :group AND {index}_rank BETWEEN :low AND :high",
                ExpressionAttributeValues={":group": {"S": group}, ":low": {"S": low}, ":high": {"S": high}},
                ScanIndexForward=not descending,
                PaginationConfig={"MaxItems": limit, "PageSize": limit},
            )
            return [_row(item) for page in pages for item in page["Items"]]

    def commit(self, writes: Sequence[Write], deletes: Sequence[Row]) -> None:
        actions = [{"Put": {"Item": _item(write), **self._unchanged(write.row)}} for write in writes]
        actions += [{"Delete": {"Key": {"key": {"S": row.key}}, **self._unchanged(row)}} for row in deletes]
        with aws_errors("write to DynamoDB"):
            dynamodb = client("dynamodb")
            try:
                dynamodb.transact_write_items(TransactItems=actions)
            except dynamodb.exceptions.TransactionCanceledException as error:
                if RACES & {reason.get("Code") for reason in error.response.get("CancellationReasons", [])}:
                    raise Conflict("A record was changed by someone else") from error
                raise

    def forget_deleted(self) -> None:
        """Point-in-time recovery keeps them for up to 35 days, and nothing can remove them sooner."""

    def _unchanged(self, row: Row) -> dict[str, Any]:
        if not row.version:
            return {"TableName": self.name, "ConditionExpression": "attribute_not_exists(version)"}
        values = {":version": {"N": str(row.version)}}
        return {
            "TableName": self.name,
            "ConditionExpression": "version = :version",
            "ExpressionAttributeValues": values,
        }


def _item(write: Write) -> dict[str, Any]:
    row = write.row
    item = {"key": {"S": row.key}, "version": {"N": str(row.version + 1)}, "data": {"S": row.data}}
    for index, place in write.places.items():
        item |= {f"{index}_group": {"S": place.group}, f"{index}_rank": {"S": place.rank}}
    return item


def _row(item: dict[str, Any]) -> Row:
    return Row(item["key"]["S"], int(item["version"]["N"]), item["data"]["S"])
