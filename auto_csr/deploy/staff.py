"""The people who may sign in to the console: Cognito users, each in the group that is named after their tier."""

from contextlib import suppress
from typing import Any, NamedTuple

from auto_csr.deploy.stacks import Stage, explained
from csr_agent.config.bundle import Bundle
from csr_core.aws import client
from csr_core.errors import BadInput, NotFound


class Member(NamedTuple):
    address: str
    tier: str
    signed_in: bool


class Roster:
    def __init__(self, stage: Stage) -> None:
        self.stage, outputs = stage, stage.outputs("console")
        if not outputs:
            raise NotFound(f"The stage {stage.name} has no console: run {stage.command('deploy')}")
        if "UserPoolId" not in outputs:
            raise BadInput("The console signs in with your own OpenID provider: manage staff and their groups there")
        self.pool, self.cognito = {"UserPoolId": outputs["UserPoolId"]}, client("cognito-idp")

    def add(self, address: str, tier: str) -> bool:
        """Invites a new person, or moves a known one to the tier. Returns whether an invitation was sent."""
        Bundle.pushed(self.stage.deployment.blobs).parse().policy.tier(tier)
        cognito, user = self.cognito, self.pool | {"Username": address}
        known = next((member for member in self.members() if member.address == address), None)
        resend = known == Member(address, tier, signed_in=False)
        with explained(f"add {address}"):
            with suppress(cognito.exceptions.GroupExistsException):
                cognito.create_group(**self.pool, GroupName=tier)
            if known is None:
                details = [{"Name": "email", "Value": address}, {"Name": "email_verified", "Value": "true"}]
                cognito.admin_create_user(**user, UserAttributes=details, DesiredDeliveryMediums=["EMAIL"])
            elif resend:
                # The first temporary password may have expired.
                cognito.admin_create_user(**user, MessageAction="RESEND", DesiredDeliveryMediums=["EMAIL"])
            for group in set(self._groups(address)) - {tier}:
                cognito.admin_remove_user_from_group(**user, GroupName=group)
            cognito.admin_add_user_to_group(**user, GroupName=tier)
        return known is None or resend

    def remove(self, address: str) -> None:
        with explained(f"remove {address}"):
            try:
                self.cognito.admin_delete_user(**self.pool, Username=address)
            except self.cognito.exceptions.UserNotFoundException:
                raise NotFound(f"{address} is not on the staff") from None

    def members(self) -> list[Member]:
        with explained("list the staff"):
            users = self.cognito.get_paginator("list_users").paginate(**self.pool).search("Users")
            return sorted(map(self._member, users))

    def _member(self, user: dict[str, Any]) -> Member:
        address = next(detail["Value"] for detail in user["Attributes"] if detail["Name"] == "email")
        tier = ", ".join(self._groups(user["Username"]))
        return Member(address, tier, user["UserStatus"] != "FORCE_CHANGE_PASSWORD")

    def _groups(self, username: str) -> list[str]:
        groups = self.cognito.admin_list_groups_for_user(**self.pool, Username=username)["Groups"]
        return [group["GroupName"] for group in groups]
