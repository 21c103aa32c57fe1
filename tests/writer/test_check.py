import pytest
from hypothesis import given
from hypothesis import strategies as st

from email_writer.check import fault_in_back_translation, fault_in_rewording, fault_in_translation, vocabulary

FACTS = (
    "Your order ORD-1002 (Sweater (L, cream)) shipped on March 3, 2030 with UPS. The tracking number is 1Z5A02. "
    "The estimated delivery date is March 7, 2030. You can follow it at https://ups.example/t/aB"
)
POLICY = (
    "You can return an unused item up to 30 days after delivery. Final sale items cannot be returned. Postage is $5."
)
SPANISH = (
    "Puede devolver un artículo sin usar hasta 30 días después de la entrega. "
    "Los artículos de venta final no se pueden devolver. El envío cuesta $5."
)


def test_the_same_facts_may_be_said_more_warmly():
    draft = (
        "Good news! Order ORD-1002 with your Sweater (L, cream) was sent on March 3, 2030 via UPS. You can track it "
        "using 1Z5A02, and it should arrive on March 7, 2030. You can follow it here: https://ups.example/t/aB"
    )
    assert fault_in_rewording(draft, FACTS) is None


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("ORD-1002", "ORD-1003"),
        ("1Z5A02", "1Z5A03"),
        ("March 7", "March 6"),
        ("March 7", "April 7"),
        ("t/aB", "t/ab"),
        ("ups.example", "ups.example.evil.example"),
        ("UPS.", "FedEx."),
        (" The tracking number is 1Z5A02.", ""),
        ("shipped", "has not shipped"),
        ("shipped", "was delivered"),
        ("estimated delivery", "guaranteed delivery"),
        ("UPS.", "UPS. We have refunded you."),
        ("UPS.", "UPS. It is on us."),
        ("UPS.", "UPS. Le hemos devuelto el dinero."),
        ("UPS.", "UPS. 返金しました。"),
        ("UPS.", "UPS to 9 Elm Street."),
        ("UPS.", "UPS for $20."),
        ("UPS.", "UPS?"),
        ("UPS.", "UPS." + " Thank you." * 20),
    ],
)
def test_a_draft_that_strays_from_the_facts_is_rejected(true, false):
    assert fault_in_rewording(FACTS.replace(true, false), FACTS)


def test_two_true_dates_may_not_change_places():
    swapped = FACTS.replace("March 3", "March x").replace("March 7", "March 3").replace("March x", "March 7")
    assert fault_in_rewording(swapped, FACTS) == "The facts are in another order"


@given(st.text(st.characters(categories=["L", "N", "S"]), min_size=1), st.integers(0, len(FACTS.split())))
def test_no_word_outside_the_vocabulary_can_be_slipped_in(word, place):
    known = vocabulary()
    words = FACTS.split()
    draft = " ".join([*words[:place], word, *words[place:]])
    assert word.lower() in (*known.linking, *known.courtesy) or fault_in_rewording(draft, FACTS)


def test_a_translation_keeps_every_number_currency_and_link():
    assert fault_in_translation(SPANISH, POLICY) is None
    for false in (SPANISH.replace("30", "60"), SPANISH.replace("$", "€"), f"{SPANISH} evil.example", SPANISH * 2):
        assert fault_in_translation(false, POLICY)


def test_a_translation_must_come_back_saying_the_same():
    back = "You may return an unused item until 30 days after delivery. Final sale items can't be returned. Post: $5."
    assert fault_in_back_translation(back, POLICY) is None
    for false in (back.replace("can't", "can"), f"{back} We have refunded you.", "Our 30 cats like 5 dogs, not fish."):
        assert fault_in_back_translation(false, POLICY)
