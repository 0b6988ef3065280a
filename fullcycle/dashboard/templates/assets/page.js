// The theme, forms, and keeping a served page up to date.

const REFRESH_SECONDS = 10;
const root = document.documentElement;
let shown = null;

try {
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
} catch {} // a mail program's preview may have no storage

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  drawAll();
  try {
    localStorage.theme = root.dataset.theme;
  } catch {}
}

function tellTimes() {
  const words = new Intl.RelativeTimeFormat("en");
  for (const time of document.querySelectorAll("[data-refreshes] time")) {
    const seconds = (new Date(time.dateTime) - Date.now()) / 1000;
    const units = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
    const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? units.at(-1);
    time.title ||= time.textContent;
    if (Math.abs(seconds) < 7 * 86400) time.textContent = words.format(Math.round(seconds / size), unit);
  }
}

// Replaces the content if it has changed, and keeps what the reader has opened and focused.
async function refresh() {
  let fresh;
  try {
    const answer = await fetch(location.origin + location.pathname + location.search);
    if (!answer.ok) throw new Error(answer.statusText);
    fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch {
    document.getElementById("offline").hidden = false;
    return;
  }
  document.getElementById("offline").hidden = true;
  const content = fresh.querySelector("main").innerHTML;
  if (content !== shown && !isBusy()) {
    shown = content;
    const focusable = () => [...document.querySelectorAll("a, button, select, summary, [tabindex]")];
    const focused = focusable().indexOf(document.activeElement);
    for (const { id } of document.querySelectorAll("details[id][open]")) {
      fresh.getElementById(id)?.setAttribute("open", "");
    }
    for (const part of ["main", "nav ul"]) document.querySelector(part).replaceWith(fresh.querySelector(part));
    focusable()[focused]?.focus({ preventScroll: true });
    drawAll();
  }
  tellTimes();
}

function isBusy() {
  return document.querySelector("dialog[open], form[data-touched], select:focus");
}

async function send(form) {
  const output = form.querySelector("output");
  output.textContent = "";
  let said, ok = false;
  try {
    const answer = await fetch(location.origin + form.getAttribute("action"), { method: "POST", body: new FormData(form) });
    ({ detail: said } = await answer.json());
    ok = answer.ok;
  } catch {
    said = "The server does not answer.";
  }
  output.classList.toggle("refused", !ok);
  output.textContent = said;
  if (ok && "reloads" in form.dataset) location.reload();
}

function markSection() {
  const above = [...document.querySelectorAll("article")].filter(
    (article, place) => !place || article.getBoundingClientRect().top < innerHeight / 3,
  );
  for (const link of document.querySelectorAll("nav a[href^='#']")) {
    link.ariaCurrent = link.hash === `#${above.at(-1).id}` ? "page" : null;
  }
}

addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.dataset.opens) document.getElementById(target.dataset.opens).showModal();
  if ("closes" in target.dataset) target.closest("dialog").close();
});
addEventListener("focusin", ({ target }) => {
  if (target.form?.method === "post" && target.closest("#try")) target.form.dataset.touched = "";
});
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  send(event.target);
});
addEventListener("scroll", markSection, { passive: true });
function keepUpToDate() {
  if (!document.querySelector("[data-refreshes]")) return;
  shown = document.querySelector("main").innerHTML;
  tellTimes();
  setInterval(() => document.hidden || refresh(), REFRESH_SECONDS * 1000);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
}
addEventListener("DOMContentLoaded", keepUpToDate);
