# Dutch: a model-written translation of the built-in templates.
ai_notice: >-
  Dit antwoord is geschreven door een AI-assistent. Wilt u een medewerker spreken, antwoord dan met het laatste woord
  van de regel hierboven.
greeting: Hallo{% if first_name %} {{ first_name }}{% endif %},
signature: Klantenservice {{ shop }}
order_processing: >-
  Uw bestelling {{ order_id }} ({{ items }}) wordt klaargemaakt en is nog niet verzonden.{% if eta %} De verwachte
  bezorgdatum is {{ eta }}.{% endif %}
order_shipped: >-
  Uw bestelling {{ order_id }} ({{ items }}) is{% if shipped %} op {{ shipped }}{% endif %}{% if carrier %} met
  {{ carrier }}{% endif %} verzonden.{% if tracking %} Het trackingnummer is {{ tracking }}.{% endif %}{% if eta %} De
  verwachte bezorgdatum is {{ eta }}.{% endif %}{% if url %} U kunt de zending volgen via {{ url }}{% endif %}
order_delivered: >-
  Uw bestelling {{ order_id }} ({{ items }}) is op {{ delivered }}{% if carrier %} door {{ carrier }}{% endif %}
  bezorgd.{% if tracking %} Het trackingnummer is {{ tracking }}.{% endif %}
order_cancelled: Uw bestelling {{ order_id }} ({{ items }}) is geannuleerd en wordt dus niet verzonden.
order_details: >-
  De bestelling is geplaatst op {{ placed }} en bedroeg {{ total }}.
  {%- if address %} Het bezorgadres is {{ address }}.{% endif %}
refund_made: Voor bestelling {{ order_id }} is op {{ date }} {{ amount }} terugbetaald.
no_refund_yet: Voor bestelling {{ order_id }} is tot nu toe niets terugbetaald.
in_stock: '{{ product }} is op voorraad voor {{ price }}.'
out_of_stock: '{{ product }}, met een prijs van {{ price }}, is momenteel niet op voorraad.'
ask_order: "Welke bestelling bedoelt u?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_item: "Welk artikel bedoelt u?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_variant: "Welke wilt u in plaats daarvan?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_address: Wat is het volledige adres waar het naartoe moet?
create_return_done: >-
  Uw retour van {{ items }} uit bestelling {{ order_id }} is aangemeld, met referentie {{ reference }}. Print het
  bijgevoegde adreslabel en plak het op het pakket. Het team beoordeelt uw terugbetaling zodra het binnen is.
create_exchange_done: >-
  Uw ruil van {{ items }} voor {{ new_items }} uit bestelling {{ order_id }} is aangemeld, met referentie
  {{ reference }}. Print het bijgevoegde adreslabel en plak het op het pakket. Het nieuwe artikel wordt verzonden
  zodra het uwe binnen is.
process_refund_done: >-
  We hebben {{ amount }} voor bestelling {{ order_id }} terugbetaald via uw oorspronkelijke betaalmethode.
cancel_order_done: >-
  Bestelling {{ order_id }} is geannuleerd.{% if amount %} We hebben {{ amount }} terugbetaald via uw oorspronkelijke
  betaalmethode.{% endif %}
change_shipping_address_done: 'Bestelling {{ order_id }} wordt nu verzonden naar: {{ address }}'
create_return_pending: >-
  Ik heb uw retourverzoek voor bestelling {{ order_id }} ter goedkeuring aan ons team doorgegeven.
create_exchange_pending: >-
  Ik heb uw ruilverzoek voor bestelling {{ order_id }} ter goedkeuring aan ons team doorgegeven.
process_refund_pending: >-
  Ik heb uw verzoek om terugbetaling voor bestelling {{ order_id }} ter goedkeuring aan ons team doorgegeven.
cancel_order_pending: >-
  Ik heb ons team gevraagd bestelling {{ order_id }} te annuleren. Tot de bevestiging blijft die staan.
change_shipping_address_pending: >-
  Ik heb het nieuwe adres voor bestelling {{ order_id }} aan ons team doorgegeven. Tot de bevestiging geldt het oude.
from_help: Dit komt van onze hulppagina's. Als het uw vraag niet beantwoordt, vraag dan naar een medewerker.
received: Bedankt voor uw bericht.
sorry: Het spijt me dit te horen. Bedankt dat u het ons laat weten.
no_answer: Ik heb geen betrouwbaar antwoord op uw vraag gevonden en wil liever niet gokken.
order_not_found: >-
  Ik kon die bestelling niet vinden bij dit e-mailadres. Hebt u met een ander adres besteld, mail ons dan vanaf dat
  adres.
confirm_sender: >-
  Om uw bestelling te beschermen kan ik die alleen wijzigen als vaststaat dat het verzoek van het adres op de
  bestelling komt.
followed_up: Bedankt. Ik heb uw bericht aan uw dossier toegevoegd.
handed_over: Een medewerker bekijkt dit en antwoordt uiterlijk {{ due }}.
approved: Bedankt voor het wachten. Een medewerker heeft uw verzoek bekeken.
rejected: Een medewerker heeft uw verzoek bekeken. Helaas kunnen we er niet aan voldoen.
sample_shop: >-
  Deze inbox is gekoppeld aan een voorbeeldwinkel, dus er is niets veranderd aan echte bestellingen of betalingen.
