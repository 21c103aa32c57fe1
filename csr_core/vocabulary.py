"""What the models may say about a message."""

from enum import StrEnum


class Category(StrEnum):
    RETURN = "help with return"
    COMPLAINT = "customer complaint"
    INFORMATION = "request for information"
    SPAM = "spam"


class Topic(StrEnum):
    TRACKING = "tracking"
    RETURN = "return"
    EXCHANGE = "exchange"
    REFUND = "refund"
    REFUND_STATUS = "refund_status"
    CANCELLATION = "cancellation"
    ADDRESS_CHANGE = "address_change"
    STOCK = "stock"
    PRODUCT_QUESTION = "product_question"
    POLICY_QUESTION = "policy_question"
    DAMAGE = "damage"
    THANKS = "thanks"
    OTHER = "other"


class Flag(StrEnum):
    ANGER = "anger"
    LEGAL = "legal"
    REFUND_REQUEST = "refund_request"
    WANTS_HUMAN = "wants_human"
    PRIVACY = "privacy"
    SAFETY = "safety"


OPT_OUT_WORD = "HUMANCSR"
# Opens every automated reply. The mail reader knows it by these words, so that quoting it never opts a customer out.
AI_NOTICE = f"This reply was written by an AI assistant. To reach a person, reply with the word {OPT_OUT_WORD}."
