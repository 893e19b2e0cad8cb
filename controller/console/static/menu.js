// The menu, and the commands of a shift.

import { el } from "/_ui/web/dom.js";
import { money, plain, seatNumbers } from "/_ui/web/words.js";
import { openEnrolment } from "./enrolment.js";
import { canBeSet, openDealerHand } from "./entries.js";
import { voidRound } from "./hold.js";
import { Amount, askText, picker } from "./pads.js";
import { openRecall } from "./recall.js";
import { attempt, choices, closeSheet, confirm, openSheet } from "./sheets.js";
import { signOff } from "./sign_off.js";
import { thisRound, units } from "./table.js";

export function openMenu() {
  openSheet({ title: "Menu", body: (state) => choices(dealerItems(state)) });
}

function dealerItems(state) {
  const { display } = state;
  return [
    { label: "Change dealer", note: display.dealer ?? "Nobody is named", choose: openDealer },
    {
      label: state.round === null ? "Count the deck" : "Count the stub",
      note: display.count_due ? "Due now" : "Between rounds, or in the last payout",
      disabled: !display.can_count,
      choose: () => attempt("count", thisRound()),
    },
    { label: "Reopen betting", note: "Until the first card", disabled: !display.can_reopen, choose: () => attempt("reopen", thisRound()) },
    { label: "Recall", note: "The last rounds, and corrections", choose: openRecall },
    {
      label: "Supervisor",
      note: "Open, close, limits, seats, void",
      choose: () => openSheet({ title: "Supervisor", body: (now) => choices(supervisorItems(now)) }),
    },
  ];
}

function supervisorItems(state) {
  const closed = state.display.step === "closed";
  const inRound = state.round !== null;
  return [
    closed
      ? { label: "Open the table", choose: openTable }
      : { label: "Close the table", note: "Between rounds", disabled: inRound, choose: closeTable },
    { label: "Limits", note: "From the next round", choose: openLimits },
    { label: "Seats", note: "Turn a seat's sensors off or on", disabled: inRound, choose: openSeats },
    { label: "Void round", note: "With nothing flagged", kind: "danger", disabled: !inRound, choose: voidRound },
    state.station.decks.length > 0 && { label: "Enrol a deck", note: "While the table is closed", disabled: !closed, choose: openEnrolment },
    canBeSet(state, "dealer") && { label: "Set dealer's hand", note: "Overrule the house way", choose: openDealerHand },
  ];
}

export function openTable() {
  signOff({ title: "Open the table", command: "open" });
}

function closeTable() {
  signOff({ title: "Close the table", command: "close" });
}

function openDealer() {
  askText({ title: "Who is dealing?", label: "Name", longest: 40, isName: true, then: (name) => attempt(`dealer ${name}`) });
}

function openSeats() {
  const choice = (display, seat) => {
    const [now, wanted] = display.seats_off.includes(seat) ? ["off", "on"] : ["on", "off"];
    const choose = () => signOff({ title: `Turn seat ${seat} ${wanted}`, command: `seat ${seat} ${wanted}` });
    return { label: `Seat ${seat} is ${now}`, note: `Turn it ${wanted}`, kind: now === "off" ? "danger" : "", choose };
  };
  openSheet({ title: "Seats", body: ({ display }) => choices(seatNumbers(display).map((seat) => choice(display, seat))) });
}

/** One row for each limit, since spots that must be equal share theirs. */
function limitRows({ spots, limits, currency }) {
  const rows = new Map();
  for (const { name, label, limit_key: key } of spots) {
    const note = limits[name]?.map((cents) => money(cents, currency)).join("–");
    rows.set(key, { key, label: key === name ? label : plain(key), note });
  }
  return [...rows.values()];
}

function openLimits() {
  const amount = new Amount();
  let picked = 0;
  let least = null;

  function startOver(index) {
    [picked, least, amount.text] = [index, null, ""];
  }

  function enter(display) {
    const { currency } = display;
    if (least === null) {
      least = amount.cents;
      amount.set("");
      return;
    }
    const { key, label } = limitRows(display)[picked];
    const title = `${label}: ${money(least, currency)} to ${money(amount.cents, currency)}`;
    const command = `limits ${key} ${units(least)} ${units(amount.cents)}`;
    startOver(picked);
    signOff({ title, command, onDone: closeSheet });
  }

  openSheet({
    title: "Limits, from the next round",
    body: ({ display }) =>
      el(
        ".columns",
        picker(limitRows(display), picked, startOver),
        amount.pad(least === null ? "Minimum" : `From ${money(least, display.currency)}. Maximum`, display.currency),
      ),
    actions: ({ display }) => confirm(least === null ? "Next" : "Enter", () => enter(display), amount.cents > 0),
  });
}
