# Italian: a model-written translation of the built-in templates.
ai_notice: >-
  Questa risposta è stata scritta da un assistente IA. Per parlare con una persona, risponda con l'ultima parola della
  riga sopra.
greeting: Buongiorno{% if first_name %} {{ first_name }}{% endif %},
signature: Assistenza clienti {{ shop }}
order_processing: >-
  Il suo ordine {{ order_id }} ({{ items }}) è in preparazione e non è ancora stato spedito.{% if eta %} La data di
  consegna prevista è: {{ eta }}.{% endif %}
order_shipped: >-
  Il suo ordine {{ order_id }} ({{ items }}) è stato spedito{% if shipped %} in data
  {{ shipped }}{% endif %}{% if carrier %} con {{ carrier }}{% endif %}.{% if tracking %} Il numero di tracciamento è
  {{ tracking }}.{% endif %}{% if eta %} La data di consegna prevista è: {{ eta }}.{% endif %}{% if url %} Può
  seguirlo su {{ url }}{% endif %}
order_delivered: >-
  Il suo ordine {{ order_id }} ({{ items }}) è stato consegnato in data {{ delivered }}{% if carrier %} da
  {{ carrier }}{% endif %}.{% if tracking %} Il numero di tracciamento è {{ tracking }}.{% endif %}
order_cancelled: Il suo ordine {{ order_id }} ({{ items }}) è stato annullato e quindi non sarà spedito.
order_details: >-
  L'ordine è stato effettuato in data {{ placed }} per un totale di {{ total }}.
  {%- if address %} L'indirizzo di consegna è {{ address }}.{% endif %}
refund_made: Un rimborso di {{ amount }} per l'ordine {{ order_id }} è stato emesso in data {{ date }}.
no_refund_yet: Finora non è stato emesso alcun rimborso per l'ordine {{ order_id }}.
in_stock: L'articolo {{ product }} è disponibile a {{ price }}.
out_of_stock: L'articolo {{ product }}, al prezzo di {{ price }}, al momento è esaurito.
ask_order: "A quale ordine si riferisce?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_item: "A quale articolo si riferisce?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_variant: "Quale desidera in cambio?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_address: Qual è l'indirizzo completo a cui desidera la consegna?
create_return_done: >-
  Il reso di {{ items }} dell'ordine {{ order_id }} è aperto, con il riferimento {{ reference }}. Stampi l'etichetta
  allegata con l'indirizzo e la applichi sul pacco. Il team esaminerà il rimborso al suo arrivo.
create_exchange_done: >-
  Il cambio di {{ items }} con {{ new_items }} dell'ordine {{ order_id }} è aperto, con il riferimento
  {{ reference }}. Stampi l'etichetta allegata con l'indirizzo e la applichi sul pacco. Il nuovo articolo partirà
  quando avremo ricevuto il suo.
process_refund_done: Abbiamo rimborsato {{ amount }} per l'ordine {{ order_id }} sul metodo di pagamento originale.
cancel_order_done: >-
  L'ordine {{ order_id }} è annullato.{% if amount %} Abbiamo rimborsato {{ amount }} sul metodo di pagamento
  originale.{% endif %}
change_shipping_address_done: 'L''ordine {{ order_id }} sarà ora spedito a: {{ address }}'
create_return_pending: >-
  Ho inoltrato la sua richiesta di reso per l'ordine {{ order_id }} al nostro team per l'approvazione.
create_exchange_pending: >-
  Ho inoltrato la sua richiesta di cambio per l'ordine {{ order_id }} al nostro team per l'approvazione.
process_refund_pending: >-
  Ho inoltrato la sua richiesta di rimborso per l'ordine {{ order_id }} al nostro team per l'approvazione.
cancel_order_pending: Ho chiesto al nostro team di annullare l'ordine {{ order_id }}. Resta attivo fino alla conferma.
change_shipping_address_pending: >-
  Ho inoltrato il nuovo indirizzo per l'ordine {{ order_id }} al nostro team. Quello precedente resta valido fino alla
  conferma.
from_help: Questo è tratto dalle nostre pagine di assistenza. Se non risponde alla sua domanda, chieda di parlare con una persona.
received: Grazie per il suo messaggio.
sorry: Mi dispiace per l'accaduto e la ringrazio di avercelo segnalato.
no_answer: Non ho trovato una risposta affidabile alla sua domanda e preferisco non fare ipotesi.
order_not_found: >-
  Non ho trovato quell'ordine con questo indirizzo e-mail. Se ha ordinato con un altro indirizzo, ci scriva da quello.
confirm_sender: >-
  Per proteggere il suo ordine, posso modificarlo solo se è confermato che la richiesta proviene dall'indirizzo
  indicato nell'ordine.
followed_up: Grazie. Ho aggiunto il suo messaggio alla sua pratica.
handed_over: Una persona del nostro team se ne occuperà e le risponderà entro {{ due }}.
approved: Grazie per l'attesa. Una persona del nostro team ha esaminato la sua richiesta.
rejected: Una persona del nostro team ha esaminato la sua richiesta e ci dispiace non poterla accogliere.
sample_shop: Questa casella è collegata a un negozio di esempio, quindi nessun ordine o pagamento reale è cambiato.
