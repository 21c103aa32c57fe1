# Your shop's name, voice, hours and senders. Lines that start with # are examples.
format: 1

name: $name
address: $address
currency: $currency
locale: $locale  # how dates and amounts are written
return_window_days: $return_window_days  # counted from delivery

# Printed on return labels. With a real shop, returns go to staff until it is set.
# return_address: |
#   Returns Desk
#   1 Your Street
#   Your Town

tone: warm, plain and brief  # guides OpenAI; templates.yaml holds the wording used without it
# signature: The support team
# notice:  # added to every automatic reply up to that day
#   text: Snow is delaying deliveries by about two days.
#   until: 2030-01-31

# A customer who is handed over is promised an answer within this many business hours.
response_hours: 8
time_zone: UTC  # such as America/New_York
business_days: [mon, tue, wed, thu, fri]
business_hours: 09:00-17:00

# aliases: [help@your-shop.example]        # other addresses of this inbox
# groups: [team@your-shop.example]         # your Google Groups that deliver here
# contact_forms: [forms@your-site.example] # senders that put the customer in Reply-To
# staff: ["@your-shop.example"]            # who may forward a customer's mail
# never_answer: [ceo@partner.example, "@supplier.example"]

# retention_days: 730  # erase finished cases after this long; without it they are kept
openai_monthly_cap: 25.00  # US dollars; past it, replies come from the templates
