// The keyboard. A key presses whatever carries it as `data-key` on the screen in front.

const STEPS = { "+": 1, ArrowRight: 1, ArrowLeft: -1 };
const KEYPAD = { NumpadDecimal: ".", NumpadSubtract: "Escape" };
const FOCUSABLE = "button:enabled, [tabindex]";

/** front() gives the element in front. special(key) has first refusal, and says whether it used the key. */
export function listenToKeys(front, special) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const layer = front();
    // A key that is held down must not press twice.
    const bounced = event.repeat && event.key === "Enter";
    if (bounced || special(keyOf(event)) || press(layer, keyOf(event))) event.preventDefault();
  });
  // Otherwise Enter would press the button last touched, where the dealer expects Advance.
  document.addEventListener("click", () => document.activeElement?.blur(), true);
}

/** The keypad gives digits whether or not Num Lock is on. */
function keyOf({ code, key }) {
  return KEYPAD[code] ?? /^Numpad(\d)$/.exec(code)?.[1] ?? key;
}

function press(layer, key) {
  const focusable = [...layer.querySelectorAll(FOCUSABLE)];
  const focused = focusable.indexOf(document.activeElement);
  if (key in STEPS) {
    const next = focused < 0 && STEPS[key] < 0 ? -1 : focused + STEPS[key];
    focusable.at(next % focusable.length)?.focus();
    return true;
  }
  const chosen = key === "Enter" && focusable[focused];
  const target = chosen || [...layer.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  target?.click();
  return Boolean(target);
}
