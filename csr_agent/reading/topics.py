"""Chooses the topics to act on, from the categorizer's scores."""

from csr_agent.reading.requests import Message
from csr_agent.reading.wishes import CHANGES, QUESTIONS, SENDING_BACK
from csr_core.vocabulary import Category, Topic
from email_categorizer.labels import Labels, Role

SURE = 0.8
_LIKELY = 0.55
_SECONDED = 0.9
_WORTH_A_TRY = 0.2
_CHANGED_MIND = 0.9
_ABOUT_AN_ORDER = (*CHANGES, Topic.TRACKING, Topic.REFUND_STATUS)


def score(labels: Labels, topic: Topic) -> float:
    return labels.scores.get(topic, float(topic in labels.topics))


def is_sure(labels: Labels, topic: Topic) -> bool:
    """The category is a second opinion on a return or an exchange."""
    seconded = topic in SENDING_BACK and labels.category is Category.RETURN and labels.confidence >= _SECONDED
    # Chasing a refund is in that category too, and opens nothing.
    seconded &= score(labels, topic) >= score(labels, Topic.REFUND_STATUS) - _WORTH_A_TRY
    return score(labels, topic) >= (_LIKELY if seconded else SURE)


def likeliest_question(labels: Labels) -> Topic:
    return max(QUESTIONS, key=lambda topic: score(labels, topic))


def topics_of(message: Message, has_orders: bool) -> list[Topic]:
    labels = message.labels
    if not labels.topics:
        return [] if labels.ignorable else _guess(message, has_orders)
    topics = list(labels.topics)
    if {Topic.RETURN, Topic.EXCHANGE} <= set(topics) and _is_one_request(labels):
        topics.remove(min(Topic.EXCHANGE, Topic.RETURN, key=lambda topic: score(labels, topic)))
    # A request is often put as a question, and a help page would leave it undone.
    change = max(CHANGES, key=lambda topic: score(labels, topic))
    unsure_question = all(topic in QUESTIONS and score(labels, topic) < SURE for topic in topics)
    if unsure_question and has_orders and score(labels, change) >= _WORTH_A_TRY:
        return [change]
    # An enquiry in which nothing is marked as going back only sounds like a return.
    plain_enquiry = labels.category is Category.INFORMATION and labels.confidence >= SURE
    enquiry = plain_enquiry and set(topics) & {Topic.STOCK, *QUESTIONS}
    if (enquiry or Topic.STOCK in topics) and not labels.marked(Role.BACK):
        topics = [t for t in topics if t not in (Topic.RETURN, Topic.EXCHANGE) or score(labels, t) >= SURE]
    # Someone who has bought nothing, and asks a question, only sounds as if they had an order.
    if not has_orders and not labels.marked(Role.ORDER) and set(topics) & set(QUESTIONS):
        topics = [topic for topic in topics if topic not in _ABOUT_AN_ORDER or score(labels, topic) >= SURE]
    # What may only be a question is tried on the help pages, and goes to a person if they do not answer it.
    if _enquires(message):
        question = likeliest_question(labels)
        rivals = (Topic.OTHER, Topic.STOCK) if score(labels, question) >= _WORTH_A_TRY else (Topic.OTHER,)
        topics = list(dict.fromkeys(question if t in rivals and score(labels, t) < SURE else t for t in topics))
    # A parcel that may be lost is not settled by its tracking number.
    if topics == [Topic.TRACKING] and score(labels, Topic.DAMAGE) >= _WORTH_A_TRY:
        topics.append(Topic.DAMAGE)
    return topics


def may_ask_for_status(labels: Labels) -> bool:
    """Beside a question on something else, a request for tracking is easily missed, and costs little to answer."""
    asked = set(labels.topics) - ({Topic.STOCK} if score(labels, Topic.STOCK) < SURE else set())
    return asked <= set(QUESTIONS) and score(labels, Topic.TRACKING) >= _WORTH_A_TRY


def changes_course(message: Message) -> bool:
    """Whether it asks for another change in place of answering. A bare "the jeans" only reads a little like one."""
    others = set(CHANGES) - {request.topic for request in message.asked}
    return any(score(message.labels, topic) >= _CHANGED_MIND for topic in others)


def _is_one_request(labels: Labels) -> bool:
    """Whether a return and an exchange are two readings of the same wish."""
    wanted = max((mark.confidence for mark in labels.marked(Role.WANT)), default=0)
    unsure = wanted < _SECONDED and score(labels, Topic.EXCHANGE) < SURE
    return not wanted or (unsure and len(labels.marked(Role.BACK)) == 1)


def _guess(message: Message, has_orders: bool) -> list[Topic]:
    """A guessed change waits for approval, and a guessed question is answered only if a help page fits."""
    labels = message.labels
    best = max(Topic, key=lambda topic: score(labels, topic))
    if best in (*CHANGES, Topic.TRACKING) and score(labels, best) >= _WORTH_A_TRY and has_orders:
        return [best]
    return [likeliest_question(labels)] if _enquires(message) else []


def _enquires(message: Message) -> bool:
    labels = message.labels
    asks = "?" in message.subject + message.text or bool(labels.marked(Role.ASK))
    return asks and labels.category is Category.INFORMATION
