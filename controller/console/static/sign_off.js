// Asks a supervisor for a name and a PIN, and sends one command with them.

import { el } from "/_ui/web/dom.js";
import { ask } from "/_ui/web/live.js";
import { askText, Entry, picker, readout } from "./pads.js";
import { attempt, closeSheet, confirm, openSheet } from "./sheets.js";
import { redraw } from "./table.js";

// A PIN that was typed and left must not wait for the next person.
const PIN_KEPT_MS = 20000;

class Pin extends Entry {
  constructor() {
    super(/^\d{0,12}$/);
  }

  set(text) {
    clearTimeout(this.timer);
    if (text) this.timer = setTimeout(() => this.set(""), PIN_KEPT_MS);
    super.set(text);
  }
}

/** `aim` is from thisTurn or thisRound. With `takesReason`, the supervisor may add words to the command. */
export async function signOff({ title, command, aim, takesReason = false, onDone }) {
  const pin = new Pin();
  let names = [];
  let picked = -1;
  let reason = "";

  function submit() {
    const fields = { ...aim, supervisor: names[picked], pin: pin.text };
    pin.text = "";
    attempt(`${command} ${reason}`, fields, onDone);
  }

  function askReason() {
    const then = (text) => {
      reason = text;
      closeSheet();
    };
    askText({ title: "The reason goes to the floor. Name no card.", label: "Reason", longest: 200, then });
  }

  const sheet = openSheet({
    title,
    lasts: (state) => aim?.turn === undefined || state.station.turn === aim.turn,
    body: () =>
      el(
        ".columns",
        picker(names.map((label) => ({ label })), picked, (index) => (picked = index)),
        el(
          ".column",
          readout(picked < 0 ? "Pick your name" : `PIN of ${names[picked]}`, "•".repeat(pin.text.length)),
          el("p.quiet", "This needs a supervisor, and is recorded under their name."),
          takesReason && el("button.reason", { onclick: askReason }, reason || "Add a reason"),
        ),
        pin.keypad(),
      ),
    actions: () => confirm("Confirm", submit, picked >= 0 && pin.text.length >= 4),
  });

  const answer = await ask("/_ui/supervisors");
  names = answer.ok ? answer.body : [];
  picked = names.length === 1 ? 0 : -1;
  if (names.length === 0) sheet.problem = answer.body.message ?? "This table has no supervisors. Run: tablectl supervisor add";
  redraw();
}
