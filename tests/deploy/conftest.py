import warnings

import pytest

from auto_csr.deploy.changes import template
from auto_csr.deploy.stacks import Stage
from auto_csr.site import Environment, Site
from csr_core.aws import client


@pytest.fixture
def stage(aws):
    """prod's data stack, in moto."""
    # It warns that it skips the policies.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        client("cloudformation").create_stack(StackName="auto-csr-prod-data", TemplateBody=template("data"))
    return Stage("prod")


@pytest.fixture
def local(cli):
    return Site(Environment(auto_csr_home=cli.home))
