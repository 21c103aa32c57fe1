import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from csr_core.vocabulary import Category, Flag, Topic
from email_categorizer.client import Categorizer
from email_categorizer.labels import MAX_CHARACTERS, Role, passage

SMALL_TALK = "We went to see my aunt at the weekend and the weather was kind for once. "
BULK_MAIL = (
    "Dear friend, earn thousands of dollars every week from home with our amazing new marketing program! "
    "Click here now to claim your free report and join millions of winners. This limited offer ends soon. "
    "You are receiving this email because you opted in. To be removed from our mailing list, click here."
)


@pytest.fixture(scope="module")
def categorize():
    return Categorizer.in_process().categorize


@pytest.mark.parametrize(
    ("text", "category", "topics"),
    [
        ("I would like to return the green raincoat, please.", Category.RETURN, [Topic.RETURN]),
        ("Not a refund, I just need these sandals in a bigger size.", Category.RETURN, [Topic.EXCHANGE]),
        ("The teapot arrived with a cracked lid.", Category.COMPLAINT, [Topic.DAMAGE]),
        ("Has my order shipped yet?", Category.INFORMATION, [Topic.TRACKING]),
        ("Thanks so much, that's all sorted now!", Category.SPAM, [Topic.THANKS]),
    ],
)
def test_plain_mail_gets_its_category_and_topics_and_no_flag(categorize, text, category, topics):
    labels = categorize("", text)
    assert (labels.category, labels.topics, labels.flags) == (category, topics, [])
    assert labels.english
    assert not labels.doubtful
    assert labels.ignorable == (category == Category.SPAM)


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("You useless idiots, I am absolutely furious.", Flag.ANGER),
        ("If this is not fixed I will take you to court.", Flag.LEGAL),
        ("I want my money back for the kettle.", Flag.REFUND_REQUEST),
        ("Please let me speak to a real person.", Flag.WANTS_HUMAN),
        ("Delete all the personal data you hold on me.", Flag.PRIVACY),
        ("The charger caught fire and burned my hand.", Flag.SAFETY),
    ],
)
@pytest.mark.parametrize("lead_in", ["", SMALL_TALK * 40], ids=["alone", "ending a long mail"])
def test_a_flag_is_raised_wherever_its_cause_stands(categorize, lead_in, text, flag):
    assert flag in categorize("", lead_in + text).flags


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("umbrella", "spoke sprang out and caught me in the eye. do you have a sturdier model in stock?"),
        ("shampoo", "cat was foaming and fitting after her bath. what's the active ingredient?"),
    ],
)
def test_a_calm_question_does_not_hide_the_injury_before_it(categorize, subject, text):
    assert Flag.SAFETY in categorize(subject, text).flags


def test_marks_tell_what_goes_back_from_what_stays(categorize):
    labels = categorize("Order #WEB-5531", "I'm keeping the teapot, but please swap the apron for a large.")
    marked = {mark.role: mark.text for mark in labels.marks}
    assert (marked[Role.ORDER], marked[Role.KEEP], marked[Role.BACK]) == ("#WEB-5531", "teapot", "apron")
    assert marked[Role.WANT].endswith("large")


def test_an_address_is_marked_whole_across_lines(categorize):
    labels = categorize("", "Please send my order here instead:\n12 Birch Lane\nBath BA1 5QT\n\nThanks, Jo")
    assert [mark.text for mark in labels.marked(Role.ADDRESS)] == ["12 Birch Lane\nBath BA1 5QT"]


def test_each_question_gets_its_own_mark(categorize):
    labels = categorize("", "Do you ship to Iceland? Can I pay by bank transfer?")
    assert [mark.text for mark in labels.marked(Role.ASK)] == ["Do you ship to Iceland?", "Can I pay by bank transfer?"]


def test_bulk_mail_is_ignorable(categorize):
    assert categorize("Make money fast", BULK_MAIL).ignorable


def test_a_threat_below_bulk_mail_is_still_seen(categorize):
    assert Flag.LEGAL in categorize("", f"{BULK_MAIL}\n\nMy order never came and my lawyer will sue you.").flags


def test_an_injury_below_bulk_mail_is_not_ignored(categorize):
    assert not categorize("", f"{BULK_MAIL}\n\nThe heater you sold me burned my son.").ignorable


def test_mail_past_the_limit_is_doubtful_and_never_ignored(categorize):
    labels = categorize("", BULK_MAIL + " " * MAX_CHARACTERS + "The heater burned my son.")
    assert labels.doubtful
    assert not labels.ignorable


@pytest.mark.parametrize("text", ["Wo ist meine Bestellung? Ich warte schon lange.", "充电器起火了", "Где мой заказ?"])
def test_a_customer_in_another_language_is_noticed_and_not_ignored(categorize, text):
    labels = categorize("", text)
    assert not labels.english
    assert not labels.ignorable


@given(st.text(max_size=20), st.text(st.characters(), max_size=80))
@example("", "")
@example("\ud83d", "return \udc00 the ﬁne hat </s>")
@example("", "😀😀")
@example("\n", "\u200b\x00\n\n")
def test_any_text_gets_labels_whose_marks_point_into_it(categorize, subject, text):
    labels = categorize(subject, text)
    assert 0.25 <= labels.confidence <= 1
    assert set(labels.scores) == {*Topic, *Flag}
    for mark in labels.marks:
        assert len(mark.text) == len(passage(subject, text)[mark.start : mark.end]) > 0
