import re
from datetime import timedelta

import pytest
from cfnlint.decode.cfn_yaml import loads

from auto_csr.deploy.changes import parameter_names, template
from auto_csr.deploy.package import FILE_NAMES, LAMBDA_PYTHON
from auto_csr.deploy.rollout import CHOICES
from auto_csr.deploy.stacks import PARTS
from csr_agent.store.table import Index
from csr_agent.workflow.claim import LEASE

TEMPLATES = {part: loads(template(part)) for part in PARTS}


def properties(part, resource):
    return TEMPLATES[part]["Resources"][resource]["Properties"]


def grants(part, role):
    """Each action with the text of each resource that it is allowed on."""
    (policy,) = properties(part, role)["Policies"]
    for statement in policy["PolicyDocument"]["Statement"]:
        actions, resources = (
            [v] if not isinstance(v, list) else v for v in (statement["Action"], statement["Resource"])
        )
        yield from ((action, str(resource), statement.get("Condition")) for action in actions for resource in resources)


@pytest.mark.parametrize(
    ("part", "role"),
    [("pipeline", "PollerRole"), ("pipeline", "AgentRole"), ("console", "Role"), ("categorizer", "Role")],
)
def test_a_role_has_no_wildcard_but_a_folder_or_a_log_groups_streams(part, role):
    assert "ManagedPolicyArns" not in properties(part, role)
    for action, resource, _ in grants(part, role):
        assert "*" not in action
        if action not in ("ecr:GetAuthorizationToken", "cloudwatch:PutMetricData"):
            assert "*" not in re.sub(r"Bucket}/\w+/\*|log-group:\${Logs}:\*", "", resource)


def test_the_console_can_write_no_ledger_operation_or_shop_record():
    (write,) = [grant for grant in grants("console", "Role") if re.match("dynamodb:(?!GetItem|Query)", grant[0])]
    keys = write[2]["ForAllValues:StringLike"]["dynamodb:LeadingKeys"]

    assert {key.removesuffix("#*") for key in keys} == {"case", "turn", "audit", "day-figures", "parcel", "controls"}


def test_every_parameter_is_a_choice_or_is_known_by_the_time_its_stack_is_deployed():
    known = {*CHOICES, "Stage", "SecretPrefix", "EndpointName", "Image", *(f"{n.title()}Key" for n in FILE_NAMES)}
    for part in PARTS:
        assert parameter_names(part) <= known
        known |= TEMPLATES[part].get("Outputs", {}).keys()
    assert set(CHOICES) <= set().union(*map(parameter_names, PARTS))


def test_the_table_has_the_indexes_that_the_store_lists_by():
    assert {index["IndexName"] for index in properties("data", "Table")["GlobalSecondaryIndexes"]} == set(Index)


def test_the_agent_ends_before_its_lease_and_long_before_its_message_reappears():
    timeout = properties("pipeline", "Agent")["Timeout"]

    assert timedelta(seconds=timeout) < LEASE
    assert properties("data", "Queue")["VisibilityTimeout"] >= 6 * timeout


def test_the_functions_run_the_python_that_the_zips_are_built_for():
    functions = [("pipeline", "Poller"), ("pipeline", "Agent"), ("console", "Console")]

    assert {properties(*function)["Runtime"] for function in functions} == {f"python{LAMBDA_PYTHON}"}


def test_erased_mail_leaves_no_version_and_nobody_signs_themselves_up():
    assert "VersioningConfiguration" not in properties("data", "MailBucket")
    assert properties("console", "Staff")["AdminCreateUserConfig"]["AllowAdminCreateUserOnly"] is True


@pytest.mark.parametrize("part", PARTS)
def test_no_account_or_region_is_fixed(part):
    assert not re.search(r"\d{12}|\b(us|eu|ap)-[a-z]+-\d|arn:aws", template(part))
