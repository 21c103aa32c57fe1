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


def score(labels: Labels, topic: Topic) -> float:
    return labels.scores.get(topic, float(topic in labels.topics))


def is_sure(labels: Labels, topic: Topic) -> bool:
    """The category is a second opinion on a return or an exchange."""
    seconded = topic in SENDING_BACK and labels.category is Category.RETURN and labels.confidence >= _SECONDED
    # Chasing a refund is in that category too, and opens nothing.
    seconded &= score(labels, topic) >= score(labels, Topic.REFUND_STATUS) - _WORTH_A_TRY
    return score(labels, topic) >= (_LIKELY if seconded else SURE)


def topics_of(message: Message) -> list[Topic]:
    labels = message.labels
    if not labels.topics:
        return [] if labels.ignorable else _guess(message)
    topics = list(labels.topics)
    if {Topic.RETURN, Topic.EXCHANGE} <= set(topics) and not labels.marked(Role.WANT):
        topics.remove(min(Topic.EXCHANGE, Topic.RETURN, key=lambda topic: score(labels, topic)))
    # An enquiry in which nothing is marked as going back only sounds like a return.
    enquiry = labels.category is Category.INFORMATION and set(topics) & {Topic.STOCK, *QUESTIONS}
    if (enquiry or Topic.STOCK in topics) and not labels.marked(Role.BACK):
        topics = [t for t in topics if t not in (Topic.RETURN, Topic.EXCHANGE) or score(labels, t) >= SURE]
    # A parcel that may be lost is not settled by its tracking number.
    if topics == [Topic.TRACKING] and score(labels, Topic.DAMAGE) >= _WORTH_A_TRY:
        topics.append(Topic.DAMAGE)
    return topics


def may_ask_for_status(labels: Labels) -> bool:
    """Beside a question on something else, a request for tracking is easily missed, and costs little to answer."""
    return set(labels.topics) <= set(QUESTIONS) and score(labels, Topic.TRACKING) >= _WORTH_A_TRY


def changes_course(message: Message) -> bool:
    """Whether it asks for another change in place of answering. A bare "the jeans" only reads a little like one."""
    others = set(CHANGES) - {request.topic for request in message.asked}
    return any(score(message.labels, topic) >= _CHANGED_MIND for topic in others)


def _guess(message: Message) -> list[Topic]:
    """A guessed change waits for approval, and a guessed question is answered only if a help page fits."""
    labels = message.labels
    best = max(Topic, key=lambda topic: score(labels, topic))
    if best in (*CHANGES, Topic.TRACKING) and score(labels, best) >= _WORTH_A_TRY:
        return [best]
    if labels.category is Category.INFORMATION and "?" in message.subject + message.text:
        return [max(QUESTIONS, key=lambda topic: score(labels, topic))]
    return []
