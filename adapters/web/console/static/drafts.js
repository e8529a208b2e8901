// Carries what is in the forms across a page load that the reader did not ask for.

const KEY = "relembra-draft";
const forms = () => [...document.querySelectorAll("main form")].filter((form) => form.querySelector(TYPED));
const TYPED = "textarea, select, input:not([type=hidden])";
const isBox = (field) => ["checkbox", "radio"].includes(field.type);
const nameOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.name);
// Hidden fields come along, since they say which version the typing began from.
const fields = (form) =>
  [...form.querySelectorAll("textarea, select, input")].filter(
    (field) => field.name && field.type !== "file" && !["csrf", "once"].includes(field.name),
  );

export function keepDraft() {
  const values = (form) => Object.fromEntries(fields(form).map((one) => [nameOf(one), isBox(one) ? one.checked : one.value]));
  sessionStorage.setItem(KEY, JSON.stringify({ path: location.pathname, forms: forms().map(values) }));
}

export function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (draft?.path !== location.pathname) return;
  forms().forEach((form, place) => {
    for (const field of fields(form)) {
      const kept = draft.forms[place]?.[nameOf(field)];
      if (kept === undefined || kept === (isBox(field) ? field.checked : field.value)) continue;
      field.closest("details")?.setAttribute("open", "");
      if (isBox(field)) {
        if (kept || field.type === "checkbox") field.click();
        continue;
      }
      // A channel that is no longer offered must not give way to the whole team unnoticed.
      if (field.options && ![...field.options].some(({ value }) => value === kept)) field.add(new Option(kept));
      field.value = kept;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
}
