"""Puts a plan into words, and the words into a message."""

from dataclasses import dataclass

from csr_agent.cases.case import Case
from csr_agent.cases.files import load_turn
from csr_agent.cases.turn import Choice, Plan, Reply, Turn
from csr_agent.config.policy import Tool
from csr_agent.planning.wording import Wording
from csr_agent.services import Services
from csr_agent.workflow.label import return_label
from csr_agent.workflow.understanding import history
from email_poller.mime.compose import compose, reply_subject
from email_writer.brief import Brief, Point, point
from email_writer.templates import VERBATIM
from email_writer.writer import Writer


@dataclass
class Replies:
    services: Services
    writer: Writer

    def write(self, case: Case, turn: Turn, plan: Plan) -> Reply:
        by_person = turn.decision is not None and turn.decision.choice == Choice.REPLY
        language = self._language(case, turn)
        brief = Brief(
            points=self._points(case, turn, plan, language),
            reference=f"{case.id}-{case.turns.index(turn.id) + 1}",
            first_name=plan.first_name or case.first_name,
            automatic=not by_person,
            may_reword=turn.decision is None,
            language=language,
            message=turn.text,
            history=history(self.services, case),
        )
        draft, parent = self.writer.write(brief), self._parent(case, turn)
        return Reply(
            reference=brief.reference,
            to=case.customer,
            subject=reply_subject(parent.email.subject) if parent and parent.email else case.subject,
            automatic=brief.automatic,
            **draft._asdict(),
        )

    def suggestion(self, plan: Plan) -> str:
        """The words that staff start from. What was done is added by code, once it has been done."""
        opening = [point("approved")] if plan.having("pending") else []
        return "\n\n".join(self.writer.paragraphs([*opening, *plan.suggested]))

    def mime(self, case: Case, turn: Turn, plan: Plan, reply: Reply, sender: str) -> bytes:
        settings, parent = self.services.config.settings, self._parent(case, turn)
        returns = [
            action for action in plan.having("done") if action.tool in (Tool.CREATE_RETURN, Tool.CREATE_EXCHANGE)
        ]
        labels = [
            (
                f"label-{action.reference}.pdf",
                return_label(
                    shop=settings.name,
                    address=settings.return_address,
                    reference=action.reference,
                    order_id=action.wording["order_id"],
                    items=action.wording["items"],
                ),
            )
            for action in returns
        ]
        return compose(
            parent=parent.email if parent else None,
            sender=sender,
            sender_name=settings.name,
            message_id=message_id(reply),
            date=self.services.clock(),
            attachments=labels,
            **reply.model_dump(include={"to", "subject", "text", "html", "automatic"}),
        )

    def _language(self, case: Case, turn: Turn) -> str:
        """A decision, or a follow-up that was not read, goes on in the language of the message before it."""
        understood = turn.understanding
        if not (understood and understood.language) and case.last_message:
            understood = load_turn(self.services.store, case.last_message).understanding
        return (understood and understood.language) or "en"

    def _points(self, case: Case, turn: Turn, plan: Plan, language: str) -> list[Point]:
        settings = self.services.config.settings
        wording = Wording(settings, language)
        done, pending = ([wording.action(action) for action in plan.having(status)] for status in ("done", "pending"))
        points = [*plan.points, *done] if turn.decision else [*done, *plan.points, *pending]
        if plan.due_at:
            points = points or [point("received")]
            points.append(point("handed_over", due=wording.moment(plan.due_at)))
        if (
            settings.notice
            and not turn.decision
            and settings.local_date(self.services.clock()) <= settings.notice.until
        ):
            points.append(point(VERBATIM, text=settings.notice.text))
        if case.real and not self.services.shop.real:
            points.append(point("sample_shop"))
        return points

    def _parent(self, case: Case, turn: Turn) -> Turn | None:
        if turn.kind == "message":
            return turn
        return load_turn(self.services.store, case.last_message) if case.last_message else None


def message_id(reply: Reply) -> str:
    return f"<{reply.reference}@auto-csr.invalid>"
