import pytest

from tests.console.visitor import TOKEN, Visitor, console_of


@pytest.fixture
def staff(world):
    """Signs someone in to a console of their own on the shared shop."""

    def sign_in(tier="admin", who="sam", wake=None):
        visitor = Visitor(console_of(world, tier, who, wake))
        visitor.open(f"/?token={TOKEN}")
        return visitor

    return sign_in


@pytest.fixture
def open_case(world, staff):
    """Receives a message and opens its case."""
    return lambda message, **person: staff(**person).open(f"/cases/{world.receive(*message).case}")
