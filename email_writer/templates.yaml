# The wording of replies. Each entry is a Jinja template and may use the values that it uses here.
# Delete an entry to get the built-in wording. The AI notice at the top of a reply cannot be changed.

greeting: "{% if first_name %}Hi {{ first_name }},{% else %}Hello,{% endif %}"
signature: "{{ shop }} support"

# Answers
order_processing: >-
  Your order {{ order_id }} for {{ items }} is being prepared and has not shipped yet.
  {%- if eta %} It is expected to arrive on {{ eta }}.{% endif %}
order_shipped: >-
  Your order {{ order_id }} for {{ items }} shipped{% if shipped %} on {{ shipped }}{% endif %}
  {%- if carrier %} with {{ carrier }}{% endif %}.
  {%- if tracking %} The tracking number is {{ tracking }}.{% endif %}
  {%- if eta %} The estimated delivery date is {{ eta }}.{% endif %}
  {%- if url %} You can follow it at {{ url }}{% endif %}
order_delivered: >-
  Your order {{ order_id }} for {{ items }} was delivered on {{ delivered }}{% if carrier %} by {{ carrier }}{% endif %}.
  {%- if tracking %} The tracking number is {{ tracking }}.{% endif %}
order_cancelled: Your order {{ order_id }} for {{ items }} was cancelled, so it will not ship.
order_details: >-
  The order was placed on {{ placed }} and came to {{ total }}.
  {%- if address %} Its delivery address is {{ address }}.{% endif %}
refund_made: A refund of {{ amount }} for order {{ order_id }} was issued on {{ date }}.
no_refund_yet: No refund has been issued for order {{ order_id }} so far.
in_stock: "{{ product }} is in stock at {{ price }}."
out_of_stock: "{{ product }}, priced at {{ price }}, is out of stock at the moment."
help: "{{ text }}"
from_help: That is from our help pages. If it does not answer your question, please ask for a person.

# Questions
ask_order: "Which order do you mean?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_item: "Which item do you mean?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_variant: "Which one would you like instead?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_address: What is the full address that you would like it sent to?

# What was done
create_return_done: >-
  Your return of {{ items }} from order {{ order_id }} is open, with the reference {{ reference }}.
  Please print the attached address label and fix it to the parcel. The team will review your refund when it arrives.
create_exchange_done: >-
  Your exchange of {{ items }} for {{ new_items }} on order {{ order_id }} is open, with the reference {{ reference }}.
  Please print the attached address label and fix it to the parcel. The replacement ships once yours arrives.
process_refund_done: We have refunded {{ amount }} on order {{ order_id }} to your original payment method.
cancel_order_done: >-
  Order {{ order_id }} is cancelled.{% if amount %} We have refunded {{ amount }} to your original payment method.{% endif %}
change_shipping_address_done: "Order {{ order_id }} will now be sent to: {{ address }}"

# What waits for a person
create_return_pending: I have passed your return request for order {{ order_id }} to our team for approval.
create_exchange_pending: I have passed your exchange request for order {{ order_id }} to our team for approval.
process_refund_pending: I have passed your refund request for order {{ order_id }} to our team for approval.
cancel_order_pending: I have asked our team to cancel order {{ order_id }}. It stays open until they confirm.
change_shipping_address_pending: >-
  I have passed the new address for order {{ order_id }} to our team. The old one stands until they confirm.
received: Thank you for your message.
sorry: I am sorry about this, and thank you for telling us.
no_answer: I could not find a reliable answer to your question, and I would rather not guess.
order_not_found: >-
  I could not find that order under this email address. If you ordered with another address, please write to us from it.
confirm_sender: >-
  To protect your order, I can only change it when the request is confirmed as coming from the address on the order.
followed_up: Thank you. I have added your message to your case.
handed_over: A person on our team will look at this and reply by {{ due }}.

# After a person has decided
approved: Thank you for waiting. A member of our team has reviewed your request.
rejected: A member of our team has reviewed your request, and we are sorry that we cannot go ahead with it.

sample_shop: This inbox is connected to a sample shop, so no real order or money has changed.
