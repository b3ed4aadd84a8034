"use strict";
const byId = (id) => document.getElementById(id);
const people = JSON.parse(byId("people").textContent);
const DAY = 1440, PLOT_KEY = "Dots are fixes, crosses are ignored fixes, and rings are visits. North is up. Drag to move.";
const canvas = byId("plot"), pen = canvas.getContext("2d");
let person, shown, view;

const colour = (place) => `hsl(${(205 + place * 137.5) % 360} 60% ${place % 2 ? 74 : 64}%)`;
const iso = (minute) => new Date(minute * 6e4).toISOString();
const clock = (minute) => `${iso(minute).slice(0, 10)} ${iso(minute).slice(11, 16)}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const indices = (values, keep) => values.map((_, at) => at).filter(keep);

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function showPerson() {
  person = people[byId("person").selectedIndex];
  const { fixes, visits, gaps } = person, days = new Map(), list = byId("days");
  const thinned = fixes.minute.length < person.rows ? `, of which ${fixes.minute.length.toLocaleString()} are drawn` : "";
  byId("summary").textContent =
    `${person.rows.toLocaleString()} rows, taken as ${person.kind}${thinned}. ${visits.place.length} visits to ` +
    `${new Set(visits.place).size} places. ${percent(person.accounted)} of the time is accounted for. Times are in ${person.zone}.`;
  list.replaceChildren();
  const axis = add(list, "div", { className: "day" });
  add(axis, "span");
  const hours = add(axis, "div", { className: "hours" });
  for (let hour = 0; hour < 24; hour += 3) add(hours, "span", { textContent: `|${hour}` }).style.left = `${hour / 0.24}%`;
  for (const minute of fixes.minute) {
    const day = Math.floor(minute / DAY);
    if (!days.has(day)) days.set(day, { ticks: new Set() });
    days.get(day).ticks.add(minute - day * DAY);
  }
  visits.start.forEach((start, at) => {
    const first = Math.floor(start / DAY);
    for (let day = first; day * DAY <= visits.end[at] && day < first + 7; day++) if (!days.has(day)) days.set(day, { ticks: [] });
  });
  for (const [day, own] of [...days].sort((a, b) => a[0] - b[0])) own.hours = addDay(list, day, own.ticks);
  const bars = (start, end, properties) =>
    [...days].filter(([day]) => day * DAY <= end && start < (day + 1) * DAY).map(([day, own]) => {
      const from = Math.max(start - day * DAY, 0), until = Math.min(end - day * DAY, DAY), bar = add(own.hours, "div", properties);
      Object.assign(bar.style, { left: `${from / 14.4}%`, width: `${(until - from) / 14.4}%` });
      return bar;
    });
  gaps.start.forEach((start, at) => bars(start, gaps.end[at], { className: "gap" }));
  visits.start.forEach((start, at) => {
    const end = visits.end[at], place = visits.place[at];
    const title = `Place ${place}, from ${clock(start)} to ${clock(end)}. It rests on ${visits.rows[at]} rows, and ${percent(visits.inferred[at])} of its time is inferred.`;
    const onclick = () => plot(start - 30, end + 30, title, at);
    const className = visits.inferred[at] > 0.5 ? "visit inferred" : "visit";
    for (const bar of bars(start, end, { className, title, onclick, textContent: end - start > 35 ? place : "" })) bar.style.backgroundColor = colour(place);
  });
  plot(-Infinity, Infinity, "All days.");
}

function addDay(list, day, ticks) {
  const row = add(list, "div", { className: "day" });
  const name = `${new Date(day * 864e5).toUTCString().slice(0, 3)} ${iso(day * DAY).slice(0, 10)}`;
  add(row, "button", { textContent: name }).onclick = () => {
    plot(day * DAY, (day + 1) * DAY, `${name}.`);
    row.classList.add("chosen");
  };
  const hours = add(row, "div", { className: "hours" }), path = [...ticks].map((minute) => `M${minute} 0v1`).join("");
  hours.innerHTML = `<svg viewBox="0 0 ${DAY} 1" preserveAspectRatio="none"><path d="${path}" stroke="#000" vector-effect="non-scaling-stroke"/></svg>`;
  return hours;
}

function plot(from, until, caption, visit) {
  const { fixes, visits } = person;
  document.querySelector(".chosen")?.classList.remove("chosen");
  shown = {
    fixes: indices(fixes.x, (at) => from <= fixes.minute[at] && fixes.minute[at] < until),
    visits: indices(visits.x, (at) => from <= visits.end[at] && visits.start[at] < until),
    hasPath: from > -Infinity,
  };
  // One long journey should not shrink everyday life to a dot.
  const cut = shown.hasPath ? 0 : 0.1;
  const [[west, east], [south, north]] = [fixes.x, fixes.y].map((axis) => {
    const sorted = Float64Array.from(shown.fixes, (at) => axis[at]).sort(), skip = Math.floor(cut * sorted.length);
    return [sorted[skip] ?? 0, sorted[sorted.length - 1 - skip] ?? 0];
  });
  view = { x: (west + east) / 2, y: (south + north) / 2, metres: (1.15 + 5 * cut) * Math.max(east - west, north - south, 400) };
  if (visit !== undefined) view = { x: visits.x[visit], y: visits.y[visit], metres: 600 };
  byId("caption").textContent = fixes.x.length ? `${caption} ${PLOT_KEY}` : `${caption} This data has no positions to plot.`;
  draw();
}

function draw() {
  const { fixes, visits } = person, width = canvas.clientWidth, height = canvas.clientHeight;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  if (!fixes.x.length) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const scale = height / view.metres, ignored = new Set(fixes.ignored);
  const spot = (rows, at) => [width / 2 + (rows.x[at] - view.x) * scale, height / 2 - (rows.y[at] - view.y) * scale];
  Object.assign(pen, { font: "12px system-ui", textAlign: "center", textBaseline: "middle", strokeStyle: "#ccc" });
  if (shown.hasPath) for (const at of shown.fixes) if (!ignored.has(at)) pen.lineTo(...spot(fixes, at));
  pen.stroke();
  for (const at of shown.fixes) {
    const [x, y] = spot(fixes, at);
    pen.fillStyle = ignored.has(at) ? "#c00" : "#0008";
    if (ignored.has(at)) pen.fillText("×", x, y);
    else pen.fillRect(x - 1, y - 1, 2.5, 2.5);
  }
  const named = new Set();
  for (const at of shown.visits) {
    const [x, y] = spot(visits, at), place = visits.place[at], radius = Math.max(7, 25 * scale);
    Object.assign(pen, { strokeStyle: colour(place), lineWidth: 2, fillStyle: "#000" });
    pen.setLineDash(visits.inferred[at] > 0.5 ? [4, 3] : []);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.stroke();
    if (!named.has(place)) pen.fillText(place, x, y - radius - 7);
    named.add(place);
  }
  const bar = 10 ** Math.floor(Math.log10(view.metres / 3));
  pen.fillStyle = "#000";
  pen.fillRect(10, height - 12, bar * scale, 2);
  pen.textAlign = "left";
  pen.fillText(bar < 1000 ? `${bar} m` : `${bar / 1000} km`, 10, height - 23);
}

function zoom(factor) {
  view.metres = Math.min(Math.max(view.metres * factor, 40), 4e7);
  draw();
}

for (const { user } of people) add(byId("person"), "option", { textContent: user });
byId("person").onchange = showPerson;
byId("everything").onclick = () => plot(-Infinity, Infinity, "All days.");
byId("closer").onclick = () => zoom(0.5);
byId("further").onclick = () => zoom(2);
canvas.onpointermove = (event) => {
  if (!event.buttons) return;
  view.x -= (event.movementX * view.metres) / canvas.clientHeight;
  view.y += (event.movementY * view.metres) / canvas.clientHeight;
  draw();
};
window.onresize = draw;
window.onpageshow = showPerson; // after the browser has restored the choice of person
