// Conveniences only: every page works without this script.
const all = (selector) => document.querySelectorAll(selector);

// A stored decision is carried out seconds later.
for (const note of all("[data-refresh]")) setTimeout(() => location.replace(note.dataset.refresh), 2500);

for (const select of all("[data-instant] select")) select.addEventListener("change", () => select.form.requestSubmit());

for (const button of all("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}

// A second tap would only be refused, and its refusal would hide the first one's result.
for (const form of all("form[method=post]")) {
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  });
  addEventListener("pageshow", () => (form.ariaBusy = null));
}

// What was typed outlasts a session that ends meanwhile, until the tab is closed.
for (const box of all("[data-keep]")) {
  box.value = sessionStorage.getItem(box.dataset.keep) ?? box.value;
  box.addEventListener("input", () => sessionStorage.setItem(box.dataset.keep, box.value));
}

// The sentence about a refund follows its amount.
for (const sentence of all("[data-amount]")) {
  const input = sentence.closest("form").elements.amount;
  const money = new Intl.NumberFormat(input.dataset.locale, { style: "currency", currency: input.dataset.currency });
  const proposed = sentence.textContent;
  const update = () => {
    const amount = input.validity.valid ? money.format(input.value) : "…";
    sentence.textContent = proposed.replace(sentence.dataset.amount, () => amount);
  };
  input.addEventListener("input", update);
  update();
}
