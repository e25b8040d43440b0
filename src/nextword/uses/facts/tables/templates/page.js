// The table holds the data, so that the saved page can be read back. The list shows some of it.
const STEP = 200;
const $ = (selector) => document.querySelector(selector);
const columns = [...document.querySelectorAll("th")].map((cell) => cell.textContent);
const brief = ["head", "relation", "tail", "probability", "check", "mark"].filter((name) => columns.includes(name));
const details = columns.filter((name) => !brief.includes(name) && name !== "reason" && !name.startsWith("likelier_"));
const rows = [...$("tbody").rows].map((element, place) => {
  const cells = new Map(columns.map((name, at) => [name, element.cells[at].textContent]));
  return { place, cells, text: [...cells.values()].join("\n").toLowerCase() };
});
const untouched = document.documentElement.cloneNode(true);
const filters = [...document.querySelectorAll("select")];
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
let order = rows, found = rows, shown = 0, unsaved = false;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function markButtons(row) {
  const buttons = ["right", "wrong"].map((value) => Object.assign(make("button", "", value), { value }));
  const show = () => buttons.forEach((button) => (button.ariaPressed = row.cells.get("mark") === button.value));
  for (const button of buttons) {
    button.onclick = () => {
      row.cells.set("mark", row.cells.get("mark") === button.value ? "" : button.value);
      $("#save").classList.toggle("due", (unsaved = true));
      show();
    };
  }
  show();
  return buttons;
}

function item(row) {
  const content = (name) => {
    const text = row.cells.get(name);
    if (name === "mark") return markButtons(row);
    if (name === "probability") return [text && Number(text).toFixed(Number(text) > 0.99 ? 3 : 2)];
    if (name === "conflicts") return text.split(" | ").map((fact) => make("span", "", fact));
    return [make("bdi", "", text)];
  };
  const detail = (name) => make("p", name === "conflicts" ? "detail conflicts" : "detail", make("b", "", `${name}: `), ...content(name));
  return make(
    "li", "",
    ...brief.map((name) => make("div", name, ...content(name))),
    make("p", "reason", row.cells.get("reason")),
    ...details.filter((name) => row.cells.get(name)).map(detail),
  );
}

function showMore() {
  $("ol").append(...found.slice(shown, (shown += STEP)).map(item));
  $("#more").hidden = shown >= found.length;
}

function refresh() {
  const words = $("#search").value.toLowerCase().split(/\s+/);
  const chosen = filters.filter((filter) => filter.selectedIndex);
  found = order.filter(
    (row) => words.every((word) => row.text.includes(word)) && chosen.every((filter) => row.cells.get(filter.dataset.column) === filter.value),
  );
  $("#count").value = `${found.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`;
  $("ol").replaceChildren();
  shown = 0;
  showMore();
}

for (const filter of filters) {
  const name = filter.dataset.column;
  const values = name === "mark" ? ["", "right", "wrong"] : [...new Set(rows.map((row) => row.cells.get(name)))].sort(byName);
  filter.append(...values.map((value) => new Option(value || "none yet", value)));
  filter.onchange = refresh;
}
for (const name of brief) {
  const button = $("nav").appendChild(make("button", "", name));
  button.onclick = () => {
    const sign = button.dataset.order === "1" ? -1 : 1;
    const compare = name === "probability" ? (a, b) => a - b : byName;
    for (const other of $("nav").children) delete other.dataset.order;
    button.dataset.order = sign;
    order = rows.toSorted((a, b) => sign * compare(a.cells.get(name), b.cells.get(name)));
    refresh();
  };
}
$("#save")?.addEventListener("click", () => {
  const stored = [...untouched.querySelector("tbody").rows];
  for (const row of rows) stored[row.place].cells[columns.indexOf("mark")].textContent = row.cells.get("mark");
  const href = URL.createObjectURL(new Blob(["<!doctype html>\n", untouched.outerHTML], { type: "text/html" }));
  const download = decodeURIComponent(location.pathname.split("/").pop()) || "suspects.html";
  Object.assign(document.createElement("a"), { href, download }).click();
  $("#save").classList.toggle("due", (unsaved = false));
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
$("#search").oninput = refresh;
$("#more").onclick = showMore;
$("main").after($("#more"));
$("main").hidden = $("#controls").hidden = false;
refresh();
