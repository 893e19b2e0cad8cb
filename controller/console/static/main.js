// Draws the page's layers from the table's state: play, then a hold, a sheet or an outage over it.

import { el, fill, lamp, update } from "/_ui/web/dom.js";
import { drawFelt } from "/_ui/web/felt.js";
import { follow } from "/_ui/web/live.js";
import { plain } from "/_ui/web/words.js";
import { command, controlsContent, fitPrompt, forgetNotice, restAdvance } from "./controls.js";
import { shieldLastTap } from "./double_tap.js";
import { keepEnrolmentInSight } from "./enrolment.js";
import { canBeSet, diceButtons, foldButton, openDice, openSeatHand, unsetHand, wantsDice } from "./entries.js";
import { holdContent } from "./hold.js";
import { listenToKeys } from "./keys.js";
import { followPicked } from "./pads.js";
import { closeAllSheets, closeOutdatedSheets, goBack, openSheet, sheetContent, topSheet } from "./sheets.js";
import { drawWith, redraw, table } from "./table.js";
import { keysWithdrawal, openWagers, openWithdrawal } from "./wagers.js";

const part = (id) => document.getElementById(id);
const LAYERS = ["outage", "sheet", "hold", "play"].map(part);

// The dealer has put a hold aside to look at the felt.
let peeking = false;
let drawnSheet;
let drawnState;

function front() {
  return LAYERS.find((layer) => !layer.hidden);
}

function peek(atFelt) {
  peeking = atFelt;
  redraw();
}

function show(id, content, draw = update) {
  part(id).hidden = !content;
  draw(part(id), content);
}

function statusContent({ station, display, devices, round }) {
  const lamps = Object.entries(devices).map(([device, online]) => lamp(plain(device), online));
  return [
    el("b.table-id", station.table),
    !display.next_dealer && el("span.title", display.title),
    el("b", round !== null && `Round ${round}`),
    el("span.dealer", display.dealer && `Dealer: ${display.dealer}`),
    display.next_dealer && el("span.next-dealer", el("span", display.next_dealer), " from the next round"),
    table.linked ? [lamps, lamp("Broker", station.broker)] : lamp("Controller", false),
  ];
}

function warningsOf({ station, display }) {
  const miscount = `The last count found the ${display.shoe ? "shoe" : "deck"} wrong. Count it again, or call a supervisor.`;
  return [display.deck_wrong && miscount, ...station.warnings].filter(Boolean);
}

function warningsContent(state) {
  const warnings = warningsOf(state);
  const readAll = () => openSheet({ title: "Warnings", body: (now) => warningsOf(now).map((text) => el("p.nothing", text)) });
  return warnings.length > 0 && el("button", { onclick: readAll }, `Warning: ${warnings.join(" ")}`);
}

function outageContent() {
  if (table.linked === false) {
    return [el("h2", "No connection to the controller"), el("p", "Stop dealing. This screen reconnects by itself.")];
  }
  const fault = table.state?.station.fault;
  return fault && [el("h2", "The table is taking no input"), el("p", fault), el("p", "Stop dealing and call a supervisor.")];
}

function drawPlay(state) {
  function onSeat(seat, spot) {
    if (canBeSet(state, `seat${seat}`) && !spot) openSeatHand(seat);
    else if (keysWithdrawal(state, seat, spot)) openWithdrawal(seat);
    else openWagers(seat, spot);
  }
  update(part("warnings"), warningsContent(state));
  update(part("controls"), controlsContent(state, () => peek(false)));
  fitPrompt();
  drawFelt(part("felt"), state, {
    onSeat: state.display.step !== "closed" && onSeat,
    handOf: (seat) => unsetHand(state, seat, command),
    buttonOf: (seat) => foldButton(state, seat, command),
    centre: wantsDice(state) && diceButtons(command),
  });
}

drawWith(() => {
  const { state } = table;
  const [wasInFront, wasSheet] = [front(), drawnSheet];
  show("outage", outageContent());
  if (state) {
    const sheet = topSheet();
    show("hold", state.held && !peeking && holdContent(state, () => peek(true)));
    // Another sheet gets new elements, so that a finger already down cannot press what takes their place.
    show("sheet", sheet && sheetContent(state), sheet === drawnSheet ? update : fill);
    drawnSheet = sheet;
    if (front() !== wasInFront && front() === part("play")) restAdvance();
    if (front() !== wasInFront || sheet !== wasSheet) shieldLastTap();
    update(part("status"), statusContent(state));
    // A tap on a sheet changes nothing on the felt behind it.
    if (front() === part("play") || state !== drawnState) drawPlay(state);
    drawnState = state;
    followPicked();
  }
  for (const layer of LAYERS) layer.inert = layer !== front();
});

function takeState(state) {
  const before = table.state;
  table.state = state;
  forgetNotice();
  if (before?.station.turn !== state.station.turn) restAdvance();
  // A new flag must be seen, and whatever was being entered was meant for the table as it stood before.
  if (JSON.stringify(before?.display.flags) !== JSON.stringify(state.display.flags)) {
    peeking = false;
    closeAllSheets();
  }
  closeOutdatedSheets(state);
  if (!before?.station.enrolment) keepEnrolmentInSight(state);
  redraw();
}

function takeLink(linked) {
  table.linked = linked;
  closeAllSheets();
  if (table.state) keepEnrolmentInSight(table.state);
}

listenToKeys(front, (key) => {
  if (front() === part("sheet")) {
    if (topSheet().onKey?.(key)) return true;
    if (key !== "Escape") return false;
    goBack();
    return true;
  }
  const typesDice = front() === part("play") && table.state && wantsDice(table.state) && /^\d$/.test(key);
  if (typesDice) openDice(key);
  return typesDice;
});
document.addEventListener("contextmenu", (event) => event.preventDefault());
follow("/_ui/feed", takeState, takeLink);
