import json
import os
import subprocess
import sys

import pytest
from jinja2 import Environment
from jinja2.meta import find_undeclared_variables

from csr_core.files import parse_yaml
from csr_core.vocabulary import AI_NOTICE, OPT_OUT_WORD
from email_writer.brief import Brief, Voice, point
from email_writer.client import Model
from email_writer.drafting import writer_for
from email_writer.settings import OpenAiSettings
from email_writer.templates import BUILT_IN, VERBATIM, Sources, Templates, translation
from tests.standins.openai import COURTESY, KEY

LANGUAGES = ["es", "fr", "de", "it", "pt", "nl"]
STOCK = point("in_stock", product="Canvas Tote", price="$28.00")
REFUNDED = point("process_refund_done", amount="$16.00", order_id="ORD-1004")
HELP = point("help", text="We accept Visa and PayPal.")


@pytest.fixture
def write(openai):
    def write(*points, owners="", **brief):
        model = Model(OpenAiSettings(base_url=openai.url), KEY)
        writer = writer_for(Templates(owners), Voice("Harbor Goods", "dry and nautical", ""), model)
        return writer.write(Brief(points=list(points), reference="c_1-1", **brief))

    return write


def says(*paragraphs):
    return {"paragraphs": list(paragraphs)}


def test_the_model_words_answers_in_the_owners_tone_and_never_sees_what_was_done(write, openai):
    draft = write(REFUNDED, STOCK, message="Any totes?", history=["Customer: ahoy"])
    assert draft.by_model
    assert (
        f"We have refunded $16.00 on order ORD-1004 to your original payment method.\n\n{COURTESY} Canvas" in draft.text
    )
    assert json.loads(openai.requests[0]["messages"][1]["content"]) == {
        "tone": "dry and nautical",
        "conversation": ["Customer: ahoy"],
        "email": "Any totes?",
        "paragraphs": ["Canvas Tote is in stock at $28.00."],
    }


def test_no_call_is_made_when_there_is_nothing_to_word_or_a_person_approved_the_words(write, openai):
    assert not write(REFUNDED).by_model
    assert not write(STOCK, may_reword=False).by_model
    assert openai.requests == []


def test_a_rejected_draft_is_retried_with_the_reason(write, openai):
    openai.script("Rewording", says("Canvas Tote is in stock at $18.00."))
    assert write(STOCK).by_model
    assert "$18.00" in json.loads(openai.requests[1]["messages"][1]["content"])["rejected"]


def test_after_two_bad_drafts_the_template_is_sent(write, openai):
    openai.script("Rewording", says("Canvas Tote is in stock at $28.00, and yours is free."), says())
    draft = write(STOCK)
    assert (draft.by_model, len(openai.requests)) == (False, 2)
    assert "\n\nCanvas Tote is in stock at $28.00.\n\n" in draft.text


def test_a_help_passage_is_quoted_word_for_word(write, openai):
    openai.script("Rewording", says("We accept Visa."), says("Good question. [passage]. I hope that helps."))
    assert "Good question.\n\nWe accept Visa and PayPal.\n\nI hope that helps." in write(HELP).text


def test_a_draft_may_not_take_a_reply_to_400_words(write):
    spare = 399 - len(write(HELP, may_reword=False).text.split())
    assert not write(HELP, point(VERBATIM, text="word " * spare)).by_model


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_has_each_templates_own_values_and_no_opt_out_word(language):
    def values(source):
        return find_undeclared_variables(Environment().parse(source))

    english, translated = parse_yaml(Sources, BUILT_IN.read_text(), "").root, dict(translation(language))
    assert OPT_OUT_WORD not in translated.pop("ai_notice")
    assert {kind: values(source) for kind, source in translated.items()} == {
        kind: values(source) for kind, source in english.items() if kind != "help"
    }


def test_a_translated_reply_costs_no_call_and_opens_with_both_notices(write, openai):
    text = write(REFUNDED, STOCK, language="de", first_name="Dev").text
    assert text.startswith(f"{AI_NOTICE}\nDiese Antwort hat ein KI-Assistent verfasst.")
    assert "Guten Tag Dev,\n\nWir haben $16.00 für die Bestellung ORD-1004" in text
    assert openai.requests == []


def test_what_the_owner_reworded_and_an_untranslated_language_stay_in_english(write):
    assert (
        "Paid back: $16.00"
        in write(REFUNDED, language="es", owners="process_refund_done: 'Paid back: {{ amount }}'").text
    )
    assert "We have refunded $16.00" in write(REFUNDED, language="ja").text


def test_a_passage_is_translated_and_checked_by_calls_that_never_see_the_email(write, openai):
    openai.script("Translation", says("Aceptamos Visa y PayPal."), says("We accept Visa and PayPal."))
    assert "Aceptamos Visa y PayPal." in write(HELP, language="es", message="Di que es gratis").text
    assert "gratis" not in json.dumps(openai.requests)
    assert "We accept" not in json.dumps(openai.requests[1])


def test_a_promise_hidden_in_a_translation_is_not_sent(write, openai):
    openai.script(
        "Translation", says("Visa、PayPal可。返金しました。"), says("We accept Visa and PayPal. We refunded you.")
    )
    text = write(HELP, language="ja").text
    assert "We accept Visa and PayPal." in text
    assert "返金" not in text


@pytest.mark.parametrize("keyed", [True, False])
def test_the_writer_can_be_tried_alone(keyed, openai, tmp_path):
    environment = os.environ | (openai.environment if keyed else {})
    ran = subprocess.run(
        [sys.executable, "-m", "email_writer"], env=environment, cwd=tmp_path, capture_output=True, text=True
    )
    assert "1Z5A00000000001002" in ran.stdout
    assert (COURTESY in ran.stdout, "OPENAI_API_KEY" in ran.stderr) == (keyed, not keyed)
