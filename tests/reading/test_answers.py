from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csr_agent.reading.passages import MAX_WORDS, facts_in
from csr_agent.reading.reader import Reader
from csr_agent.reading.requests import Gap
from csr_agent.shop.model import Refund
from csr_core.vocabulary import Category, Topic
from email_categorizer.client import Categorizer
from email_categorizer.labels import Role
from email_categorizer.prepare import local_handler
from tests.reading.bench import PAGES, TODAY, Catalogue, categorizer, message, order, read, reader

ANORAK = "Storm Anorak/L/red"


def test_each_question_gets_its_own_passage_and_source():
    first, second = read("policy_question", "[ask|Do you send to Iceland]? [ask|How long do I have to return things]?")
    assert (first.passages[0].source, second.passages[0].source) == ("delivery.md", "returns.md")
    assert "€19" in first.passages[0].text
    assert "45 days" in second.passages[0].text


def test_a_second_question_in_one_sentence_goes_to_a_person_when_nothing_answers_it():
    first, second = read("policy_question", "[ask|Do you send to Iceland], and [ask|are you hiring any apprentices]?")
    assert ("€19" in first.passages[0].text, second.gap) == (True, Gap.NO_MATCH)


def test_a_common_question_is_not_answered_from_pages_that_leave_it_out():
    silent = Reader(Catalogue(), {name: PAGES[name] for name in ("delivery.md", "care.md")}, categorizer())
    for question in ("When will I get my money back?", "How long do I have to return things?"):
        [request] = silent.read(message("policy_question", f"[ask|{question}]"), [], TODAY).requests
        assert request.gap is Gap.NO_MATCH


def test_a_broad_question_gets_the_opening_of_its_page():
    [request] = read("policy_question", "[ask|What is your return policy]?")
    assert "45 days" in request.passages[0].text
    assert read("policy_question", "[ask|What is your privacy policy]?")[0].gap is Gap.NO_MATCH


def test_a_vague_question_beside_a_refund_is_about_the_refund():
    refunded = order("#1", ANORAK, refunds=[Refund(id="R1", amount=20, date=date(2027, 3, 18))])
    *_, asked = read("refund_status policy_question", "Paid yet? [ask|How long does it usually take]?", refunded)
    assert "4 to 6 days" in asked.passages[0].text


def test_a_faint_topic_that_needs_an_order_does_not_hold_up_a_strangers_question():
    scores = {"address_change": 0.6, "policy_question": 0.9}
    [request] = read("address_change policy_question", "[ask|Do you send to Iceland]?", scores=scores)
    assert "€19" in request.passages[0].text


def test_what_may_only_be_a_question_is_tried_on_the_help_pages():
    asked = message("other", "Do you send to Iceland?", scores={"other": 0.5})
    asked.labels = asked.labels.model_copy(update={"category": Category.INFORMATION})
    [request] = reader().read(asked, [], TODAY).requests
    assert "€19" in request.passages[0].text


@pytest.mark.parametrize(("confidence", "opens_a_return"), [(0.55, True), (0.95, False)])
def test_an_unmarked_return_is_dropped_only_from_what_is_plainly_an_enquiry(confidence, opens_a_return):
    scores = {"return": 0.5, "policy_question": 0.95}
    asked = message("return policy_question", "Take it back. [ask|How long does a refund take]?", scores=scores)
    asked.labels = asked.labels.model_copy(update={"category": Category.INFORMATION, "confidence": confidence})
    requests = reader().read(asked, [order("#1", "Head Torch")], TODAY).requests
    assert any(request.topic == "return" and request.tentative for request in requests) == opens_a_return


def test_a_question_cut_in_two_by_the_tagger_is_one_question():
    [request] = read("product_question", "[ask|Can the] [item|trousers] [ask|be washed]?")
    assert [passage.text for passage in request.passages] == ["Care:\n- Ridge Trousers – Washing: Hand wash only"]


def test_the_only_product_bought_is_what_a_question_is_about():
    [request] = read("product_question", "[ask|How do I wash it]?", order("#1", ANORAK))
    assert "30 degrees" in request.passages[0].text


def test_a_page_on_the_same_product_does_not_answer_another_question():
    [request] = read("product_question", "[ask|Can you print a logo on the] [item|Storm Anorak]?")
    assert (request.gap, request.passages) == (Gap.NO_MATCH, [])


def test_one_products_row_never_answers_for_another():
    [request] = read("product_question", "[ask|Can I machine wash the] [item|camp mug]?")
    assert request.gap is Gap.NO_MATCH


def test_a_product_with_a_row_for_each_size_is_answered_with_them_all():
    rows = "| Storm Anorak | S | 310 g |\n| Storm Anorak | XL | 420 g |\n| Ridge Trousers | 32 | 500 g |"
    reader = Reader(Catalogue(), {"w.md": f"# Weights\n\n| Product | Size | Weight |\n|-|-|-|\n{rows}"}, categorizer())
    asked = message("product_question", "[ask|What is the weight of the Storm Anorak]?")
    [passage] = reader.read(asked, [], TODAY).requests[0].passages
    assert [weight in passage.text for weight in ("310", "420", "500")] == [True, True, False]


def test_answers_too_long_for_one_reply_leave_the_last_to_a_person():
    subjects = ["gift wrapping", "student discounts", "express delivery", "price matching"]
    pages = {f"{s}.md": f"# {s}\n\nWe offer {s}. " + "Ask us for it in the shop or online. " * 10 for s in subjects}
    text = " ".join(f"[ask|Do you offer {subject}]?" for subject in subjects)
    requests = Reader(Catalogue(), pages, categorizer()).read(message("policy_question", text), [], TODAY).requests
    assert [request.gap for request in requests] == [None, None, Gap.NO_MATCH, Gap.NO_MATCH]


def test_refund_status_comes_with_the_page_on_timing():
    refunded = order("#1", ANORAK, refunds=[Refund(id="R1", amount=20, date=date(2027, 3, 18))])
    [request] = read("refund_status", "Have you paid me?", order("#2", "Head Torch"), refunded)
    assert request.order_id == "#1"
    assert "4 to 6 days" in request.passages[0].text


def test_stock_is_narrowed_to_the_options_named():
    [request] = read("stock", "Any [item|navy anoraks] in [want|a large]?")
    assert [product.sku for product in request.products] == ["Storm Anorak/L/navy"]
    assert read("stock", "Any [item|violins]?")[0].gap is Gap.NO_MATCH


def test_a_product_is_found_among_thousands():
    large = Reader(Catalogue(f"Model {n} Tent" for n in range(3000)), {}, categorizer())
    [request] = large.read(message("stock", "Got the [item|model 2041 tent]?"), [], TODAY).requests
    assert [product.name for product in request.products] == ["Model 2041 Tent"]


def test_an_email_makes_at_most_one_further_call_and_none_when_its_words_suffice():
    calls, handler = [], local_handler()
    counted = Reader(Catalogue(), PAGES, Categorizer(lambda body: calls.append(body) or handler.answer(body)))
    orders = [order("#1", "Cast Iron Skillet", "Head Torch")]
    counted.read(message("return", "Return the [back|torch]"), orders, TODAY)
    assert calls == []
    text = "Return the [back|frying pan]. Any [item|raincoats]? [ask|What is express]? [ask|Do you ship abroad]?"
    counted.read(message("return stock policy_question", text), orders, TODAY)
    assert len(calls) == 1


def test_what_only_quoted_text_asks_for_is_tentative():
    quoted = "> I would like to return the anorak, please."
    [request] = read("other", "See below", order("#1", ANORAK), quoted=quoted)
    assert (request.topic, request.items, request.tentative) == (Topic.RETURN, {ANORAK: 1}, True)


@pytest.mark.parametrize(
    ("subject", "quoted", "topics"),
    [
        ("Fwd: anorak", "> I would like to return the anorak, please.", [Topic.RETURN]),
        ("WG: anorak", "> I would like to return the anorak, please.", [Topic.RETURN]),
        ("Fwd: anorak", "> Thank you so much, the anorak is perfect!", []),
        ("Re: anorak", "> I would like to return the anorak, please.", []),
    ],
)
def test_polite_words_above_a_forwarded_request_are_not_ignored(subject, quoted, topics):
    polite = message("thanks", "Many thanks", subject=subject, quoted=quoted)
    polite.labels = polite.labels.model_copy(update={"category": Category.SPAM, "ignorable": True})
    reading = reader().read(polite, [order("#1", ANORAK)], TODAY)
    assert [request.topic for request in reading.requests if request.topic is not Topic.THANKS] == topics
    assert reading.labels.ignorable == (not topics)


def test_a_request_put_as_a_question_is_proposed_and_not_left_to_a_help_page():
    scores = {"policy_question": 0.6, "cancellation": 0.3}
    [request] = read("policy_question", "Can you stop it?", order("#1", ANORAK, status="processing"), scores=scores)
    assert (request.topic, request.tentative) == (Topic.CANCELLATION, True)


def test_a_plain_return_is_not_made_an_exchange_by_a_faint_size():
    scores = {"return": 1, "exchange": 0.7}
    [request] = read(
        "return exchange", "Return the [back|anorak], too [want 0.8|big]", order("#1", ANORAK), scores=scores
    )
    assert (request.topic, request.gap) == (Topic.RETURN, None)


def test_tracking_covers_a_product_that_the_tagger_left_unmarked():
    orders = order("#1", ANORAK, status="shipped"), order("#2", "Head Torch", status="processing")
    requests = read("tracking", "The [item|anorak] has left, but what of the torch?", *orders)
    assert [request.order_id for request in requests] == ["#1", "#2"]


def test_another_language_gives_no_requests():
    foreign = message("tracking", "¿Dónde está?")
    foreign.labels = foreign.labels.model_copy(update={"english": False})
    reading = reader().read(foreign, [order("#1", ANORAK)], TODAY)
    assert (reading.language, reading.requests) == (None, [])


def test_markdown_becomes_plain_text_however_the_file_was_saved():
    page = "# Pay\n\nWe **accept**:\n\n- [Visa](https://pay.example)\n- Cash\n\n<!-- draft -->\n"
    facts = list(facts_in("pay.md", page))
    assert {fact.passage for fact in facts} == {"Pay:\nWe accept:\n- Visa (https://pay.example)\n- Cash"}
    assert list(facts_in("pay.md", "\ufeff" + page.replace("\n", "  \r\n"))) == facts


@given(
    st.lists(st.sampled_from(["# A", "- b", "1. c?", "|a|b|\n|-|-|\n||x|", "d. E " * 90, "f " * 200, "g:", "", "> h"]))
)
def test_no_passage_is_too_long_to_quote(lines):
    assert all(0 < len(fact.passage.split()) <= MAX_WORDS for fact in facts_in("page.md", "\n".join(lines)))


WORDS = st.sampled_from(
    ["anorak", "mug", "both", "one of the", "1042", "L", "up", "?", "\n", "½", "²", "9" * 50]
) | st.text(st.characters(exclude_characters="[]|", exclude_categories=["Cs"]), max_size=6)
MARKED = st.builds("[{}|{}]".format, st.sampled_from(Role), WORDS)


@given(st.sets(st.sampled_from(Topic), max_size=3), st.lists(WORDS | MARKED, max_size=8))
def test_any_marks_give_requests_about_the_senders_own_items_only(topics, parts):
    own = order("#1042", ANORAK, "Camp Mug/red", "Camp Mug/red")
    for request in read(" ".join(sorted(topics)), " ".join(parts), own):
        assert request.order_id in (None, own.id)
        assert all(0 < count <= own.line(sku).quantity for sku, count in request.items.items())
        if request.topic is Topic.EXCHANGE and not request.gap:
            assert request.replacements.keys() == request.items.keys()


def test_a_follow_up_question_is_read_with_the_message_before_it():
    history = ["Customer: Do you ship to Iceland?", "Shop: Yes."]
    question = "[ask|And what will it set me back]?"
    assert read("policy_question", question)[0].gap is Gap.NO_MATCH
    assert "€19" in read("policy_question", question, history=history)[0].passages[0].text
    assert read("policy_question", "[ask|Are you hiring any apprentices]?", history=history)[0].gap is Gap.NO_MATCH


def test_a_follow_up_question_is_read_with_the_question_before_it():
    _, second = read("policy_question", "[ask|Do you ship to Iceland]? [ask|And what would that set me back]?")
    assert "€19" in second.passages[0].text


@pytest.mark.parametrize(("stock", "topics"), [(0.5, ["tracking", "stock"]), (0.9, ["stock"])])
def test_what_only_faintly_asks_for_stock_also_gets_the_open_orders_status(stock, topics):
    scores, waiting = {"stock": stock, "tracking": 0.3}, order("#1", ANORAK, status="processing")
    requests = read("stock", "Have you got my [item|anorak] yet?", waiting, scores=scores)
    assert [request.topic for request in requests] == topics
