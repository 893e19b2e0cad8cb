// Calling a misdeal, the screen of a held round, and its rulings.

import { card } from "/_ui/web/cards.js";
import { el } from "/_ui/web/dom.js";
import { payoutLine } from "/_ui/web/payout.js";
import { plain } from "/_ui/web/words.js";
import { attempt, choices, openSheet, whileThisRound } from "./sheets.js";
import { signOff } from "./sign_off.js";
import { table, thisRound, thisTurn } from "./table.js";
import { lacksStake, openWagers } from "./wagers.js";

const CALLS = [
  ["exposed_card", "Exposed card", "A card was seen that should not be"],
  ["wrong_count", "Wrong count", "A hand has too many cards, or too few"],
  ["misplaced_card", "Misplaced card", "A card went to the wrong place"],
  ["cards_differ", "Cards differ", "The felt does not match the screen"],
  ["other", "Something else", "Hold the round for a supervisor"],
];
const RULINGS = {
  resume: ["Resume", "Play on from here", () => rule("Resume the round", "resume")],
  identify: ["Identify card", "Key in the unread card", openIdentify],
  "void-seat": ["Void a seat", "Return one seat's wagers", openVoidSeat],
  void: ["Void round", "Return all unpaid wagers", voidRound],
};

export function openMisdeal() {
  const aim = thisRound();
  openSheet({
    title: "What went wrong?",
    lasts: whileThisRound(),
    body: () => choices(CALLS.map(([kind, label, note]) => ({ label, note, choose: () => attempt(`call ${kind}`, aim) }))),
  });
}

function rule(title, ruling, takesReason = true) {
  signOff({ title, command: `rule ${ruling}`, aim: thisTurn(), takesReason });
}

export function voidRound() {
  rule(`Void round ${table.state.round}`, "void");
}

function openVoidSeat() {
  const choice = (seat) => ({ label: `Seat ${seat}`, key: seat, choose: () => rule(`Void seat ${seat}`, `void-seat ${seat}`) });
  openSheet({ title: "Void which seat?", lasts: whileThisRound(), body: ({ display }) => choices(display.dealt_in.map(choice)) });
}

function openIdentify() {
  // The title must not name the card, which players may be able to see from where they sit.
  const button = (code) => el("button.pick", { onclick: () => rule("Identify the card", `identify ${code}`, false) }, card(code));
  const deck = [..."shdc"].flatMap((suit) => [..."A23456789TJQK"].map((rank) => rank + suit));
  openSheet({
    title: "Which card is it? Shield the screen.",
    lasts: whileThisRound(),
    body: () => el(".deck", deck.map(button)),
    actions: () => button("Jk"),
  });
}

function flagItem(state, { kind, message, seat }) {
  const wins = state.display.payout?.wagers.filter((wager) => wager.seat === seat && wager.outcome === "win");
  return el(
    "li",
    el("div", el("h3", plain(kind)), el("p", message)),
    kind === "large_win" && [
      el(".cards", state.cards[`seat${seat}`]?.map(card)),
      el("ol.lines", wins?.sort((a, b) => b.odds - a.odds).slice(0, 1).map((wager) => payoutLine(wager, state.display, { withHand: true }))),
    ],
  );
}

export function holdContent(state, showFelt) {
  const { flags, rulings } = state.display;
  const wins = flags.filter((flag) => flag.kind === "large_win");
  const onlyWins = wins.length === flags.length;
  const unvalued = wins.find((flag) => lacksStake(state, flag.seat));
  const ruling = (name) => {
    const [label, note, choose] = RULINGS[name];
    return { label, note, choose, kind: name === "void" ? "danger" : "" };
  };
  return [
    el(
      `header.${onlyWins ? "verify" : "stop"}`,
      el("div", el("h2", onlyWins ? "Verify before paying" : `Round ${state.round} is held`), el("p", state.prompt)),
      el("button", { "data-key": "0", onclick: showFelt }, "Show felt"),
    ),
    el("ul.flags", flags.map((flag) => flagItem(state, flag))),
    choices([
      unvalued && { label: "Key the stake", note: `Seat ${unvalued.seat}`, choose: () => openWagers(unvalued.seat) },
      ...rulings.map(ruling),
    ]),
  ];
}
