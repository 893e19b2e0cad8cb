// The players' screen at a baccarat table. It only listens: nothing here can send the table a command.

import { card } from "/_ui/web/cards.js";
import { el, fill, update } from "/_ui/web/dom.js";
import { follow } from "/_ui/web/live.js";
import { SIDES, drawRoad } from "/_ui/web/roads.js";
import { plain, range, spotLabel } from "/_ui/web/words.js";

const STAGES = { over: "Shuffling", burn: "New shoe", play: "Place your bets", last: "One more coup" };
const roads = [...document.querySelectorAll("[data-road]")];

let state = null;
let linked = false;

function draw() {
  const shoe = state?.display.shoe;
  document.body.classList.toggle("stale", !linked);
  update(document.getElementById("heading"), heading(shoe));
  if (!shoe) return;
  update(document.getElementById("coup"), coup(shoe));
  update(document.getElementById("counts"), counts(shoe.coups));
  update(document.getElementById("limits"), limits(state.display));
  roads.forEach(road);
}

/** A coup is in play that is not yet on the roads. */
function isDealing() {
  return state.round !== null && (state.display.step === "deal" || state.held);
}

function heading(shoe) {
  const numbers = shoe?.number > 0 && `Shoe ${shoe.number} · Coup ${shoe.coups.length + Number(isDealing())}`;
  return [el("h1", state?.display.title ?? "Baccarat"), el("p.status", { role: "status" }, status(shoe)), el("p.numbers", numbers)];
}

function status(shoe) {
  if (!linked) return "Waiting for the table";
  if (!shoe) return "This game has no scoreboard";
  if (state.display.step === "closed") return "Table closed";
  if (state.held) return "One moment, please";
  if (state.display.step === "deal") return "No more bets";
  if (state.round === null) return STAGES[shoe.stage];
  return shoe.stage === "last" ? "End of shoe" : shoe.cut ? "One more coup" : "";
}

/** The cards that are being dealt, or else the last coup's. */
function coup(shoe) {
  if (shoe.coups.length === 0 && state.round === null) {
    return shoe.first_card && shoe.stage !== "over" && el(".first", el("h2", "First card"), card(shoe.first_card));
  }
  const [hands, winner] = isDealing() ? [state.cards, null] : [shoe.last_coup, SIDES[shoe.coups.at(-1)[0]]];
  const side = (name) => {
    const cards = hands[name] ?? [];
    return el(
      `.side.${name}${winner && ![name, "tie"].includes(winner) ? ".lost" : ""}`,
      { "aria-label": plain(name) },
      el("h2", plain(name), el("b", cards.length > 0 && String(total(cards)))),
      el(".cards", cards.map(card)),
    );
  };
  return [side("player"), side("banker"), el(`p.result.${winner ?? ""}`, winner && (winner === "tie" ? "Tie" : `${plain(winner)} wins`))];
}

function total(cards) {
  return cards.reduce((sum, [rank]) => sum + "A23456789".indexOf(rank) + 1, 0) % 10;
}

function counts(coups) {
  const row = (kind, label, counted) => el(`p.${kind}`, el("i"), el("span", label), el("b", String(coups.filter(counted).length)));
  return [
    ..."BPT".split("").map((letter) => row(SIDES[letter], plain(SIDES[letter]), (each) => each[0] === letter)),
    row("banker.pair", "Banker pair", (each) => each.includes("b")),
    row("player.pair", "Player pair", (each) => each.includes("p")),
  ];
}

function limits(display) {
  const rows = Object.entries(display.limits).map(([spot, pair]) => el("p", el("span", spotLabel(display, spot)), el("b", range(pair, display.currency))));
  return rows.length > 0 && [el("h2", "Limits"), ...rows];
}

/** A road has six rows of square cells, and as many columns as then fit. */
function road(box) {
  const coups = state?.display.shoe?.coups ?? [];
  const width = Math.max(1, Math.round((6 * box.clientWidth) / box.clientHeight));
  const drawn = `${width} ${coups}`;
  if (box.dataset.drawn === drawn) return;
  box.dataset.drawn = drawn;
  fill(box, drawRoad(box.dataset.road, coups, width)).firstChild.setAttribute("preserveAspectRatio", "none");
}

addEventListener("resize", () => roads.forEach(road));
follow(
  "/_ui/feed",
  (value) => draw((state = value)),
  (up) => draw((linked = up)),
);
draw();
