import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csr_core.vocabulary import AI_NOTICE
from email_poller.mime.quotes import split_quotes

OUTLOOK = "From: Shop <help@shop.example>\nSent: Monday, May 4, 2026 9:00 AM\nTo: Ada\nSubject: tee\n\n"


@pytest.mark.parametrize(
    "history",
    [
        "On Mon, May 4, 2026 at 9:00 AM Shop <help@shop.example> wrote:\n\n> Which size?",
        "On Mon, May 4, 2026 at 9:00 AM Shop <\nhelp@shop.example> wrote:\n> Which size?",
        "Le 4 mai 2026 à 09:00, Shop a écrit :\n\nWhich size?",
        "Am 04.05.26 um 09:00 schrieb Shop:\n> Which size?",
        "2026年5月4日(月) 9:00 Shop <help@shop.example>:\n> Which size?",
        "-----Ursprüngliche Nachricht-----\nWhich size?",
        "---- On Mon, 04 May 2026 09:00:00 +0100 help@shop.example wrote ----\nWhich size?",
        f"________________\n{OUTLOOK}Which size?",
        "*Von:* Shop\n\n*Gesendet:* 4. Mai 2026 09:00\n\n*Betreff:* tee\n\nWhich size?",
    ],
)
def test_history_is_cut_across_clients_and_languages(history):
    parts = split_quotes(f"Medium, please.\n{history}")
    assert parts.new == "Medium, please."
    assert "Which size?" in parts.quoted


def test_answers_between_quotes_are_kept():
    body = "On 4 May 2026, Shop wrote:\n> Which size?\nMedium\n> Which colour?\nBlue"
    assert split_quotes(body).new == "Medium\nBlue"


@pytest.mark.parametrize(
    "body",
    [
        "Please change it\nFrom: 1 Old Road\nTo: 2 New Street\nThanks",
        "On Monday your courier wrote:\nleft with a neighbour. I have none.",
        "My order of 4 May 2026 at 9:00 had:\ntwo tees",
        "First\n----------\nSecond",
        "I don't want a reply written by an AI. HUMANCSR",
        "You said to reply with the word HUMANCSR.",
    ],
)
def test_a_customers_own_words_are_never_cut(body):
    assert split_quotes(body).new == body


@pytest.mark.parametrize(
    "forward",
    [
        f"---------- Forwarded message ---------\n{OUTLOOK}Note: it is torn",
        textwrap.indent(f"Begin forwarded message:\n\n{OUTLOOK}Note: it is torn", "> ", lambda _: True),
        f"{OUTLOOK}{OUTLOOK}Note: it is torn",
    ],
)
def test_a_forward_with_no_note_gives_the_forwarded_text(forward):
    assert split_quotes(forward).new == "Note: it is torn"


@given(
    note=st.sampled_from(["", "Medium, please.", "HUMANCSR"]),
    marker=st.sampled_from(["", "Shop said\n", OUTLOOK, "--- Forwarded message ---\n", "On 4 May 2026, Shop wrote:\n"]),
    first=st.sampled_from(["", "> ", ">> ", "| ", "    ", "*"]),
    rest=st.sampled_from(["", "> ", "| "]),
    width=st.integers(20, 120),
)
def test_our_notice_never_comes_out_as_new_text(note, marker, first, rest, width):
    notice = textwrap.fill(AI_NOTICE, width, initial_indent=first, subsequent_indent=rest)
    new = split_quotes(f"{note}\n\n{marker}{notice}\n\n{rest}Which size?").new
    assert new.startswith(note)
    assert new.count("HUMANCSR") == note.count("HUMANCSR")


@given(st.lists(st.sampled_from([*OUTLOOK.split("\n"), ">", "> x", "x wrote:", "--- Original Message ---", "_____"])))
def test_an_opening_line_survives_whatever_follows(lines):
    assert split_quotes("\n".join(["Hello.", *lines])).new.startswith("Hello.")


def test_a_sentence_that_leads_into_a_quote_is_kept():
    assert split_quotes("I want to return it, as you wrote:\n> Returns are free").new.startswith("I want to return it")
