from werkzeug import Request, Response

from csr_agent.cases.erasure import erase_customer
from csr_agent.cases.files import latest_cases
from csr_agent.notices import Notices
from csr_core.aws import client
from csr_core.secrets import WEBHOOK
from tests.standins.loopback import serve
from tests.standins.world import COMPLAINT, REFUND, RETURN, TRACKING, World


def test_retention_removes_finished_cases_only_and_a_resync_does_not_bring_them_back(tmp_path):
    with World(tmp_path / "home", settings="retention_days: 30").connected() as world:
        answered = world.receive(*TRACKING)
        still_open = {world.receive(*message).case for message in (REFUND, RETURN)}
        world.gmail.expire_history()
        world.later(days=31)
        world.gmail.expire_history()
        world.later(minutes=1)
        world.handle([answered.id])
        assert {case.id for case in latest_cases(world.store)} == still_open
        assert world.agent.services.inbox.raw(answered.id) is None
        assert len(world.gmail.sent) == 3


def test_a_waiting_case_alerts_staff_with_a_link_and_no_customer_text(world, aws):
    posted = []
    topic = client("sns").create_topic(Name="notices")["TopicArn"]
    queue = client("sqs").create_queue(QueueName="mailbox")["QueueUrl"]
    client("sns").subscribe(TopicArn=topic, Protocol="sqs", Endpoint="arn:aws:sqs:us-east-1:123456789012:mailbox")
    with serve(Request.application(lambda request: posted.append(request.json["text"]) or Response())) as url:
        world.secrets.put(WEBHOOK, {"url": url})
        world.restart(notify=Notices(world.secrets, "https://console.example/", topic))
        world.receive(*TRACKING)
        case_id = world.receive(*COMPLAINT).case
        world.later(days=3)
    link = f"https://console.example/cases/{case_id}"
    assert posted == [f"Case {case_id} is handed off: {link}", f"Case {case_id} is overdue: {link}"]
    assert posted[0] in client("sqs").receive_message(QueueUrl=queue)["Messages"][0]["Body"]
    assert world.receive(*REFUND).outcome == "awaiting_approval", "a dead webhook stops nothing"


def test_erasing_a_customer_removes_the_bounce_that_names_them(world):
    first = world.receive(*TRACKING)
    world.receive("mailer-daemon@googlemail.com", "Failure", f"{TRACKING[0]} was not found", after=first.id)
    erase_customer(world.store, world.blobs, TRACKING[0])
    assert not any(TRACKING[0].encode() in file.read_bytes() for file in world.home.rglob("*") if file.is_file())
