// One table's page.

import { el, fill, update } from "/_ui/web/dom.js";
import { ask } from "/_ui/web/live.js";
import { tags, titleOf } from "./alerts.js";
import { charts, totals } from "./figures.js";
import { when } from "./format.js";
import { picture } from "./picture.js";
import { roundHeadings, roundRow } from "./rounds.js";
import { badge, consoleLink, limits, troubles } from "./tiles.js";

const SPANS = { "8 hours": 8, "24 hours": 24, "7 days": 168, "30 days": 720 };
const LOOK_EVERY_MS = 250;
const RECORDS_EVERY_MS = 30000;

function choices(options, chosen, choose) {
  const button = ([name, value]) =>
    el("button.small", { "aria-pressed": String(value === chosen), onclick: () => choose(value) }, name);
  return el(".choices", Object.entries(options).map(button));
}

function alertLine(alert) {
  const by = alert.acknowledged_by ? ` by ${alert.acknowledged_by}` : "";
  return el(
    "li",
    el("time.quiet", when(alert.at_ms)),
    el("span", el("b", titleOf(alert)), " ", alert.message, tags(alert)),
    alert.acknowledged_ms ? el("span.quiet", `Acknowledged ${when(alert.acknowledged_ms)}${by}`) : el("span.alerted", "Open"),
  );
}

function gapLine({ journal, first, last, lost }) {
  const events = first === last ? `Event ${first}` : `Events ${first} to ${last}`;
  return el("li", `${events} of journal ${journal}: ${lost ? "the table no longer holds them" : "being asked for"}.`);
}

export class TablePage {
  #parts = {
    title: el(".table-title"),
    troubles: el("ul.troubles"),
    prompt: el("p.prompt"),
    spans: el(""),
    totals: el(".totals"),
    charts: el(".charts"),
    controls: el(".controls"),
    rounds: el(".rounds"),
    gaps: el("section.gaps"),
    history: el("ol.history"),
    fault: el("p.fault", { hidden: true }),
  };
  #hours = 24;
  #voidsOnly = false;
  // Where each page of rounds that has been turned past ended.
  #turned = [];
  #drawn = {};
  #loading = false;
  #recordsDueAt = 0;
  #timer;

  constructor(element, id) {
    this.id = id;
    const parts = this.#parts;
    fill(
      element,
      parts.title,
      parts.fault,
      parts.troubles,
      el(".now", el("", picture(id, (state) => fill(parts.prompt, state?.prompt)), parts.prompt), el(".account", parts.spans, parts.totals)),
      parts.charts,
      parts.gaps,
      el("section.panel", el(".heading", el("h2", "Rounds"), parts.controls), roundHeadings(), parts.rounds),
      el("section.panel", el(".heading", el("h2", "Alert history")), parts.history),
    );
    this.#loadRecords();
    this.#timer = setInterval(() => this.#loadRecords(), LOOK_EVERY_MS);
  }

  close() {
    clearInterval(this.#timer);
  }

  showTile(tile) {
    const back = el("a.back", { href: "#" }, "‹ Floor");
    if (!tile) return update(this.#parts.title, back, el("h2", this.id), el("span.quiet", "No such table is known."));
    const facts = [tile.title, limits(tile), tile.dealer && `Dealer ${tile.dealer}`].filter(Boolean).join(" · ");
    update(this.#parts.title, back, el("h2", tile.id), badge(tile), el("span.quiet", facts), consoleLink(tile));
    const clock = tile.clock_unsynced && el("li.mild", "The table's clock is not synchronised, so times are estimates.");
    update(this.#parts.troubles, troubles(tile).map((trouble) => el("li", trouble)), clock);
    this.#parts.prompt.parentNode.classList.toggle("stale", !tile.online);
    if (this.#isNew("tally", [tile.rounds, tile.missing, tile.lost, tile.alerts])) this.#recordsDueAt = 0;
  }

  #get(route, query) {
    return ask(`/_ui/${route}?${new URLSearchParams({ table: this.id, ...query })}`);
  }

  /** Redrawing what has not changed would lose a selection or a tooltip. */
  #isNew(part, content) {
    const [before, now] = [this.#drawn[part], JSON.stringify(content)];
    this.#drawn[part] = now;
    return before !== now;
  }

  async #loadRecords() {
    if (this.#loading || Date.now() < this.#recordsDueAt) return;
    this.#loading = true;
    this.#recordsDueAt = Date.now() + RECORDS_EVERY_MS;
    const [summary, page] = await Promise.all([
      this.#get("summary", { hours: this.#hours }),
      this.#get("rounds", { voids: this.#voidsOnly, ...this.#turned.at(-1) }),
    ]);
    this.#loading = false;
    const failed = [summary, page].find((answer) => !answer.ok);
    fill(this.#parts.fault, failed?.body.message).hidden = !failed?.status;
    if (failed) return void (this.#recordsDueAt = 0);
    if (this.#isNew("summary", { ...summary.body, to_ms: 0 })) this.#showSummary(summary.body);
    this.#showRounds(page.body);
  }

  #change(action) {
    return (value) => {
      action(value);
      this.#recordsDueAt = 0;
      this.#loadRecords();
    };
  }

  #showSummary(summary) {
    const parts = this.#parts;
    update(parts.spans, choices(SPANS, this.#hours, this.#change((hours) => (this.#hours = hours))));
    update(parts.totals, totals(summary));
    update(parts.charts, charts(summary));
    const gaps = summary.gaps.map(gapLine);
    update(parts.gaps, gaps.length > 0 && el(".panel", el(".heading", el("h2", "Missing events")), el("ul", gaps)));
    update(parts.history, summary.alerts.length ? summary.alerts.map(alertLine) : el("li.empty", "No alerts."));
  }

  #showRounds({ rounds, older }) {
    const parts = this.#parts;
    const depth = this.#turned.length;
    const turn = (name, disabled, pages) => el("button.small", { disabled, onclick: this.#change(() => (this.#turned = pages)) }, name);
    const filter = this.#change((voidsOnly) => ([this.#voidsOnly, this.#turned] = [voidsOnly, []]));
    update(
      parts.controls,
      choices({ All: false, Voids: true }, this.#voidsOnly, filter),
      turn("Newer", depth === 0, this.#turned.slice(0, -1)),
      turn("Older", !older, [...this.#turned, older]),
    );
    if (!this.#isNew("rounds", rounds)) return;
    const open = Array.from(parts.rounds.querySelectorAll("[open]"), (row) => row.dataset.round);
    fill(parts.rounds, rounds.length ? rounds.map((round) => roundRow(round, open.includes(round.id))) : el("p.empty", "No rounds."));
  }
}
