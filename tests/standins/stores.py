from csr_agent.store.table import Index
from csr_core.aws import client


def create_table(name):
    """The table that infra/ describes, in moto."""
    names = ["key", *(f"{index}_{part}" for index in Index for part in ("group", "rank"))]
    client("dynamodb").create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in names],
        KeySchema=[{"AttributeName": "key", "KeyType": "HASH"}],
        GlobalSecondaryIndexes=[
            {
                "IndexName": index,
                "KeySchema": [
                    {"AttributeName": f"{index}_group", "KeyType": "HASH"},
                    {"AttributeName": f"{index}_rank", "KeyType": "RANGE"},
                ],
                "Projection": {"ProjectionType": "ALL"},
            }
            for index in Index
        ],
    )
    return name
