from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csr_agent.cases.erasure import erase_customer
from csr_agent.cases.questions import Questions
from csr_agent.cases.report import build_report
from csr_agent.config.controls import Mode
from csr_agent.spend import Budget
from csr_agent.workflow.dry_run import try_out
from csr_core.email import Email
from tests.standins.world import COMPLAINT, QUESTION, REFUND, TRACKING


def report(world, days=60):
    return build_report(world.store, world.now.date() - timedelta(days=days - 1), world.now.date(), world.now)


def standing(world):
    figures = report(world)
    return figures.settled, figures.too_recent, figures.wrote_again


def test_a_conversation_is_settled_only_seven_quiet_days_after_its_answer(world):
    world.agent.desk.pause()
    world.receive(*TRACKING)
    world.now += timedelta(days=3)
    world.agent.desk.resume()
    world.now += timedelta(days=7, seconds=-1)
    assert standing(world) == (0, 1, 0)
    world.now += timedelta(hours=1)
    assert standing(world) == (1, 0, 0)
    assert [bucket.label for bucket in report(world).reply_times if bucket.count] == ["over 24 h"]


@pytest.mark.parametrize("where", ["same thread", "new thread", "new thread in shadow", "new thread while paused"])
def test_writing_again_within_seven_days_unsettles_a_conversation(world, where):
    first = world.receive(*TRACKING)
    world.now += timedelta(days=6)
    if "shadow" in where:
        world.agent.desk.set_mode(Mode.SHADOW, [])
    if "paused" in where:
        world.agent.desk.pause()
    world.receive(*TRACKING, after=first.id if where == "same thread" else None)
    world.now += timedelta(days=8)
    world.agent.desk.resume()
    assert (report(world).days[-15].conversations, report(world).days[-15].settled) == (1, 0)
    assert report(world).wrote_again == 1


def test_thanks_and_later_contacts_leave_a_conversation_settled(world):
    first = world.receive(*TRACKING)
    assert world.receive(TRACKING[0], "Re: My order", "Thank you!", after=first.id).outcome == "ignored"
    world.now += timedelta(days=8)
    world.receive(TRACKING[0], *QUESTION[1:])
    assert standing(world) == (1, 1, 0)
    world.now += timedelta(days=8)
    world.receive(*TRACKING, after=first.id)
    assert standing(world) == (1, 1, 0)


def test_a_conversation_that_staff_touched_is_never_settled(world):
    first = world.receive(*TRACKING)
    world.gmail.staff_reply(world.gmail.thread_of(first.id), "It is on the van now.")
    world.receive(*REFUND)
    world.decide("approve")
    world.later(days=8)
    assert (report(world).conversations, standing(world)) == (2, (0, 0, 0))


def test_the_figures_add_up_and_outlive_erasure(world):
    for message in (TRACKING, COMPLAINT, REFUND):
        world.receive(*message)
    world.decide("approve")
    world.receive("news@brand.example", "Sale", "Buy now", headers={"Precedence": "bulk"})
    Budget(world.store, Decimal(25), world.clock).charge(1000, 100, Decimal("0.02"))
    erase_customer(world.store, world.blobs, TRACKING[0])
    figures = report(world, days=2)
    assert (figures.conversations, figures.handed_over, figures.waiting, figures.ignored) == (3, 2, 1, 1)
    assert (figures.outcomes, figures.causes) == ({"answered": 2, "handed_off": 1}, {"complaint": 1, "approval": 1})
    assert (figures.first_replies, figures.median_first_reply) == (3, "within 1 min")
    assert (figures.refunds.amount, figures.mock_refunds.amount, figures.model_spend) == (0, 32, Decimal("0.02"))
    assert [day.conversations for day in figures.days] == [0, 3]
    world.now += timedelta(days=1)
    assert report(world, days=1).conversations == 0


def test_trials_are_reported_only_until_there_is_real_mail(world):
    try_out(world.agent, Email(id="trial", sender=REFUND[0], subject=REFUND[1], body=REFUND[2]))
    world.decide("approve")
    trials = report(world)
    assert (trials.scope, trials.refunds.count, trials.days[-1].refunded) == ("trial", 1, 32)
    world.receive(*TRACKING)
    real = report(world)
    assert (real.scope, real.topics, real.refunds.count, real.days[-1].refunded) == ("real", {"tracking": 1}, 0, 0)


def test_questions_in_like_words_are_counted_together(world):
    asked = ["Do you offer student discounts?", "Do you offer gift wrapping?", "Is gift wrapping available?"]
    for number, question in enumerate([*asked, asked[1]]):
        world.receive(f"visitor{number}@mail.example", "", question)
    found = [(question.text, question.count, question.also_asked_as) for question in report(world).unanswered]
    assert found == [(asked[1], 3, [asked[2]]), (asked[0], 1, [])]


@pytest.mark.parametrize(
    ("one", "other", "groups"),
    [
        ("Birthday: Do you offer gift wrapping?", "Quick question: Is gift wrapping available?", 1),
        ("What is your return policy?", "What is your privacy policy?", 2),
        ("Gift cards: Do you sell them?", "Spare buttons: Do you sell them?", 2),
    ],
)
def test_questions_are_grouped_by_what_they_ask_and_not_by_grammar_or_subject(one, other, groups):
    questions = Questions()
    questions.add(one)
    questions.add(other)
    assert len(questions.commonest(10)) == groups


@given(st.lists(st.text(max_size=30), max_size=20))
def test_every_question_is_counted_once(texts):
    questions = Questions()
    for text in texts:
        questions.add(text)
    assert sum(question.count for question in questions.commonest(20)) == len(texts)


def test_the_command_says_which_mail_and_which_days_it_reports(owner):
    assert "Trials" in owner("report")
    owner.receive(TRACKING)
    assert "Real mail" in owner("report", "--days", 7) and "tracking" in owner("report")
    [past] = owner.cli.json("report", "--since", "2020-02-28", "--until", "2020-03-01")
    assert (past["conversations"], len(past["days"])) == (0, 3)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--since yesterday", "is not a date"),
        ("--since 2020-02-02 --until 2020-02-01", "after it ends"),
        ("--since 1900-01-01", "at most 3,660 days"),
        ("--since 2020-02-02 --days 3", "not both"),
    ],
)
def test_a_bad_period_is_refused_in_one_line(cli, arguments, complaint):
    ran = cli("report", *arguments.split())
    assert (ran.code, len(ran.err.splitlines())) == (1, 1) and complaint in ran.err
