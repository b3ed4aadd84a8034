"use strict";
// All text goes in through textContent, so that an id can never become markup.

const byId = (id) => document.getElementById(id);
const counted = (count) => count.toLocaleString("en");

function element(tag, text = "", ...children) {
  const made = document.createElement(tag);
  made.textContent = text;
  made.append(...children);
  return made;
}

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function showPeople() {
  const table = byId("people-table");
  const columns = await unpacked(byId("people-data").textContent);
  const headings = [...table.tHead.rows[1].cells];
  const atOnce = Number(table.dataset.atOnce);
  const everyone = Number(table.dataset.people);
  const order = columns[0].map((_, row) => row);
  const texts = columns.filter((column) => column.some((value) => typeof value === "string"));
  const searched = order.map((row) => texts.map((column) => column[row] ?? "").join("\n").toLowerCase());
  const formats = columns.map((column) => {
    const hasDecimals = column.some((value) => typeof value === "number" && value % 1);
    return new Intl.NumberFormat("en", { minimumFractionDigits: hasDecimals ? 1 : 0 });
  });
  let matches = order;
  let first = 0;

  function cell(row, at) {
    const value = columns[at][row];
    const made = element("td", typeof value === "number" ? formats[at].format(value) : (value ?? ""));
    if (at === 0) made.title = value; // a long id is cut short
    return made;
  }

  // The last column says what the person lacks. It goes under their row, where it is on screen.
  function lines(row) {
    const results = element("tr", "", ...headings.map((_, at) => cell(row, at)));
    if (!columns.at(-1)[row]) return [results];
    const reason = element("tr", "", element("th", "", element("span", columns.at(-1)[row])));
    reason.className = "reason";
    reason.firstChild.colSpan = headings.length;
    return [results, reason];
  }

  function show(from, count = atOnce) {
    first = from;
    const rows = matches.slice(first, first + count);
    table.tBodies[0].replaceChildren();
    for (const row of rows) table.tBodies[0].append(...lines(row));
    const shown = rows.length
      ? `Showing ${counted(first + 1)} to ${counted(first + rows.length)} of ${counted(matches.length)}.`
      : "Nobody matches.";
    const held = ` This page has room for only the first ${counted(order.length)} of the ${counted(everyone)} people. The tables hold them all.`;
    byId("people-count").textContent = shown + (order.length < everyone ? held : "");
    byId("people-back").disabled = first === 0;
    byId("people-on").disabled = first + atOnce >= matches.length;
  }

  function search() {
    const wanted = byId("people-search").value.trim().toLowerCase();
    matches = order.filter((row) => searched[row].includes(wanted));
    show(0);
  }

  function sortBy(at) {
    const sign = headings[at].ariaSort === "ascending" ? -1 : 1;
    const values = columns[at];
    const compare = texts.includes(values)
      ? new Intl.Collator("en", { numeric: true }).compare
      : (a, b) => a - b;
    // People without the value come last either way.
    order.sort((a, b) =>
      values[a] === null || values[b] === null
        ? (values[a] === null) - (values[b] === null)
        : sign * compare(values[a], values[b]),
    );
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[at].ariaSort = sign > 0 ? "ascending" : "descending";
    search();
  }

  headings.forEach((heading, at) => heading.addEventListener("click", () => sortBy(at)));
  byId("people-search").addEventListener("input", search);
  byId("people-back").addEventListener("click", () => show(first - atOnce));
  byId("people-on").addEventListener("click", () => show(first + atOnce));
  addEventListener("beforeprint", () => show(0, Infinity));
  addEventListener("afterprint", () => show(0));
  search();
  byId("people-controls").hidden = false;
}

function showGrid() {
  const sets = JSON.parse(byId("grid-data").textContent);
  const [setMenu, measureMenu] = [byId("grid-set"), byId("grid-measure")];
  const fill = (menu, names) => menu.replaceChildren(...names.map((name) => new Option(name)));
  const isDifference = (measure) => measure.startsWith("Difference");
  // An interval is rounded outwards, so that it still holds its mean.
  const rounded = (value, round) => (round(Number((100 * value).toFixed(6))) / 100).toFixed(2);

  function line(measure, [mean, low, high]) {
    const unit = isDifference(measure) ? " points" : "%";
    const interval =
      low === null ? "" : ` (95% interval: ${rounded(low, Math.floor)} to ${rounded(high, Math.ceil)})`;
    return element("li", `${measure}: ${mean.toFixed(2)}${unit}${interval}`);
  }

  function square(set, row, cell, at) {
    const [mean] = cell.values[measureMenu.selectedIndex];
    const button = element("button", mean === null ? "–" : mean.toFixed(1));
    const depth = Math.min(1, mean / (isDifference(measureMenu.value) ? 45 : 100));
    const lightness = 97 - 72 * depth;
    button.style.background = `hsl(203 65% ${lightness}%)`;
    button.style.color = lightness < 45 ? "white" : "black";
    button.addEventListener("click", () => {
      byId("grid-table").querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
      button.ariaPressed = "true";
      const lines = set.measures.flatMap((measure, number) =>
        cell.values[number][0] === null ? [] : [line(measure, cell.values[number])],
      );
      const where = `Cells: ${row.size}. Time step: ${set.steps[at]} minutes. With bounds: ${cell.people}.`;
      byId("grid-detail").replaceChildren(element("p", where), element("ul", "", ...lines));
    });
    return element("td", "", button);
  }

  function show() {
    const set = sets[setMenu.selectedIndex];
    byId("grid-table").replaceChildren(
      element("caption", "Rows are cell sizes, and columns are time steps in minutes."),
      element("tr", "", element("th"), ...set.steps.map((step) => element("th", step))),
      ...set.rows.map((row) =>
        element("tr", "", element("th", row.size), ...row.cells.map((cell, at) => square(set, row, cell, at))),
      ),
    );
    byId("grid-detail").replaceChildren(element("p", "Choose a number for its exact values and intervals."));
  }

  function chooseSet() {
    const measure = measureMenu.value;
    const { measures } = sets[setMenu.selectedIndex];
    fill(measureMenu, measures);
    measureMenu.selectedIndex = Math.max(0, measures.indexOf(measure));
    show();
  }

  fill(setMenu, sets.map((set) => set.title));
  setMenu.addEventListener("change", chooseSet);
  measureMenu.addEventListener("change", show);
  chooseSet();
  byId("grid").hidden = false;
}

function unfoldWhenNeeded() {
  const unfold = (link) => byId(link.hash.slice(1))?.closest("details")?.setAttribute("open", "");
  addEventListener("click", ({ target }) => target.closest("a") && unfold(target.closest("a")));
  unfold(location);
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll(".part:not([open])")];
    folded.forEach((part) => (part.open = true));
  });
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)));
}

unfoldWhenNeeded();
showPeople();
if (byId("grid")) showGrid();
