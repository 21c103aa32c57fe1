# German: a model-written translation of the built-in templates.
ai_notice: >-
  Diese Antwort hat ein KI-Assistent verfasst. Um einen Menschen zu erreichen, antworten Sie mit dem letzten Wort der
  Zeile darüber.
greeting: Guten Tag{% if first_name %} {{ first_name }}{% endif %},
signature: Ihr Kundenservice von {{ shop }}
order_processing: >-
  Ihre Bestellung {{ order_id }} ({{ items }}) wird vorbereitet und wurde noch nicht versandt.{% if eta %} Die
  Zustellung ist für den {{ eta }} vorgesehen.{% endif %}
order_shipped: >-
  Ihre Bestellung {{ order_id }} ({{ items }}) wurde{% if shipped %} am {{ shipped }}{% endif %}{% if carrier %} mit
  {{ carrier }}{% endif %} versandt.{% if tracking %} Die Sendungsnummer lautet {{ tracking }}.{% endif %}{% if eta %}
  Die Zustellung ist für den {{ eta }} vorgesehen.{% endif %}{% if url %} Sie können die Sendung hier verfolgen:
  {{ url }}{% endif %}
order_delivered: >-
  Ihre Bestellung {{ order_id }} ({{ items }}) wurde am {{ delivered }}{% if carrier %} von {{ carrier }}{% endif %}
  zugestellt.{% if tracking %} Die Sendungsnummer lautet {{ tracking }}.{% endif %}
order_cancelled: Ihre Bestellung {{ order_id }} ({{ items }}) wurde storniert und wird daher nicht versandt.
order_details: >-
  Die Bestellung wurde am {{ placed }} aufgegeben, der Gesamtbetrag war {{ total }}.
  {%- if address %} Die Lieferadresse lautet {{ address }}.{% endif %}
refund_made: Für die Bestellung {{ order_id }} wurden am {{ date }} {{ amount }} erstattet.
no_refund_yet: Für die Bestellung {{ order_id }} wurde bisher nichts erstattet.
in_stock: '{{ product }} ist für {{ price }} auf Lager.'
out_of_stock: '{{ product }} zum Preis von {{ price }} ist zurzeit nicht auf Lager.'
ask_order: "Welche Bestellung meinen Sie?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_item: "Welchen Artikel meinen Sie?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_variant: "Welchen Artikel möchten Sie stattdessen?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_address: Wie lautet die vollständige Adresse, an die geliefert werden soll?
create_return_done: >-
  Ihre Rücksendung von {{ items }} aus der Bestellung {{ order_id }} ist unter der Referenz {{ reference }} angelegt.
  Bitte drucken Sie das beigefügte Adressetikett aus und kleben Sie es auf das Paket. Das Team prüft Ihre Erstattung,
  sobald es eintrifft.
create_exchange_done: >-
  Ihr Umtausch von {{ items }} gegen {{ new_items }} aus der Bestellung {{ order_id }} ist unter der Referenz
  {{ reference }} angelegt. Bitte drucken Sie das beigefügte Adressetikett aus und kleben Sie es auf das Paket. Der
  Ersatz wird versandt, sobald Ihr Paket eintrifft.
process_refund_done: >-
  Wir haben {{ amount }} für die Bestellung {{ order_id }} auf Ihr ursprüngliches Zahlungsmittel erstattet.
cancel_order_done: >-
  Die Bestellung {{ order_id }} ist storniert.{% if amount %} Wir haben {{ amount }} auf Ihr ursprüngliches
  Zahlungsmittel erstattet.{% endif %}
change_shipping_address_done: 'Die Bestellung {{ order_id }} geht nun an: {{ address }}'
create_return_pending: >-
  Ich habe Ihren Rücksendewunsch zur Bestellung {{ order_id }} zur Freigabe an unser Team weitergeleitet.
create_exchange_pending: >-
  Ich habe Ihren Umtauschwunsch zur Bestellung {{ order_id }} zur Freigabe an unser Team weitergeleitet.
process_refund_pending: >-
  Ich habe Ihren Erstattungswunsch zur Bestellung {{ order_id }} zur Freigabe an unser Team weitergeleitet.
cancel_order_pending: >-
  Ich habe unser Team gebeten, die Bestellung {{ order_id }} zu stornieren. Bis zur Bestätigung bleibt sie bestehen.
change_shipping_address_pending: >-
  Ich habe die neue Adresse zur Bestellung {{ order_id }} an unser Team weitergeleitet. Bis zur Bestätigung gilt die
  bisherige.
from_help: Das steht auf unseren Hilfeseiten. Wenn es Ihre Frage nicht beantwortet, fragen Sie bitte nach einem Menschen.
received: Vielen Dank für Ihre Nachricht.
sorry: Das tut mir leid. Danke, dass Sie uns Bescheid geben.
no_answer: Ich habe keine verlässliche Antwort auf Ihre Frage gefunden und möchte nicht raten.
order_not_found: >-
  Unter dieser E-Mail-Adresse habe ich die Bestellung nicht gefunden. Falls Sie mit einer anderen bestellt haben,
  schreiben Sie uns bitte von dort.
confirm_sender: >-
  Zu Ihrem Schutz kann ich die Bestellung nur ändern, wenn die Anfrage nachweislich von der dort hinterlegten Adresse
  kommt.
followed_up: Danke. Ich habe Ihre Nachricht Ihrem Vorgang hinzugefügt.
handed_over: Jemand aus unserem Team sieht sich das an und antwortet Ihnen bis {{ due }}.
approved: Danke für Ihre Geduld. Jemand aus unserem Team hat Ihre Anfrage geprüft.
rejected: Jemand aus unserem Team hat Ihre Anfrage geprüft. Leider können wir ihr nicht entsprechen.
sample_shop: >-
  Dieses Postfach ist mit einem Beispielshop verbunden. An echten Bestellungen oder Zahlungen hat sich nichts
  geändert.
