"use strict";

const FIRST_ROWS = 12;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function sortKey(row, column) {
  const cell = row.cells[column];
  return cell.dataset.value === undefined ? cell.textContent.trim().toLowerCase() : Number(cell.dataset.value);
}

function makeSortable(table, refresh) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = element("button", { type: "button", textContent: header.textContent });
    header.replaceChildren(button);
    button.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const descending = before ? before === "ascending" : header.classList.contains("number");
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const keyed = [...table.tBodies[0].rows].map((row) => ({ row, key: sortKey(row, column) }));
      keyed.sort((a, b) => ((a.key > b.key) - (a.key < b.key)) * (descending ? -1 : 1));
      table.tBodies[0].append(...keyed.map(({ row }) => row));
      refresh();
    });
  });
}

function enhance(frame) {
  const table = frame.querySelector("table");
  const rows = table.tBodies[0].rows;
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter " + frame.dataset.title });
  const more = element("button", { type: "button", className: "more" });
  const status = element("span", { className: "quiet status", role: "status" });
  let expanded = false;

  function refresh() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let matches = 0;
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word)) || (++matches > FIRST_ROWS && !expanded);
    }
    more.hidden = matches <= FIRST_ROWS;
    more.textContent = expanded ? "Show fewer" : "Show all " + matches;
    status.textContent = words.length ? matches + " of " + rows.length + " rows" : "";
  }

  filter.addEventListener("input", refresh);
  more.addEventListener("click", () => {
    expanded = !expanded;
    refresh();
  });
  if (rows.length > 1) makeSortable(table, refresh);
  if (rows.length > 3) frame.before(filter, status);
  frame.after(more);
  refresh();
}

document.querySelectorAll(".table").forEach(enhance);

document.querySelectorAll("nav a").forEach((link) => {
  link.addEventListener("click", () => document.querySelector(link.hash + " > .fold")?.setAttribute("open", ""));
});
