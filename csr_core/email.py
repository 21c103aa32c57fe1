"""One message as it is stored in `emails/<id>.json`."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

EmailId = Annotated[str, Field(min_length=1, max_length=700)]


class Origin(StrEnum):
    """Only `gmail` can send real mail or change a real shop. The others are trials."""

    GMAIL = "gmail"
    FILE = "file"
    UPLOAD = "upload"


class Machine(StrEnum):
    BOUNCE = "bounce"
    AUTO_REPLY = "auto_reply"
    LIST = "list"
    OWN = "own"


class Attachment(BaseModel):
    """Its bytes stay in the original MIME, found by its place in `Email.attachments`."""

    name: str
    content_type: str
    size: int


class Forward(BaseModel):
    sender: str
    subject: str = ""
    text: str = ""


class Relay(BaseModel):
    """What a mailing group says of the first sender. It counts only if `through` holds a group of the shop's."""

    # The addresses that Gmail proved to have passed the message on.
    through: list[str]
    sender: str
    verified: bool


class Email(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True, coerce_numbers_to_str=True)

    format: Literal[1] = 1
    id: EmailId
    origin: Origin = Origin.UPLOAD
    thread_id: str = ""
    received_at: AwareDatetime | None = None
    # Mail that left the mailbox is stored as its ids alone: it only shows that the thread was answered.
    sent: bool = False

    sender: str = Field(alias="from")
    reply_to: str = ""
    subject: str = ""
    message_id: str = ""
    # In-Reply-To and References, oldest first. For a bounce, also the id of the message that bounced.
    references: list[str] = []
    relay: Relay | None = None
    # None for a JSON email, which has no headers to check.
    verified: bool | None = None
    machine: Machine | None = None

    snippet: str = ""
    # The whole text, quoted history included.
    body: str = ""
    forward: Forward | None = None
    attachments: list[Attachment] = []
    # Why it was not read, such as a limit that it passed. Such mail goes to a person.
    unreadable: str = ""


def email_key(email_id: str) -> str:
    return f"emails/{email_id}.json"


def email_id_in(key: str) -> str | None:
    """None for a key that is no stored email's."""
    email_id = key.removeprefix("emails/").removesuffix(".json")
    return email_id if key == email_key(email_id) else None


def mime_key(email_id: str) -> str:
    return f"mime/{email_id}.eml"


def downloads_folder(email_id: str) -> str:
    """Copies of its large attachments, which the console hands out by link."""
    return f"downloads/{email_id}/"
