// Times a page from a tap, or from its address being opened, to the layout of the last change that follows.
{
  const QUIET_MS = 40;
  // A page's pauses and refreshes are put off, so that none of them is taken for the answer to a tap.
  const [SHORTEST_PAUSE_MS, LONGEST_GUARD_MS] = [300, 600];
  const { setTimeout: later, clearTimeout: cancel, fetch: send, EventSource: Feed } = window;
  const paused = new Map();
  let [changed, awaited, answered] = [0, 0, 0];

  window.setTimeout = (action, ms, ...values) => {
    if (!(ms >= SHORTEST_PAUSE_MS)) return later(action, ms, ...values);
    const id = later(() => {});
    paused.set(id, { action, ms });
    return id;
  };
  window.clearTimeout = (id) => paused.delete(id) || cancel(id);
  window.fetch = (...request) => {
    awaited++;
    return send(...request).finally(() => awaited--);
  };
  window.EventSource = class extends Feed {
    constructor(url) {
      super(url);
      awaited++;
      this.addEventListener("message", () => awaited--, { once: true });
    }
  };
  new MutationObserver(() => {
    document.documentElement.getBoundingClientRect();
    changed = performance.now();
    answered ||= changed;
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  window.whenStill = async () => {
    let before;
    do {
      before = awaited ? null : changed;
      await new Promise((then) => later(then, QUIET_MS));
    } while (awaited || before !== changed || document.readyState !== "complete");
    return changed;
  };

  const wordsOf = (button) =>
    button.ariaLabel ?? [...button.childNodes].filter((part) => part.nodeName !== "KBD").map((part) => part.textContent).join("");

  /** `target` is how a button's label starts, or a selector that starts with "#". Gives the times of the first change and the last. */
  window.timeTap = async (target) => {
    await whenStill();
    for (const [id, { action, ms }] of [...paused]) if (ms <= LONGEST_GUARD_MS && paused.delete(id)) action();
    const front = document.querySelector("main > :not([inert], [hidden])");
    const buttons = [...front.querySelectorAll("button:enabled")];
    const button = target.startsWith("#") ? document.querySelector(target) : buttons.find((each) => wordsOf(each).trim().startsWith(target));
    if (!button) throw new Error(`There is no ${target} among: ${buttons.map(wordsOf).join(", ")}`);
    await new Promise((then) => requestAnimationFrame(() => later(then)));
    const began = performance.now();
    answered = 0;
    button.click();
    const taken = (await whenStill()) - began;
    if (taken < 0) throw new Error(`${target} changed nothing.`);
    const refusal = document.querySelector(".refusal, .sheet-heading .problem")?.textContent;
    if (refusal) throw new Error(`${target} was refused: ${refusal}`);
    return [answered - began, taken];
  };
}
