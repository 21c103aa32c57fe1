import pytest

from csr_agent.reading.requests import Gap
from csr_agent.reading.variants import values_in
from tests.reading.bench import order, read

MUG, WHITE_MUG, TORCH, SKILLET = "Camp Mug/red", "Camp Mug/white", "Head Torch", "Cast Iron Skillet"
ANORAK, TROUSERS = "Storm Anorak/L/red", "Ridge Trousers/32/dark green"
BOX = order("#1", MUG, MUG, MUG, TORCH, SKILLET)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Return the [back|torch]", {TORCH: 1}),
        ("Return the skilet", {SKILLET: 1}),
        ("Return the [back|frying pan]", {SKILLET: 1}),
        ("Return the [back|mugs]", {MUG: 3}),
        ("Return the [back|mug]", {MUG: 1}),
        ("Return two of the [back|mugs]", {MUG: 2}),
        ("Return the [back|torch and the skillet]", {TORCH: 1, SKILLET: 1}),
        ("Return the [back|torch]. The [keep|mugs] are good", {TORCH: 1}),
        ("Return the [back|torch]. Not the [back|mugs], they stay", {TORCH: 1}),
        ("Return everything except the [back|torch]", {MUG: 3, SKILLET: 1}),
        ("I like the [keep|torch], return the rest", {MUG: 3, SKILLET: 1}),
        ("Return the whole order", {MUG: 3, TORCH: 1, SKILLET: 1}),
        ("Return [back|everything] but the [keep|mugs]", {TORCH: 1, SKILLET: 1}),
    ],
)
def test_items_and_quantities_come_from_the_customers_words(text, items):
    [request] = read("return", text, BOX)
    assert (request.items, request.gap, request.tentative) == (items, None, False)


@pytest.mark.parametrize(
    "text",
    [
        "The [back 0.6|mugs] are good, the [back|torch] is not",
        "Please don't process the return of the [back|torch]",
        "I might send the [back|torch] back",
        "Return the [back|torch]. Oh, the skillet as well",
        "Return everything except the [keep|flashlight]",
        "Return everything except the flashlight",
        "The [back 0.85|mugs] are good. The [back|torch] is going back",
        "If I tired of the [back|torch], would it be too late to return it?",
        "I like the [back|torch], return the rest",
        "Return the [back|torch] and the [back|doodah]",
    ],
)
def test_a_doubtful_choice_of_items_is_never_acted_on_alone(text):
    [request] = read("return", text, BOX)
    assert request.tentative or request.gap


def test_a_product_that_was_not_bought_is_not_taken_for_the_only_one_that_was():
    assert read("return", "Return the [back|storm anorak]", order("#1", TORCH))[0].tentative


def test_a_shared_colour_does_not_outweigh_what_the_product_is():
    assert read("return", "Return the [back|red frying pan]", BOX)[0].tentative


def test_one_variant_wanted_serves_a_list_of_items():
    [request] = read(
        "exchange", "The [back|mug] and [back|anorak] in [want|red]", order("#1", WHITE_MUG, "Storm Anorak/L/navy")
    )
    assert request.replacements == {WHITE_MUG: MUG, "Storm Anorak/L/navy": ANORAK}


def test_a_faint_topic_is_tentative():
    assert read("return", "The [back|torch]...", BOX, scores={"return": 0.5})[0].tentative


def test_an_unspecific_return_means_the_order_still_inside_the_window():
    [request] = read("return", "A label please", order("#2", TORCH), order("#1", MUG, days_ago=80))
    assert (request.order_id, request.items) == ("#2", {TORCH: 1})


def test_an_unclear_item_is_asked_about_and_the_answer_completes_the_request():
    mugs = order("#1", MUG, WHITE_MUG, TORCH)
    asked = read("return", "Return the [back|torch] and one of the [back|mugs]", mugs)
    assert (asked[0].gap, asked[0].choices) == (Gap.ITEM, ["Camp Mug (red)", "Camp Mug (white)"])
    [request] = read("", "white please", mugs, asked=asked)
    assert (request.items, request.gap, request.tentative) == ({WHITE_MUG: 1, TORCH: 1}, None, False)


def test_a_word_in_two_products_names_is_asked_about_and_not_weighed():
    fans = order("#1", TORCH)
    fans.lines = [fans.lines[0].model_copy(update={"sku": name, "name": name}) for name in ("Desk Fan", "Tower Fan")]
    [request] = read("return", "Please take back [back|one of the fans]", fans)
    assert (request.gap, request.choices) == (Gap.ITEM, ["Desk Fan", "Tower Fan"])


@pytest.mark.parametrize(
    "marked",
    ["[back|one of the mugs]", "one [back|of the mugs]", "one of [back|the mugs]", "[back|one of the flashlights]"],
)
def test_one_of_several_is_asked_about_even_if_only_one_has_the_word_in_its_name(marked):
    [request] = read("return", f"Please take back {marked}", order("#1", MUG, TORCH))
    assert request.gap is Gap.ITEM


def test_an_answer_that_settles_nothing_leaves_the_gap():
    assert read("", "Never mind", BOX, asked=read("return", "A label please", BOX))[0].gap is Gap.ITEM


@pytest.mark.parametrize(
    ("owned", "text", "wanted"),
    [
        (TROUSERS, "Swap for [want|34s]", "Ridge Trousers/34/dark green"),
        (TROUSERS, "Swap for [want|the gray]", "Ridge Trousers/32/stone grey"),
        (TROUSERS, "Swap for [want|a size down]", "Ridge Trousers/30/dark green"),
        (ANORAK, "Swap for [want|the next size up]", "Storm Anorak/XL/red"),
        (ANORAK, "Swap for [want|the biggest you make]", "Storm Anorak/2XL/red"),
        (ANORAK, "Swap for [want|the smallest], in [want|navy]", "Storm Anorak/S/navy"),
        (ANORAK, "Swap for [want|XXL]", "Storm Anorak/2XL/red"),
        (ANORAK, "Too small, I'd like [want|an extra large]", "Storm Anorak/XL/red"),
        (ANORAK, "Swap for navy in [want|medium]", "Storm Anorak/M/navy"),
        (ANORAK, "It's too small. Can I have a bigger one?", "Storm Anorak/XL/red"),
        ("Trail Mix/500g", "Swap for [want|the kilo bag]", "Trail Mix/1kg"),
    ],
)
def test_an_exchange_changes_only_the_options_asked_for(owned, text, wanted):
    [request] = read("exchange", text, order("#1", owned))
    assert (request.replacements, request.tentative) == ({owned: wanted}, False)


@pytest.mark.parametrize(
    "text", ["It's too small", "It is bigger than I thought", "Swap for [want|purple]", "Anything, but not navy"]
)
def test_no_variant_is_guessed(text):
    assert read("exchange", text, order("#1", ANORAK))[0].replacements == {}


@pytest.mark.parametrize(
    "text", ["Swap for [want|purple] in [want|a 34]", "Swap for [want|grey in 40]", "[want|A 34] in another colour"]
)
def test_half_of_a_wish_is_never_met_alone(text):
    [request] = read("exchange", text, order("#1", TROUSERS))
    assert request.tentative or request.gap


def test_the_variant_wanted_is_remembered_while_we_ask_which_item():
    orders = order("#2", ANORAK), order("#1", "Storm Anorak/L/navy")
    asked = read("exchange", "Swap an [back|anorak] for [want|a small]", *orders)
    [request] = read("", "The [back|navy one]", *orders, asked=asked)
    assert (request.order_id, request.replacements) == ("#1", {"Storm Anorak/L/navy": "Storm Anorak/S/navy"})


def test_a_bare_option_answers_which_variant():
    bought = order("#1", ANORAK, TORCH)
    asked = read("exchange", "The [back|anorak] doesn't fit", bought)
    assert asked[0].gap is Gap.VARIANT
    assert read("", "medium thanks", bought, asked=asked)[0].replacements == {ANORAK: "Storm Anorak/M/red"}


def test_an_answer_adds_to_the_options_already_given():
    bought = order("#1", TROUSERS)
    asked = read("exchange", "[want|A 34] in another colour", bought)
    assert read("", "grey", bought, asked=asked)[0].replacements == {TROUSERS: "Ridge Trousers/34/stone grey"}


def test_a_return_and_an_exchange_each_get_their_own_item():
    text = "Return the [back|torch] and swap the [back|anorak] for [want|navy]"
    requests = read("return exchange", text, order("#1", ANORAK, TORCH))
    assert [(request.topic, request.items) for request in requests] == [
        ("return", {TORCH: 1}),
        ("exchange", {ANORAK: 1}),
    ]


def test_a_variant_named_inside_a_question_on_our_terms_is_not_ordered():
    assert read("exchange", "Would [want|a small] [ask|cost extra]?", order("#1", ANORAK))[0].tentative


def test_a_shade_is_named_without_its_number_but_a_measure_not_by_its_unit():
    assert values_in("the walnut one", ["210N Sand", "340W Walnut"]) == ["340W Walnut"]
    assert values_in("some months ago", ["6 months", "2T"]) == []


@pytest.mark.parametrize(("confidence", "tentative"), [(0.9, False), (0.4, True)])
def test_both_is_acted_on_only_when_it_surely_goes_back(confidence, tentative):
    [request] = read("return", f"Return [back {confidence}|both]", order("#1", TORCH, SKILLET))
    assert (request.items, request.tentative) == ({TORCH: 1, SKILLET: 1}, tentative)


def test_a_doubtful_keep_yields_when_everything_else_is_surely_kept():
    text = "Return the [back|torch]. I never used the [keep 0.6|torch]. The [keep|skillet] stays"
    [request] = read("return", text, order("#1", TORCH, SKILLET))
    assert (request.items, request.tentative) == ({TORCH: 1}, False)


def test_a_word_that_only_describes_an_item_does_not_settle_that_it_stays():
    text = "Take back the [keep 0.5|mug] and the [back|torch], since our [keep|camp] is off"
    [request] = read("return", text, order("#1", MUG, TORCH))
    assert request.tentative


@pytest.mark.parametrize(("confidence", "tentative"), [(0.99, False), (0.9, True)])
def test_two_variants_of_one_product_go_back_together_only_when_that_is_very_sure(confidence, tentative):
    [request] = read("return", f"About [back {confidence}|both mugs]: a label please", order("#1", MUG, WHITE_MUG))
    assert (request.items, request.tentative) == ({MUG: 1, WHITE_MUG: 1}, tentative)


@pytest.mark.parametrize(("confidence", "tentative"), [(0.99, False), (0.85, True)])
def test_two_variants_named_one_by_one_need_as_much_confidence(confidence, tentative):
    text = f"I got the [back {confidence}|red mug] and the [back {confidence}|white mug]. A label please"
    [request] = read("return", text, order("#1", MUG, WHITE_MUG))
    assert (request.items, request.tentative) == ({MUG: 1, WHITE_MUG: 1}, tentative)


def test_two_sure_variants_do_not_settle_an_item_that_is_only_doubtfully_kept():
    text = "A label for the [back 0.99|red mug] and the [back 0.99|white mug]. As for the [keep 0.4|torch], well"
    [request] = read("return", text, order("#1", MUG, WHITE_MUG, TORCH))
    assert request.tentative


@pytest.mark.parametrize("aside", ["we are heading off", "the camping is off", "I am a torchbearer"])
def test_part_of_an_unmarked_word_does_not_settle_which_item_goes_back(aside):
    [request] = read("return", f"Take one back, as {aside}", order("#1", MUG, TORCH))
    assert request.tentative


def test_stock_asked_beside_an_exchange_is_of_the_product_to_exchange():
    stock, _ = read("stock exchange", "Swap my [back|anorak] for [want|XL], if you have one", order("#1", ANORAK))
    assert {product.title for product in stock.products} == {"Storm Anorak (XL, red)", "Storm Anorak (XL, navy)"}


def test_a_kept_product_does_not_include_the_variant_that_goes_back():
    text = "I got the little and the [keep|big trail mix]. I keep the [keep|1kg]. A label for the [back|500g] please"
    [request] = read("return", text, order("#1", "Trail Mix/500g", "Trail Mix/1kg"))
    assert (request.items, request.tentative) == ({"Trail Mix/500g": 1}, False)


@pytest.mark.parametrize("words", ["thingy", "waterproof"])
def test_the_variant_wanted_shows_which_purchase_is_to_be_exchanged(words):
    [request] = read("exchange", f"Swap the [back|{words}] for [want|navy]", order("#1", ANORAK, SKILLET))
    assert (request.replacements, request.tentative) == ({ANORAK: "Storm Anorak/L/navy"}, False)


@pytest.mark.parametrize(("words", "other"), [("thingy", MUG), ("skillet", SKILLET), ("frying pan", SKILLET)])
def test_the_variant_wanted_does_not_outweigh_words_that_may_mean_another_purchase(words, other):
    [request] = read("exchange", f"Swap the [back|{words}] for [want|navy]", order("#1", ANORAK, other))
    assert request.tentative or request.gap
