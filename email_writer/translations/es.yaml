# Spanish: a model-written translation of the built-in templates.
ai_notice: >-
  Esta respuesta la ha escrito un asistente de IA. Para hablar con una persona, responda con la última palabra de la
  línea anterior.
greeting: 'Hola{% if first_name %}, {{ first_name }}{% endif %}:'
signature: Atención al cliente de {{ shop }}
order_processing: >-
  Su pedido {{ order_id }} ({{ items }}) se está preparando y aún no se ha enviado.{% if eta %} La entrega está
  prevista para el {{ eta }}.{% endif %}
order_shipped: >-
  Su pedido {{ order_id }} ({{ items }}) se envió{% if shipped %} el {{ shipped }}{% endif %}{% if carrier %} con
  {{ carrier }}{% endif %}.{% if tracking %} El número de seguimiento es {{ tracking }}.{% endif %}{% if eta %} La
  entrega está prevista para el {{ eta }}.{% endif %}{% if url %} Puede seguirlo en {{ url }}{% endif %}
order_delivered: >-
  Su pedido {{ order_id }} ({{ items }}) fue entregado el {{ delivered }}{% if carrier %} por
  {{ carrier }}{% endif %}.{% if tracking %} El número de seguimiento es {{ tracking }}.{% endif %}
order_cancelled: Su pedido {{ order_id }} ({{ items }}) se canceló, por lo que no se enviará.
order_details: >-
  El pedido se realizó el {{ placed }} por un total de {{ total }}.
  {%- if address %} La dirección de entrega es {{ address }}.{% endif %}
refund_made: El {{ date }} se emitió un reembolso de {{ amount }} por el pedido {{ order_id }}.
no_refund_yet: Por ahora no se ha emitido ningún reembolso por el pedido {{ order_id }}.
in_stock: El artículo {{ product }} está disponible por {{ price }}.
out_of_stock: El artículo {{ product }}, de {{ price }}, está agotado en este momento.
ask_order: "¿A qué pedido se refiere?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_item: "¿A qué artículo se refiere?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_variant: "¿Cuál desea en su lugar?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_address: ¿Cuál es la dirección completa a la que desea que lo enviemos?
create_return_done: >-
  Hemos abierto la devolución de {{ items }} del pedido {{ order_id }}, con la referencia {{ reference }}. Imprima la
  etiqueta de dirección adjunta y péguela en el paquete. El equipo revisará su reembolso cuando llegue.
create_exchange_done: >-
  Hemos abierto el cambio de {{ items }} por {{ new_items }} del pedido {{ order_id }}, con la referencia
  {{ reference }}. Imprima la etiqueta de dirección adjunta y péguela en el paquete. El artículo nuevo se enviará
  cuando recibamos el suyo.
process_refund_done: Hemos reembolsado {{ amount }} del pedido {{ order_id }} en su método de pago original.
cancel_order_done: >-
  El pedido {{ order_id }} está cancelado.{% if amount %} Hemos reembolsado {{ amount }} en su método de pago
  original.{% endif %}
change_shipping_address_done: 'El pedido {{ order_id }} se enviará ahora a: {{ address }}'
create_return_pending: >-
  He pasado su solicitud de devolución del pedido {{ order_id }} a nuestro equipo para su aprobación.
create_exchange_pending: >-
  He pasado su solicitud de cambio del pedido {{ order_id }} a nuestro equipo para su aprobación.
process_refund_pending: >-
  He pasado su solicitud de reembolso del pedido {{ order_id }} a nuestro equipo para su aprobación.
cancel_order_pending: >-
  He pedido a nuestro equipo que cancele el pedido {{ order_id }}. Sigue activo hasta que lo confirmen.
change_shipping_address_pending: >-
  He pasado la nueva dirección del pedido {{ order_id }} a nuestro equipo. La anterior se mantiene hasta que lo
  confirmen.
from_help: Esto procede de nuestras páginas de ayuda. Si no responde a su pregunta, pida hablar con una persona.
received: Gracias por su mensaje.
sorry: Lamento lo ocurrido y le agradezco que nos lo haya comunicado.
no_answer: No he encontrado una respuesta fiable a su pregunta y prefiero no hacer suposiciones.
order_not_found: No he encontrado ese pedido con esta dirección de correo. Si compró con otra, escríbanos desde ella.
confirm_sender: >-
  Para proteger su pedido, solo puedo modificarlo si se confirma que la solicitud procede de la dirección que figura
  en él.
followed_up: Gracias. He añadido su mensaje a su caso.
handed_over: Una persona de nuestro equipo lo revisará y le responderá a más tardar el {{ due }}.
approved: Gracias por esperar. Una persona de nuestro equipo ha revisado su solicitud.
rejected: Una persona de nuestro equipo ha revisado su solicitud y lamentamos no poder atenderla.
sample_shop: Este buzón está conectado a una tienda de ejemplo, así que no ha cambiado ningún pedido ni pago real.
