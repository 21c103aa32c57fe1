"""Creates, updates and deletes one stack, showing each step."""

import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ruamel.yaml import YAML

from auto_csr.deploy.stacks import INFRA, Description, Stage, explained
from csr_core.aws import client
from csr_core.errors import CsrError

Report = Callable[[str], None]

POLL_SECONDS = 1.5
NO_CHANGE = ("didn't contain changes", "No updates are to be performed")
WORKING = ("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE")
# A stack in one of these states has never worked, and cannot be updated.
STILLBORN = ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "CREATE_FAILED")
NEW = (None, "REVIEW_IN_PROGRESS")


def template(part: str) -> str:
    return (INFRA / f"{part}.yaml").read_text()


def parameter_names(part: str) -> set[str]:
    # The base loader builds only text, lists and mappings, so it reads past CloudFormation's tags.
    return set(YAML(typ="base").load(template(part))["Parameters"])


@dataclass
class Stack:
    stage: Stage
    part: str
    report: Report

    @cached_property
    def name(self) -> str:
        return self.stage.named(self.part)

    @property
    def status(self) -> str | None:
        return (self.stage.describe(self.part) or {}).get("StackStatus")

    def deploy(self, values: Mapping[str, str], *, preview: bool = False) -> None:
        """A parameter that is not among the values keeps the value that it has."""
        with explained(f"deploy {self.name}"):
            deployed, names = self.stage.parameters(self.part), parameter_names(self.part)
            wanted = {name: value for name, value in {**deployed, **values}.items() if name in names}
            if wanted == deployed and self._has_this_template():
                self.report(f"{self.name}: no change")
                return
            if _busy(self.status):
                self.report(f"{self.name}: waiting for an earlier change to end")
                self._follow(self._seen())
            if self.status in STILLBORN:
                if preview:
                    self.report(f"{self.name}: failed before, and would be made afresh")
                    return
                self.delete()
            change_set = self._propose(wanted)
            if self._show(change_set) and not preview:
                seen = self._seen()
                client("cloudformation").execute_change_set(**change_set)
                self._follow(seen, goals=("CREATE_COMPLETE", "UPDATE_COMPLETE"))
            elif self.status in NEW:
                # A first change set leaves an empty stack behind.
                client("cloudformation").delete_stack(StackName=self.name)
            else:
                client("cloudformation").delete_change_set(**change_set)

    def delete(self) -> None:
        if self.status:
            with explained(f"delete {self.name}"):
                self.report(f"{self.name}: deleting")
                seen = self._seen()
                client("cloudformation").delete_stack(StackName=self.name)
                self._follow(seen, goals=(None, "DELETE_COMPLETE"))

    def _has_this_template(self) -> bool:
        cloudformation, wanted = client("cloudformation"), template(self.part)
        return self.status in WORKING and cloudformation.get_template(StackName=self.name)["TemplateBody"] == wanted

    def _propose(self, parameters: Mapping[str, str]) -> dict[str, str]:
        change_set = {"StackName": self.name, "ChangeSetName": f"deploy-{uuid.uuid4().hex}"}
        client("cloudformation").create_change_set(
            **change_set,
            ChangeSetType="CREATE" if self.status in NEW else "UPDATE",
            TemplateBody=template(self.part),
            Parameters=[{"ParameterKey": name, "ParameterValue": value} for name, value in sorted(parameters.items())],
            Capabilities=["CAPABILITY_IAM"],
            Tags=[{"Key": "auto-csr", "Value": self.stage.name}],
        )
        return change_set

    def _show(self, change_set: Mapping[str, str]) -> bool:
        """Whether there is anything to do."""
        proposal = client("cloudformation").describe_change_set(**change_set)
        while proposal["Status"] in ("CREATE_PENDING", "CREATE_IN_PROGRESS"):
            time.sleep(POLL_SECONDS)
            proposal = client("cloudformation").describe_change_set(**change_set)
        if proposal["Status"] == "FAILED":
            if not any(words in proposal["StatusReason"] for words in NO_CHANGE):
                raise self._failure(proposal["StatusReason"], ChangeSetName=change_set["ChangeSetName"])
            self.report(f"{self.name}: no change")
            return False
        self.report(f"{self.name}:")
        for change in (entry["ResourceChange"] for entry in proposal["Changes"]):
            action = "Replace" if change.get("Replacement") == "True" else change["Action"]
            self.report(f"  {action:<8}{change['LogicalResourceId']} ({change['ResourceType']})")
        return True

    def _follow(self, seen: set[str], goals: tuple[str | None, ...] = ()) -> None:
        """Reports events until the stack is at rest. The first failure is the cause, and the others follow from it."""
        failures: list[str] = []
        began = not goals
        while True:
            status = self.status
            for event in reversed([event for event in self._events() if event["EventId"] not in seen]):
                seen.add(event["EventId"])
                resource, became, began = event["LogicalResourceId"], event["ResourceStatus"], True
                if not _busy(became):
                    self.report(f"  {resource}: {became.replace('_', ' ').lower()}")
                reason = event.get("ResourceStatusReason")
                if reason and ("FAILED" in became or "ROLLBACK" in became):
                    failures.append(f"{resource}: {reason}")
            # Until its first event, the status is still that of the last change.
            if status is None or (began and status == self.status and not _busy(status)):
                break
            time.sleep(POLL_SECONDS)
        if goals and status not in goals:
            raise self._failure(failures[0] if failures else f"it ended in {status}")

    def _failure(self, cause: str, **change_set: str) -> CsrError:
        # A failed validation only says where its details are.
        if "DescribeEvents" in cause:
            events = client("cloudformation").describe_events(StackName=self.name, **change_set)["OperationEvents"]
            if fault := next((event for event in events if "ValidationStatusReason" in event), None):
                cause = f"{fault.get('LogicalResourceId')}: {fault['ValidationStatusReason']}"
        return CsrError(f"{self.name} failed: {cause}")

    def _seen(self) -> set[str]:
        return {event["EventId"] for event in self._events()}

    def _events(self) -> list[Description]:
        """The latest page, newest first."""
        cloudformation = client("cloudformation")
        try:
            return list(cloudformation.describe_stack_events(StackName=self.name)["StackEvents"])
        except cloudformation.exceptions.ClientError:
            if self.status:
                raise
            return []


def _busy(status: str | None) -> bool:
    return status not in NEW and str(status).endswith("_IN_PROGRESS")
