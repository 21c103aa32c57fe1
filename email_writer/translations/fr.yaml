# French: a model-written translation of the built-in templates.
ai_notice: >-
  Cette réponse a été rédigée par un assistant IA. Pour joindre une personne, répondez avec le dernier mot de la ligne
  ci-dessus.
greeting: Bonjour{% if first_name %} {{ first_name }}{% endif %},
signature: Le service client {{ shop }}
order_processing: >-
  Votre commande {{ order_id }} ({{ items }}) est en préparation et n'a pas encore été expédiée.{% if eta %} La
  livraison est prévue le {{ eta }}.{% endif %}
order_shipped: >-
  Votre commande {{ order_id }} ({{ items }}) a été expédiée{% if shipped %} le
  {{ shipped }}{% endif %}{% if carrier %} par {{ carrier }}{% endif %}.{% if tracking %} Le numéro de suivi est
  {{ tracking }}.{% endif %}{% if eta %} La livraison est prévue le {{ eta }}.{% endif %}{% if url %} Vous pouvez la
  suivre sur {{ url }}{% endif %}
order_delivered: >-
  Votre commande {{ order_id }} ({{ items }}) a été livrée le {{ delivered }}{% if carrier %} par
  {{ carrier }}{% endif %}.{% if tracking %} Le numéro de suivi est {{ tracking }}.{% endif %}
order_cancelled: Votre commande {{ order_id }} ({{ items }}) a été annulée et ne sera donc pas expédiée.
order_details: >-
  La commande a été passée le {{ placed }} pour un total de {{ total }}.
  {%- if address %} Son adresse de livraison est {{ address }}.{% endif %}
refund_made: Un remboursement de {{ amount }} pour la commande {{ order_id }} a été émis le {{ date }}.
no_refund_yet: Aucun remboursement n'a encore été émis pour la commande {{ order_id }}.
in_stock: L'article {{ product }} est en stock au prix de {{ price }}.
out_of_stock: L'article {{ product }}, au prix de {{ price }}, est actuellement en rupture de stock.
ask_order: "De quelle commande s'agit-il ?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_item: "De quel article s'agit-il ?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_variant: "Lequel souhaitez-vous à la place ?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_address: À quelle adresse complète souhaitez-vous être livré ?
create_return_done: >-
  Votre retour de {{ items }} (commande {{ order_id }}) est ouvert, sous la référence {{ reference }}. Merci
  d'imprimer l'étiquette d'adresse jointe et de la coller sur le colis. L'équipe examinera votre remboursement à sa
  réception.
create_exchange_done: >-
  Votre échange de {{ items }} contre {{ new_items }} (commande {{ order_id }}) est ouvert, sous la référence
  {{ reference }}. Merci d'imprimer l'étiquette d'adresse jointe et de la coller sur le colis. Le nouvel article
  partira dès réception du vôtre.
process_refund_done: >-
  Nous avons remboursé {{ amount }} pour la commande {{ order_id }} sur votre moyen de paiement d'origine.
cancel_order_done: >-
  La commande {{ order_id }} est annulée.{% if amount %} Nous avons remboursé {{ amount }} sur votre moyen de paiement
  d'origine.{% endif %}
change_shipping_address_done: 'La commande {{ order_id }} sera désormais envoyée à : {{ address }}'
create_return_pending: >-
  J'ai transmis votre demande de retour pour la commande {{ order_id }} à notre équipe pour validation.
create_exchange_pending: >-
  J'ai transmis votre demande d'échange pour la commande {{ order_id }} à notre équipe pour validation.
process_refund_pending: >-
  J'ai transmis votre demande de remboursement pour la commande {{ order_id }} à notre équipe pour validation.
cancel_order_pending: >-
  J'ai demandé à notre équipe d'annuler la commande {{ order_id }}. Elle reste active jusqu'à confirmation.
change_shipping_address_pending: >-
  J'ai transmis la nouvelle adresse de la commande {{ order_id }} à notre équipe. L'ancienne reste valable jusqu'à
  confirmation.
from_help: Ceci provient de nos pages d'aide. Si cela ne répond pas à votre question, demandez à parler à une personne.
received: Merci pour votre message.
sorry: Nous en sommes désolés et vous remercions de nous l'avoir signalé.
no_answer: Je n'ai pas trouvé de réponse fiable à votre question et je préfère ne pas deviner.
order_not_found: >-
  Je n'ai pas trouvé cette commande sous cette adresse e-mail. Si vous avez commandé avec une autre adresse, merci de
  nous écrire depuis celle-ci.
confirm_sender: >-
  Pour protéger votre commande, je ne peux la modifier que s'il est confirmé que la demande vient de l'adresse qui y
  figure.
followed_up: Merci. J'ai ajouté votre message à votre dossier.
handed_over: Un membre de notre équipe va s'en occuper et vous répondra au plus tard le {{ due }}.
approved: Merci de votre patience. Un membre de notre équipe a examiné votre demande.
rejected: Un membre de notre équipe a examiné votre demande et nous regrettons de ne pas pouvoir y donner suite.
sample_shop: >-
  Cette boîte est reliée à une boutique d'exemple : aucune commande ni aucun paiement réel n'a été modifié.
