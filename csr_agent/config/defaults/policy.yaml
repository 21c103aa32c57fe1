# Who may do what. Whatever is not allowed here is denied. Amounts are in the shop's currency.
format: 1

# The tier of the agent that answers email.
agent_tier: elevated

# List tiers from the lowest to the highest.
tiers:
  basic:
    tools: [lookup_customer, get_customer_history, lookup_order, get_order_status]

  elevated:
    inherits: basic
    tools:
      - check_refund_eligibility
      - process_refund
      - send_customer_email
      - create_return
      - create_exchange
      - cancel_order
      - change_shipping_address
    # A cancellation counts as a refund. No tier can refund more than was paid.
    constraints:
      refund_per_order: 50.00      # all refunds on one order, whoever made them
      refund_per_customer: 150.00  # all refunds to one customer in 30 days, whoever made them
      refund_per_day: 500.00       # what this tier pays out in one day

  admin:
    inherits: elevated
    tools: [update_customer_account]
    constraints:
      refund_per_order: unlimited
      refund_per_customer: unlimited
      refund_per_day: unlimited
      override_return_rules: true  # may pass the return window and final sale, giving a reason

# What makes a case wait for a person. Remove refund_request, cancellation or address_change to let the agent
# do that alone, within its tier, for verified owners of eligible orders. You can also add return and exchange.
triggers:
  - anger
  - legal
  - wants_human
  - privacy
  - safety
  - refund_request
  - cancellation
  - address_change

# Automatic replies past these caps go to a person instead, which ends a loop with another responder.
reply_caps:
  per_thread: 6   # until the thread has been quiet for a week
  per_sender: 10  # a day
  per_day: 1800   # Google Workspace sends 2,000 a day, a consumer account about 500
