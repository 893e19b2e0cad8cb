// The dialog that downloads wagers as CSV.

import { el, fill } from "/_ui/web/dom.js";

const dialog = document.getElementById("export");
const form = dialog.querySelector("form");
const { table, from, to, cancel } = form.elements;

export function offerExport(ids, chosen) {
  fill(table, el("option", { value: "" }, "Every table"), ids.sort().map((id) => el("option", { value: id }, id)));
  table.value = chosen ?? "";
  dialog.showModal();
}

cancel.onclick = () => dialog.close();

form.oninput = () => to.setCustomValidity(to.value && to.value <= from.value ? "Choose a time after From." : "");

form.onsubmit = (event) => {
  event.preventDefault();
  const moment = (input) => input.value && new Date(input.value).toISOString();
  const query = new URLSearchParams({ table: table.value, from: moment(from), to: moment(to) });
  el("a", { href: `/api/wagers.csv?${query}`, download: "" }).click();
  dialog.close();
};
