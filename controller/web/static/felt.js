// The felt from the dealer's side: seat 1 on the left, and the house's cards nearest. Link felt.css with it.

import { card, chip, slots } from "./cards.js";
import { coupCentre } from "./coup.js";
import { el, update } from "./dom.js";
import { payoutLine, termsOf } from "./payout.js";
import { isBank, limitsOf, money, ordinal, plain, seatNumbers, sharedRow, spotLabel } from "./words.js";

const PILES = ["burn", "discard", "stacks", "stub", "extra", "carried", "unplaced"];
const MOST_NAMED = 6;
// The ways to draw the felt, roomiest first: a layout, and the scale of its cards and chips.
const FITS = [
  ...[1, 0.92].map((scale) => ["roomy", scale]),
  ...[1, 0.92, 0.84].map((scale) => ["dense", scale]),
  ...[1, 0.88, 0.76, 0.62, 0.48].map((scale) => ["dense tight", scale]),
];
const lastFits = new WeakMap();
const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => fit(target)));

/**
 * Draw a `state` message into `element`, which needs a width and a height: the felt scales to fill it.
 * A page that takes input may give onSeat(seat, spot), handOf(seat) to stand in for a seat's cards,
 * buttonOf(seat) to go at its foot, and `centre`.
 */
export function drawFelt(element, state, { centre, ...input } = {}) {
  const { display } = state;
  element.classList.add("felt");
  resizes.observe(element);
  const [scrolled, drawn] = [scrollOf(element), element.innerHTML];
  update(
    element,
    el(
      `.cloth.${display.step}${display.coup ? ".no-hands" : ""}`,
      hasSeats(state) && el(".seats", seatNumbers(display).map((number) => seat(state, number, input))),
      el(".centre", centre || houseCards(state) || notice(state)),
    ),
  );
  if (element.innerHTML !== drawn) fit(element, scrolled);
}

/** Seats that have no hands, no sensors and no wagers have nothing to show. */
function hasSeats({ display, devices }) {
  return !display.coup || "sensors" in devices || display.chips.length > 0 || returns(display).length > 0;
}

/**
 * Take the roomiest way of drawing in which everything fits. Print stops shrinking at the page's --least-print.
 * If even the last is too large, a seat's list scrolls, and says so.
 */
function fit(element, scrolled = scrollOf(element)) {
  const spills = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  const boxes = [...element.querySelectorAll(".cloth, .seat, .lines, .spots, .line, .centre")];
  const seats = [...element.querySelectorAll(".seat")];
  for (const seat of seats) seat.classList.remove("more");
  function fits(index) {
    lastFits.set(element, index);
    const [layout, scale] = FITS[index];
    element.dataset.layout = layout;
    element.style.setProperty("--fit", scale);
    return !boxes.some(spills);
  }
  // Each try lays the felt out, and a card or a chip seldom changes the answer. So the search starts at the last one.
  let index = lastFits.get(element) ?? 0;
  while (index > 0 && fits(index - 1)) index--;
  for (; index < FITS.length; index++) if (fits(index)) return;
  const isCut = (list) => list.scrollHeight > list.clientHeight + 1;
  for (const seat of seats) seat.classList.toggle("more", [...seat.querySelectorAll(".lines, .spots")].some(isCut));
  for (const [list, top] of scrolled) list.scrollTop = top;
}

function scrollOf(element) {
  return [...element.querySelectorAll(".more > *")].map((list) => [list, list.scrollTop]);
}

function seat(state, number, { onSeat, handOf, buttonOf }) {
  const { display } = state;
  const place = `seat${number}`;
  const chips = display.chips.filter((each) => each.seat === number);
  const atSeat = (each) => each.seat === number;
  const [toReturn, toPay] = [returns(display).filter(atSeat), display.payout?.wagers.filter(atSeat)];
  const dealtIn = display.dealt_in.includes(number);
  const banks = display.bank?.seat === number;
  const idle = !banks && (state.round === null ? (isVoid(display) ? toReturn : chips).length === 0 : !dealtIn);
  const isReturned = isVoid(display) || (toReturn.length > 0 && !chips.some((each) => each.state === "live"));
  const hasSpots = !toPay && !isReturned && (!banks || chips.length > 0 || state.round === null);
  const kinds = { idle, in: dealtIn, next: state.next === place, banks, "given-up": display.given_up?.includes(number) };
  const tappable = onSeat && {
    role: "button",
    tabindex: 0,
    "data-key": number,
    onclick: ({ target }) => target.closest("button") || onSeat(number, target.closest("[data-spot]")?.dataset.spot),
  };
  return el(
    `section.seat.${Object.keys(kinds).filter((kind) => kinds[kind]).join(".")}`,
    { "aria-label": `Seat ${number}`, ...tappable },
    el("header", el("b.number", number), el("span.standing", standing(state, number, chips)), tick(display, place)),
    banks && el("p.banker", el("b", "Banker"), " ", `House bets ${money(display.bank.cents, display.currency)}`),
    handOf?.(number) || (!isVoid(display) && !display.coup && hand(state, place)),
    display.entries.hands?.[place]?.foul && el("b.foul", "Foul"),
    caption(display, place),
    (toPay || toReturn.length > 0) && lines(state, [...toReturn, ...(toPay ?? [])], toPay ? chips : []),
    hasSpots && el(".spots", display.spots.map((each) => spot(display, number, each, chips))),
    buttonOf?.(number),
  );
}

/** The line that begins each visit to a seat. Where all the losses are taken first, a seat may have two. */
function visits({ payout }) {
  return (payout?.wagers ?? []).filter((wager, index, all) => wager.seat !== all[index - 1]?.seat || isBank(wager));
}

/** Terms that several of a seat's wins share are given once, below them. */
function lines({ display, phase, round }, wagers, chips) {
  const terms = wagers.map((wager) => termsOf(wager, display));
  const shared = terms.find((each, index) => each && terms.indexOf(each) < index);
  const turns = visits(display);
  const later = wagers.filter((wager) => turns.includes(wager)).slice(1);
  return el(
    "ol.lines",
    { "data-identity": `${round} ${phase}` },
    wagers.map((wager, index) => [
      later.includes(wager) && el("li.then", `Do ${ordinal(turns.indexOf(wager) + 1)}`),
      payoutLine(wager, display, { starred: terms[index] === shared }),
    ]),
    shared && el("li.terms", `* ${shared}`),
    staying(display, chips, wagers),
  );
}

/** The chips that a void or a ruling has left to hand back, as the lines of a payout. */
function returns(display) {
  return (display.returns ?? []).map(({ seat, spot, cents }) => ({ seat, spot, cents, outcome: "void" }));
}

function isVoid(display) {
  return display.step === "bet" && returns(display).length > 0;
}

/** The wagers of a later stage, which the dealer must leave where they are. */
function staying(display, chips, lines) {
  const later = chips.filter((each) => each.state === "live" && !lines.some((wager) => wager.spot === each.spot));
  return later.map((each) => el("li.stays", `${spotLabel(display, each.spot)} stays`));
}

/** The antennas have seen the place's cards where they belong. */
function tick(display, place) {
  return display.confirmed?.includes(place) && el("span.tick", { role: "img", "aria-label": "cards confirmed" });
}

function standing({ display, next }, number, chips) {
  if (next === `seat${number}`) return "Next card";
  const turn = visits(display).findIndex((wager) => wager.seat === number);
  if (turn >= 0) return el(turn === 0 ? "span.first" : "span", `Do ${ordinal(turn + 1)}`);
  if (chips.some((each) => each.state === "folded") || display.given_up?.includes(number)) return "Folded";
  if (display.taking_back?.includes(number)) return "Takes back";
  if (display.keyed_folds?.includes(number)) return display.may_check ? "Checks" : "Folds";
  if (!display.dealt_in.includes(number)) return display.seats_off.includes(number) ? "Sensors off" : "";
  const plays = display.bank?.seat === number || chips.some((each) => each.state === "live" || each.state === "paid");
  return plays ? !display.coup && "Dealt in" : "Returned";
}

function spot(display, seat, { name, label, decision }, chips) {
  const down = chips.find((each) => each.spot === name && each.state !== "paid");
  const toDecide = display.dealt_in.includes(seat) && display.deciding === name && !chips.some((each) => each.state === "folded");
  const keyedFold = toDecide && display.keyed_folds?.includes(seat);
  const isOut = keyedFold || (toDecide && display.taking_back?.includes(seat));
  const asked = toDecide && !isOut && (down?.state === "live") === Boolean(display.withdrawing);
  const last = display.same_bets?.find((each) => each.seat === seat && each.spot === name);
  return el(
    `.spot.${isOut ? "folded" : (down?.state ?? "empty")}${decision ? ".decision" : ""}${asked ? ".asked" : ""}`,
    { "data-spot": name },
    down?.state === "stray" ? el("span.ring", "×") : down ? chip(down.cents) : el("span.ring"),
    (down?.keyed || keyedFold) && el("span.keyed", "keyed"),
    last && el("span.last", `${money(last.cents, display.currency)}?`),
    el("span.name", label, down?.state === "stray" && el("b", " Hand back")),
  );
}

function hand(state, place) {
  const setting = state.display.entries.hands?.[place];
  if (setting) {
    const part = (name, codes) => el(`.cards.${name}`, codes.map(card), el("span.name", plain(name)));
    return el(".hand.set", part("high", setting.high), part("low", setting.low));
  }
  const cards = slots(state, place);
  const rows = cards.length > 5 ? [cards.slice(0, 4), cards.slice(4)] : [cards];
  return el(".hand", rows.map((row) => el(".cards", row)));
}

function caption(display, place) {
  const parts = display.captions[place]?.replace(/^foul: /, "").split(/; | \/ /) ?? [];
  // Where a seat has several hands there is room only for the kind of each.
  const lines = parts.length > 1 ? parts.map((part) => part.split(",")[0]) : parts;
  // A side bet often names the same hand as the main game, and that is said once.
  const said = lines.filter((line, index) => index < 2 || !lines.slice(0, index).includes(line));
  return said.length > 0 && el("p.caption", said.map((line) => el("span", plain(line))));
}

function houseCards(state) {
  const { display } = state;
  const places = Object.keys(display.places).filter((place) => !place.startsWith("seat"));
  const piles = places.filter((place) => PILES.includes(place));
  if (display.count || display.step === "closed" || isVoid(display)) return null;
  // A count that ends a shoe has a result to show.
  if (display.counted && display.shoe?.stage === "over") return null;
  if (display.coup) return coupCentre(state, piles.map((place) => pile(state, place)));
  if (places.length === 0) return null;
  const inFigure = display.figure?.rows.flat().filter(Boolean).map(([place]) => place) ?? [];
  const hands = places.filter((place) => !inFigure.includes(place) && !PILES.includes(place));
  return [
    display.entries.start &&
      el(".place", el("b.dice", display.entries.dice), el("h3", "Start: ", el("span", plain(display.entries.start)))),
    display.counted?.correct && el(".place", el("h3", "Stub count"), el("b", "Correct")),
    display.figure && figure(state, [...new Set(inFigure)]),
    hands.map((place) => houseHand(state, place)),
    piles.map((place) => pile(state, place)),
  ];
}

function houseHand(state, place) {
  const setting = state.display.entries.hands?.[place];
  return el(
    `section.place.beside${state.next === place ? ".next" : ""}`,
    { "aria-label": plain(place) },
    hand(state, place),
    el(
      ".legend",
      el("h3", plain(place), tick(state.display, place)),
      caption(state.display, place),
      setting && el("p.rule", setting.rule ? `House way. ${plain(setting.rule)}` : `Set by ${setting.by}`),
    ),
  );
}

function figure(state, places) {
  const { title, rows } = state.display.figure;
  // A card that a later deal brings has its outline already.
  const cardAt = ([place, index]) => slots(state, place)[index] ?? el("span.card.slot");
  const shared = sharedRow(state.display);
  return el(
    `section.place.beside${places.includes(state.next) ? ".next" : ""}`,
    { "aria-label": title },
    shared.length > 0
      ? el(".hand.shared", places.map((place) => el(".cards", shared.filter(([name]) => name === place).map(cardAt))))
      : el(".figure", rows.map((row) => el(".cards", row.map((cell) => el("span", cell && cardAt(cell)))))),
    el(".legend", el("h3", title, places.every((place) => tick(state.display, place)) && tick(state.display, places[0])), places.map((place) => caption(state.display, place))),
  );
}

function pile(state, place) {
  const [planned, drawn] = state.display.places[place];
  return el(
    `section.place${state.next === place ? ".next" : ""}`,
    el(".cards", state.next === place || !drawn ? slots(state, place)[drawn] : card()),
    el("h3", `${plain(place)} ${planned ? `${drawn}/${planned}` : drawn}`),
  );
}

/** What is printed on the cloth when no cards lie on it. */
function notice({ display }) {
  if (display.count) {
    const [counted, expected] = display.count;
    return el(".notice", el("h2.count", expected === null ? counted : `${counted} of ${expected}`), el("p", "cards counted"));
  }
  if (display.counted && display.step !== "closed") return countResult(display.counted, display.shoe ? "Shoe" : "Deck");
  if (isVoid(display)) return el(".notice", el("h2.wrong", "Round void"), el("p", `Return these wagers${display.coup ? "" : ", folded ones too"}.`));
  const limits = limitsOf(display).map((text) => el("span", text));
  return el(".notice", el("h2", display.step === "closed" ? "Table closed" : display.title), el("p", limits));
}

function countResult({ correct, actual, expected, missing, doubled }, whole) {
  const named = (title, codes) =>
    codes?.length > 0 &&
    el(".cards", title, codes.slice(0, MOST_NAMED).map(card), codes.length > MOST_NAMED && `and ${codes.length - MOST_NAMED} more`);
  return el(
    ".notice",
    el(correct ? "h2" : "h2.wrong", `${whole} ${correct ? "complete" : "is wrong"}: ${actual}${expected === null ? "" : ` of ${expected}`}`),
    el(".faults", named("Missing", missing), named("Doubled", doubled)),
  );
}
