# All that a model may add to an answer, drop from it or change in it. Nothing here may state, promise or deny anything.

linking: [
  a, an, the, your, it, it's, its, this, that, which, and, also, so, "on", with, by, via, using, for, of, at, from, as,
  is, was, has, been, order, number, parcel, package, containing, currently, at the moment, right now, please, here,
  you can,
]

courtesy: [
  thank you, thanks, thank you for writing, thanks for writing, thank you for asking, thanks for asking,
  thank you for your message, thanks for your message, thank you for your question, thanks for your question,
  thank you for getting in touch, thanks for getting in touch, thank you for reaching out, thanks for reaching out,
  thank you for your patience, thanks for your patience, thank you for letting us know, thanks for letting us know,
  good news, good question, happy to help, I'm happy to help, I am happy to help, I'd be glad to help,
  sorry, I'm sorry, I am sorry, sorry for the wait, sorry for the trouble, unfortunately, I'm afraid,
  I checked, I've checked, I have checked, I can see, our records show, here is the latest, here's the latest,
  here is what our help pages say, here's what our help pages say, just to be sure, so that I get this right,
  I hope this helps, I hope that helps, I hope you enjoy it, have a lovely day, have a great day,
  just reply if you have any questions, let us know if you have any other questions,
]

# Each of these may stand for the others in its row.
alike:
  - [shipped, sent, dispatched, posted]
  - [estimated delivery date, estimated delivery, expected to arrive, estimated to arrive, due to arrive, should arrive]
  - [delivered, arrived]
  - [tracking, track]
  - [has not, hasn't]
  - [will not, won't]
  - [cancelled, canceled]
  - [being prepared, still being prepared]
  - [do you mean, did you mean, do you have in mind, did you have in mind]
