import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auto_csr.deploy.running import depth
from auto_csr.deploy.stacks import Stage
from csr_core.aws import client


def test_prod_has_the_public_names():
    assert (Stage("prod").secret_prefix, Stage("prod").endpoint) == ("", "email-categorizer-endpoint")


@given(st.sets(st.from_regex(r"[a-z][a-z0-9]{0,11}", fullmatch=True) | st.just("prod"), min_size=2, max_size=2))
def test_two_stages_share_no_name(names):
    one, other = map(Stage, names)

    assert one.secret_prefix != other.secret_prefix
    assert one.endpoint != other.endpoint
    assert not one.named("data").startswith(other.named(""))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status"], "no deployment prod in us-east-1"),
        (["cases", "list", "--stage", "test"], "`auto-csr deploy --stage test`"),
        (["deploy", "--stage", "My Stage"], "is not a stage"),
        (["deploy", "--set", "TableName=other"], "PollInterval"),
        (["deploy", "--from", "nowhere"], "has no poller.zip"),
        (["destroy", "--yes"], "no deployment"),
        (["staff", "list"], "has no console"),
        (["staff", "add", "kim"], "not an email address"),
        (["logs"], "no log /aws/lambda/auto-csr-prod-agent"),
        (["post-test-email", "missing.json"], "Cannot read missing.json"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(cli, aws, arguments, cause):
    ran = cli(*arguments)

    assert (ran.code, ran.err.count("\n")) == (1, 1)
    assert cause in ran.err
    assert client("cloudformation").list_stacks()["StackSummaries"] == []


def test_an_invalid_home_stops_a_deploy_before_any_stack(cli, aws):
    (cli.home / "settings.yaml").write_text("name: Shop")

    assert "settings.yaml" in cli("deploy").err
    assert client("cloudformation").list_stacks()["StackSummaries"] == []


def test_a_deploy_without_the_home_never_pushes_the_samples(cli, stage):
    cli.home = cli.home.with_name("elsewhere")

    assert "set AUTO_CSR_HOME" in cli("deploy").err
    assert not cli.home.exists()


def test_the_doctor_names_the_missing_stack_and_its_fix(cli, stage):
    ran = cli("doctor", "--json")

    assert ran.code == 1
    assert ran.records[-1]["detail"] == "auto-csr-prod-categorizer is missing: run `auto-csr deploy --stage prod`"


def test_redrive_queues_every_dead_letter_again(cli, stage):
    for number in range(12):
        client("sqs").send_message(QueueUrl=stage.data["DeadLettersUrl"], MessageBody=str(number))
    assert cli.json("status")[0]["dead_letters"] == 12

    assert cli("redrive").out == "Queued 12 again.\n"
    assert (depth(stage.data["QueueUrl"]), depth(stage.data["DeadLettersUrl"])) == (12, 0)


def test_destroy_asks_first(cli, stage):
    assert cli("destroy", "--delete-data", stdin="n\n").code == 1
    assert stage.outputs("data")


@pytest.fixture
def pool(cli, stage):
    """moto's CloudFormation makes no pools, so a stack only names this one."""
    cli("config", "push")
    made = client("cognito-idp").create_user_pool(PoolName="staff", UsernameAttributes=["email"])["UserPool"]
    body = {"Resources": {"Topic": {"Type": "AWS::SNS::Topic"}}, "Outputs": {"UserPoolId": {"Value": made["Id"]}}}
    client("cloudformation").create_stack(StackName=stage.named("console"), TemplateBody=json.dumps(body))


def test_a_member_of_staff_has_one_tier_until_removed(cli, pool):
    assert cli("staff", "add", " Kim@Shop.example", "--tier", "admin").code == 0
    assert cli("staff", "add", "kim@shop.example", "--tier", "elevated").code == 0
    assert cli.json("staff", "list") == [{"address": "kim@shop.example", "tier": "elevated", "signed_in": False}]

    assert cli("staff", "remove", "kim@shop.example").code == 0
    assert "is not on the staff" in cli("staff", "remove", "kim@shop.example").err


def test_a_tier_outside_the_policy_invites_nobody(cli, pool):
    assert cli("staff", "add", "kim@shop.example", "--tier", "boss").code == 1
    assert cli.json("staff", "list") == []
