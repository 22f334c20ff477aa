// What has been typed or ticked in a form and not yet sent. It is kept under the form's data-key, which names
// the entry, for as long as the browser's tab. So it outlasts Back, a reload and a look at another entry.
//
// A form's hidden fields say what it was filled from. They join the draft with its first letter, so the
// board can refuse what was written without seeing a later change, however the screen has moved on.

const PREFIX = "gec-draft ";

const read = (formKey) => JSON.parse(sessionStorage.getItem(PREFIX + formKey)) ?? { typed: {}, basis: {} };
const isTick = ({ type }) => type === "checkbox";
const keyOf = (control) => (isTick(control) ? `${control.name} ${control.value}` : control.name);
const valueOf = (control) => (isTick(control) ? control.checked : control.value);

function change(formKey, how) {
  const draft = read(formKey);
  how(draft);
  if (Object.keys(draft.typed).length) sessionStorage.setItem(PREFIX + formKey, JSON.stringify(draft));
  else sessionStorage.removeItem(PREFIX + formKey);
}

export function keepDraft(control) {
  change(control.form.dataset.key, ({ typed }) => (typed[keyOf(control)] = valueOf(control)));
  fill(control.form);
}

export function fill(form) {
  change(form.dataset.key, ({ typed, basis }) => {
    for (const control of form.querySelectorAll("[name]")) {
      if (control.type === "hidden") basis[control.name] ??= control.value;
      else show(control, control.disabled ? undefined : typed[keyOf(control)]);
    }
  });
}

function show(control, typed) {
  const [property, value] = isTick(control)
    ? ["checked", typed ?? control.defaultChecked]
    : control.type === "radio"
      ? ["checked", typed === undefined ? control.defaultChecked : typed === control.value]
      : ["value", typed ?? control.defaultValue];
  if (control[property] === value) return;
  control[property] = value;
  if (typed !== undefined) control.closest("details")?.setAttribute("open", "");
}

// What these controls send. `clear` takes them out of the draft, but for what has been typed since.
export function sending(form, controls) {
  const { typed: sent, basis } = read(form.dataset.key);
  const fields = {};
  for (const { name, type, value, checked } of controls) {
    if (type === "checkbox") fields[name] = [...(fields[name] ?? []), ...(checked ? [value] : [])];
    else if (type === "hidden" || checked) fields[name] = JSON.parse(basis[name] ?? value);
    else if (type !== "radio") fields[name] = value;
  }
  const clear = () =>
    change(form.dataset.key, ({ typed }) => {
      for (const key of controls.map(keyOf)) if (typed[key] === sent[key]) delete typed[key];
    });
  return { fields, clear };
}

// The draft then counts as written on what the screen shows.
export function rebase(form) {
  change(form.dataset.key, (draft) => (draft.basis = {}));
  if (form.isConnected) fill(form);
}

export function forgetTicks() {
  for (const name of Object.keys(sessionStorage).filter((name) => name.startsWith(PREFIX))) {
    change(name.slice(PREFIX.length), ({ typed }) => {
      for (const key in typed) if (typeof typed[key] === "boolean") delete typed[key];
    });
  }
}
