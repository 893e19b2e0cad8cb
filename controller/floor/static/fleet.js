// The fleet: what each table is made of, with whatever differs from the others of its game marked.

import { el, fill, update } from "/_ui/web/dom.js";
import { ask } from "/_ui/web/live.js";
import { plain, range } from "/_ui/web/words.js";
import { choices } from "./controls.js";
import { counted, moment, tableLink, when } from "./format.js";

const AGAIN_MS = 5000;
const DAY_MS = 86400000;
const RENEW_WITHIN_DAYS = 30;
const MOST_NAMED = 4;
const RULES = {
  game: "Options",
  "game.house_way": "House way",
  max_payout: "Maximum payout",
  rulings: "Rulings",
  deal: "Way of dealing",
  currency: "Currency",
  verify_odds: "Odds to verify",
  verify_amount: "Amount to verify",
  count_every: "Deck counts",
  dealer_sign_in: "Dealer sign-in",
};
const CERTIFICATES = { "mqtt.cert_file": "Certificate", "mqtt.ca_file": "Broker's CA", "console.cert_file": "Console's certificate" };

// The long lists of names that have been unfolded, which a redraw must not fold again.
const opened = new Set();

const digest = (text) => text && el("code", { title: text }, text.slice(0, 6));
const warning = (...words) => el("p.alerted", words);
const labelOf = (key) => (Object.hasOwn(RULES, key) ? RULES[key] : plain(key.split(".").at(-1)));
const isOdd = (table) => table.differs.length > 0;
const folded = (name) => name.toUpperCase().toLowerCase();
const daysLeft = (time) => Math.floor((Date.parse(time) - Date.now()) / DAY_MS);

/** A mark differs in shape and words as well as colour. */
function line(table, key, ...content) {
  return table.differs.includes(key) ? el("p.differs", el("b", { title: "Differs" }, "≠ "), content) : el("p", content);
}

function software(table) {
  const part = (key) => table.digests?.[key] && line(table, key, key === "software" ? "Files " : "Libraries ", digest(table.digests[key]));
  return [line(table, "version", table.version ?? "Not heard yet"), part("software"), part("libraries")];
}

function rules(table) {
  if (!table.digests) return table.version && el("p.quiet", "This version reports no more. Upgrade it.");
  const isRule = (key) => key.includes(".") || (Object.hasOwn(RULES, key) && table.differs.includes(key));
  return [...new Set([...Object.keys(table.digests), ...table.differs])].filter(isRule).map((key) => {
    const [section, spot] = key.split(".");
    const name = section === "game" || !spot ? "" : `${table.paytables[spot]} `;
    const told = table.digests[key] ? [name, digest(table.digests[key])] : "not offered";
    return line(table, key, el("span.quiet", labelOf(key), " "), told);
  });
}

/** A list that differs says how. A long one is folded. */
function people(table, role, peers) {
  if (table.faults[role]) return line(table, role, `No ${role.slice(0, -1)} can sign. ${table.faults[role]}`);
  const names = table[role];
  if (!names) return null;
  const whole = names.join(", ");
  const usual = peers.find((peer) => peer[role] && !peer.differs.includes(role))?.[role];
  const beside = (word, these, those) => {
    const odd = these.filter((name) => !those.some((other) => folded(other) === folded(name)));
    return odd.length > 0 && el("p.alerted", `${word} ${odd.join(", ")}`);
  };
  if (!whole && role === "dealers" && !table.differs.includes(role)) return null;
  const isShort = role === "supervisors" && names.length <= MOST_NAMED;
  return [
    line(table, role, isShort ? whole || "No supervisors" : el("span", { title: whole }, counted(names.length, role.slice(0, -1)))),
    usual && [beside("Also has", names, usual), beside("Lacks", usual, names)],
    !isShort && whole && el("button.names", { "aria-expanded": String(opened.has(table.id + role)), onclick: (event) => unfold(event, table.id + role) }, el("span", whole)),
  ];
}

function unfold({ currentTarget }, key) {
  if (!opened.delete(key)) opened.add(key);
  currentTarget.ariaExpanded = opened.has(key);
}

function limits(table) {
  if (!table.table_limits) return null;
  const set = Object.entries(table.table_limits).map(([key, pair]) => `${plain(key)} ${range(pair, table.currency)}`);
  return line(table, "table_limits", set.join(", ") || el("span.quiet", "None"));
}

function machine({ disk, clock, certificates }) {
  const free = disk && `${(disk.free_bytes / 1e9).toFixed(1)} GB free`;
  const expiry = ([key, time]) => {
    const [name, days] = [Object.hasOwn(CERTIFICATES, key) ? CERTIFICATES[key] : key, daysLeft(time)];
    if (Number.isNaN(days)) return null;
    const words = days < 0 ? `${name} has expired` : `${name}: ${counted(days, "day")}`;
    return el(days < RENEW_WITHIN_DAYS ? "p.alerted" : "p", { title: moment(Date.parse(time)) }, words);
  };
  return [
    disk && (disk.low ? warning(`Disk low: ${free}`) : el("p", free)),
    clock && (clock.synced ? el("p", "Clock synced") : warning("Clock not synced")),
    Object.entries(certificates ?? {}).map(expiry),
  ];
}

// Each has a heading and what its cell holds.
const COLUMNS = [
  ["Software", software],
  ["Pay tables and rules", rules],
  ["People", (table, peers) => ["supervisors", "dealers"].map((role) => people(table, role, peers))],
  ["Limits set at the table", limits],
  ["Machine", machine],
];

function needsLook({ differs, disk, clock, certificates }) {
  const expiring = Object.values(certificates ?? {}).some((time) => daysLeft(time) < RENEW_WITHIN_DAYS);
  return differs.length > 0 || disk?.low || clock?.synced === false || expiring;
}

function row(table, peers) {
  const told = Date.parse(table.clock?.time);
  return el(
    isOdd(table) ? "tr.odd" : "tr",
    { "data-table": table.id },
    el(
      "th",
      { scope: "row" },
      el("a", { href: tableLink(table.id) }, table.id),
      isOdd(table) && el("span.tag.odd", "Differs"),
      !table.online && el("p.quiet", told ? `Offline. As at ${when(told)}` : "Offline"),
    ),
    COLUMNS.map(([name, cell]) => el("td", { "data-name": name }, cell(table, peers))),
  );
}

function section(game, peers, fits) {
  const odd = peers.filter(isOdd).length;
  const verdict = odd ? `${odd} ${odd === 1 ? "differs" : "differ"}` : peers.length > 1 && game && "none differs";
  return el(
    "section.panel.fleet",
    el(".heading", el("h2", titleOf(game)), el(odd ? "span.alerted" : "span.quiet", [counted(peers.length, "table"), verdict].filter(Boolean).join(", "))),
    el(
      "table",
      el("thead", el("tr.label", el("th", "Table"), COLUMNS.map(([heading]) => el("th", heading)))),
      el("tbody", peers.filter(fits).map((table) => row(table, peers))),
    ),
  );
}

function titleOf(game) {
  return game ? game.split("-").map(plain).join(" ") : "Game not known";
}

export class FleetPage {
  title = "Fleet";
  #element;
  #timer;
  #closed = false;
  #tables = null;
  #fault = null;
  #everyTable = true;

  constructor(element) {
    this.#element = fill(element, el("p.empty", "Asking…"));
    this.#load();
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  async #load() {
    const answer = await ask("/api/fleet");
    if (this.#closed) return;
    this.#fault = answer.ok ? null : answer.body.message;
    if (answer.ok) this.#tables = answer.body.sort((a, b) => isOdd(b) - isOdd(a) || a.id.localeCompare(b.id, "en", { numeric: true }));
    this.#draw();
    this.#timer = setTimeout(() => this.#load(), AGAIN_MS);
  }

  #draw() {
    const tables = this.#tables ?? [];
    const fits = this.#everyTable ? Boolean : needsLook;
    const hasOdd = (game) => tables.some((table) => table.game === game && isOdd(table));
    const games = [...new Set(tables.filter(fits).map((table) => table.game))].sort((a, b) => hasOdd(b) - hasOdd(a) || titleOf(a).localeCompare(titleOf(b)));
    const choose = (everyTable) => {
      this.#everyTable = everyTable;
      this.#draw();
    };
    update(
      this.#element,
      el(".table-title", el("a.back", { href: "#" }, "‹ Floor"), el("h2", "Fleet")),
      el(".controls", choices({ [`All ${tables.length}`]: true, [`${tables.filter(needsLook).length} to look at`]: false }, this.#everyTable, choose)),
      this.#fault && el("p.fault", this.#fault),
      games.map((game) => section(game, tables.filter((table) => table.game === game), fits)),
      this.#tables && !games.length && el("p.empty", tables.length ? "No table needs a look." : "No table has been heard yet."),
      el("p.small-print", "≠ marks what differs from most tables of the same game. Each table reports on itself, so this shows drift and mistakes, and is no defence against root."),
    );
  }
}
