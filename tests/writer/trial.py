import json
from secrets import token_hex

from csr_agent.workflow.dry_run import try_out
from csr_core.email import Email
from email_categorizer.client import Categorizer
from tests.standins.world import answer


def email(sender, subject, body, **fields):
    return Email(id=token_hex(8), sender=sender, subject=subject, body=body, **fields)


def send(world, *message, **fields):
    """The result of one email, with its reply's text under "reply"."""
    result = try_out(world.agent, email(*message, **fields))
    assert result["outcome"] not in ("failed", "deferred"), result["reason"]
    return result | {"reply": "".join(reply["text"] for reply in result["replies"])}


def overrule(world, **labels):
    """Has the endpoint give these labels, for a test that is not about how well it is trained."""

    def invoke(request):
        world.model_calls += 1
        return json.dumps(json.loads(answer(request)) | labels)

    world.restart(model=world.agent.services.model, categorizer=Categorizer(invoke))
    return world


def changes(result, status):
    return [
        (each["tool"], each["order_id"], each.get("skus")) for each in result["actions"] if each["status"] == status
    ]
