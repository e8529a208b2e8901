// Every page works without this. It adds typing, selecting and failing in place.

import { keepDraft, restoreDraft } from "./drafts.js";
import { enliven } from "./picture.js";

document.documentElement.classList.add("scripted");
const toast = document.querySelector("#toast");

function prepare(root) {
  root.querySelector("[data-select]")?.select();
  root.querySelectorAll("[data-canvas]").forEach(enliven);
  if (matchMedia("(width <= 52rem)").matches) root.querySelector("[data-fold]")?.removeAttribute("open");
}
prepare(document);

// A request that fails leaves the page, and what was typed in it, as it is.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.getResponseHeader("Relembra-Form")) Object.assign(detail, { shouldSwap: true, isError: false });
});
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful, failed } }) => {
  if (successful) toast.textContent = "";
  if (!failed) return;
  // Anything but plain text is a proxy's page.
  const ours = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast.textContent = ours ? xhr.responseText : toast.dataset.unreachable;
  const token = xhr.getResponseHeader("Relembra-Token");
  if (token) for (const field of document.getElementsByName("csrf")) field.value = token;
});
// A form that stays on the page after it was answered may be sent anew.
document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
  const once = successful && !xhr.getResponseHeader("HX-Redirect") && elt.elements?.once;
  if (once) once.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
});
document.addEventListener("htmx:xhr:progress", ({ target, detail: { loaded, total } }) => {
  const bar = target.querySelector("[data-upload]");
  if (bar && total) bar.value = loaded / total;
});
document.addEventListener("htmx:sendError", () => (toast.textContent = toast.dataset.unreachable));
document.addEventListener("htmx:afterSwap", ({ target }) => {
  const counted = target.querySelector("[data-announce]");
  if (counted) document.querySelector("#announcer").textContent = counted.textContent;
});

document.querySelector("#preferences").addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (submitter.name === "theme") {
    event.preventDefault();
    document.documentElement.dataset.theme = submitter.value;
    fetch(form.action, { method: "POST", body: new URLSearchParams({ theme: submitter.value }), redirect: "manual", keepalive: true });
    form.querySelector(`[name=theme]:not([value=${submitter.value}])`).focus();
    return;
  }
  // Typing a search changes the address.
  form.elements.back.value = form.elements.back.value.split("?")[0] + location.search;
  keepDraft();
});
// A page that Back brings out of the browser's memory would show how things stood before.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return restoreDraft();
  keepDraft();
  location.reload();
});

const finder = document.querySelector(".finder");
for (const name of ["input", "htmx:beforeRequest"]) finder?.addEventListener(name, () => finder.classList.add("ahead"));
document.querySelector("#results")?.addEventListener("htmx:afterSwap", () => finder.classList.remove("ahead"));

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[data-shortcut]");
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (event.key === "/" && search && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
  if (event.key === "Escape") toast.textContent = "";
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form?.requestSubmit();
  }
});

// A question may open under the pointer, and the rest of a double click is no answer to it.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[popover] button");
  if (button && event.detail > 1) event.preventDefault();
  else if (button?.type === "submit") setTimeout(() => button.closest("[popover]").togglePopover(false), 400);
});

let lastPicked;
document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches(".selection [type=checkbox]")) return;
  const { form } = target;
  const boxes = [...form.querySelectorAll("[name=id]")];
  const [page, every, output] = ["[data-all]", "[name=every]", "output"].map((one) => form.querySelector(one));
  const ends = [boxes.indexOf(lastPicked), boxes.indexOf(target)].sort((a, b) => a - b);
  const range = shiftKey && ends[0] >= 0 ? boxes.slice(ends[0], ends[1] + 1) : [];
  for (const box of boxes.includes(target) ? range : boxes) box.checked = target.checked;
  lastPicked = target;
  const picked = boxes.filter((box) => box.checked).length;
  page.checked = picked === boxes.length;
  if (every && !page.checked) every.checked = false;
  output.textContent = `${output.dataset.selected} ${every?.checked ? output.dataset.every : picked}`;
});
