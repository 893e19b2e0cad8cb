// Teaching the table a deck's IDs, card by card, while it is closed.

import { card } from "/_ui/web/cards.js";
import { el } from "/_ui/web/dom.js";
import { attempt, choices, closeAllSheets, confirm, openSheet } from "./sheets.js";
import { signOff } from "./sign_off.js";
import { table } from "./table.js";

const aim = { route: "/_ui/enrolment" };

export function openEnrolment() {
  if (table.state.station.enrolment) return openProgress();
  const start = (verb, deck) => () => signOff({ title: `Enrol the deck ${deck}`, command: `${verb} ${deck}`, aim, onDone: openProgress });
  const items = (deck) => [
    { label: deck, note: "Cards only", choose: start("start", deck) },
    { label: `${deck} and its cut card`, note: "The cut card goes last", choose: start("start-with-cut", deck) },
  ];
  openSheet({ title: "Which deck is being replaced?", body: ({ station }) => choices(station.decks.flatMap(items)) });
}

function openProgress() {
  let begun = false;
  closeAllSheets();
  openSheet({
    title: "Enrolling a deck",
    lasts({ station }) {
      // The answer to the start can come before the state that shows it.
      begun ||= station.enrolment !== null;
      return !begun || station.enrolment !== null;
    },
    body: ({ station }) => station.enrolment && progress(station.enrolment),
    actions: ({ station }) => [
      el("button.danger", { onclick: () => attempt("cancel", aim) }, "Abandon"),
      el("button", { onclick: () => attempt("undo", aim, () => {}), disabled: !station.enrolment?.done }, "Undo"),
      confirm("Save", () => signOff({ title: "Save the deck", command: "save", aim }), station.enrolment?.wanted === null),
    ],
  });
}

function progress({ deck, wanted, done, total, prompt, notice }) {
  return el(
    ".enrolment",
    wanted && card(wanted === "cut" ? null : wanted),
    el("h3", prompt),
    el("progress", { value: done, max: total }),
    el("p.quiet", `${deck}: ${done} of ${total}`),
    el("p.problem", { role: "alert" }, notice),
  );
}
