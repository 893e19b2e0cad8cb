// The table as it really is: every card face up, and each chip where the visitor put it.

import { card, chip } from "/_ui/web/cards.js";
import { el, update } from "/_ui/web/dom.js";
import { plain, seatNumbers } from "/_ui/web/words.js";

const MOST_SHOWN = 7;

/** onSpot(seat, spot) hears each tap. */
export function drawReal(element, scene, onSpot) {
  const { display } = scene.state;
  const house = Object.entries(scene.cards).filter(([place]) => !place.startsWith("seat"));
  update(
    element,
    el(
      display.spots.length > 4 ? ".cloth.dense" : ".cloth",
      el(".seats", seatNumbers(display).map((number) => seat(scene, number, onSpot))),
      el(".centre", house.map(pile)),
    ),
  );
}

function seat(scene, number, onSpot) {
  const cards = scene.cards[`seat${number}`] ?? [];
  const rows = cards.length > 5 ? [cards.slice(0, 4), cards.slice(4)] : [cards];
  return el(
    scene.state.next === `seat${number}` ? "section.seat.next" : "section.seat",
    el("header", el("b.number", number)),
    el(".hand", rows.map((row) => el(".cards", row.map(card)))),
    el(".spots", scene.state.display.spots.map((each) => spot(scene, number, each, onSpot))),
  );
}

function spot({ chips, state }, number, { name, label, decision }, onSpot) {
  const [, , cents] = chips.find(([at, on]) => at === number && on === name) ?? [number, name, 0];
  const asked = state.display.deciding === name && state.display.dealt_in.includes(number);
  return el(
    `button.spot${decision ? ".decision" : ""}${asked ? ".asked" : ""}`,
    { "aria-label": `Seat ${number} ${label}`, onclick: () => onSpot(number, name) },
    cents === 0 ? el("span.ring") : chip(cents),
    el("span.name", label),
  );
}

function pile([place, cards]) {
  return el("section.place", el(".cards", cards.slice(-MOST_SHOWN).map(card)), el("h3", plain(place)));
}
