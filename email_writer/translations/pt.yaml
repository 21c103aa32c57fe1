# Portuguese: a model-written translation of the built-in templates.
ai_notice: >-
  Esta resposta foi escrita por um assistente de IA. Para falar com uma pessoa, responda com a última palavra da linha
  acima.
greeting: Olá{% if first_name %} {{ first_name }}{% endif %},
signature: Apoio ao cliente {{ shop }}
order_processing: >-
  O seu pedido {{ order_id }} ({{ items }}) está em preparação e ainda não foi enviado.{% if eta %} A entrega está
  prevista para {{ eta }}.{% endif %}
order_shipped: >-
  O seu pedido {{ order_id }} ({{ items }}) foi enviado{% if shipped %} em {{ shipped }}{% endif %}{% if carrier %}
  por {{ carrier }}{% endif %}.{% if tracking %} O número de rastreio é {{ tracking }}.{% endif %}{% if eta %} A
  entrega está prevista para {{ eta }}.{% endif %}{% if url %} Pode acompanhá-lo em {{ url }}{% endif %}
order_delivered: >-
  O seu pedido {{ order_id }} ({{ items }}) foi entregue em {{ delivered }}{% if carrier %} por
  {{ carrier }}{% endif %}.{% if tracking %} O número de rastreio é {{ tracking }}.{% endif %}
order_cancelled: O seu pedido {{ order_id }} ({{ items }}) foi cancelado e, por isso, não será enviado.
order_details: >-
  O pedido foi feito em {{ placed }}, no total de {{ total }}.
  {%- if address %} O endereço de entrega é {{ address }}.{% endif %}
refund_made: Foi emitido um reembolso de {{ amount }} para o pedido {{ order_id }} em {{ date }}.
no_refund_yet: Até agora não foi emitido nenhum reembolso para o pedido {{ order_id }}.
in_stock: O artigo {{ product }} está disponível por {{ price }}.
out_of_stock: O artigo {{ product }}, de {{ price }}, está esgotado neste momento.
ask_order: "A que pedido se refere?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_item: "A que artigo se refere?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_variant: "Qual prefere em troca?{% for choice in choices %}\n- {{ choice }}{% endfor %}"
ask_address: Qual é o endereço completo para a entrega?
create_return_done: >-
  A devolução de {{ items }} do pedido {{ order_id }} está aberta, com a referência {{ reference }}. Imprima a
  etiqueta de endereço em anexo e cole-a na embalagem. Analisaremos o seu reembolso quando ela chegar.
create_exchange_done: >-
  A troca de {{ items }} por {{ new_items }} do pedido {{ order_id }} está aberta, com a referência {{ reference }}.
  Imprima a etiqueta de endereço em anexo e cole-a na embalagem. O novo artigo será enviado quando recebermos o seu.
process_refund_done: >-
  O valor de {{ amount }} do pedido {{ order_id }} foi reembolsado no seu meio de pagamento original.
cancel_order_done: >-
  O pedido {{ order_id }} está cancelado.{% if amount %} O valor de {{ amount }} foi reembolsado no seu meio de
  pagamento original.{% endif %}
change_shipping_address_done: 'O pedido {{ order_id }} será agora enviado para: {{ address }}'
create_return_pending: >-
  Encaminhei a sua solicitação de devolução do pedido {{ order_id }} aos nossos colegas para aprovação.
create_exchange_pending: >-
  Encaminhei a sua solicitação de troca do pedido {{ order_id }} aos nossos colegas para aprovação.
process_refund_pending: >-
  Encaminhei a sua solicitação de reembolso do pedido {{ order_id }} aos nossos colegas para aprovação.
cancel_order_pending: >-
  Pedi aos nossos colegas que cancelem o pedido {{ order_id }}. Ele continua ativo até à confirmação.
change_shipping_address_pending: >-
  Encaminhei o novo endereço do pedido {{ order_id }} aos nossos colegas. O anterior continua válido até à
  confirmação.
from_help: Isto vem das nossas páginas de ajuda. Se não responder à sua pergunta, peça para falar com uma pessoa.
received: Agradeço a sua mensagem.
sorry: Lamento o sucedido e agradeço por nos avisar.
no_answer: Não encontrei uma resposta segura para a sua pergunta e prefiro não adivinhar.
order_not_found: >-
  Não encontrei esse pedido com este endereço de e-mail. Se comprou com outro, escreva-nos a partir dele.
confirm_sender: >-
  Para proteger o seu pedido, só posso alterá-lo quando se confirmar que a solicitação vem do endereço que consta
  nele.
followed_up: Agradecemos. A sua mensagem foi adicionada ao seu caso.
handed_over: Um dos nossos colegas vai analisar o caso e responder até {{ due }}.
approved: Agradecemos a espera. Um dos nossos colegas analisou a sua solicitação.
rejected: Um dos nossos colegas analisou a sua solicitação e lamentamos não poder atendê-la.
sample_shop: >-
  Esta caixa de correio está ligada a uma loja de exemplo, por isso nenhum pedido ou pagamento real foi alterado.
