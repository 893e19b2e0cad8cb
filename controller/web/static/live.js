// Follows a server's feed, says at once when it is lost, and reconnects for as long as the page is open.

const SILENCE_MS = 4000;
const RETRY_MS = 500;

/** onValue(json) hears each value, and the latest again after a reconnection. onLink(up) hears each change. */
export function follow(url, onValue, onLink) {
  let source, timer, linked, release;

  function setLink(up) {
    if (up !== linked) onLink((linked = up));
  }

  function after(ms, action) {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }

  function lose() {
    source.close();
    setLink(false);
    after(RETRY_MS, connect);
  }

  function connect() {
    source = new EventSource(url);
    source.onerror = lose;
    source.addEventListener("beat", () => after(SILENCE_MS, lose));
    source.onmessage = (message) => {
      after(SILENCE_MS, lose);
      release ??= message.lastEventId;
      if (release !== message.lastEventId) return location.reload();
      onValue(JSON.parse(message.data));
      setLink(true);
    };
    after(SILENCE_MS, lose);
  }

  connect();
}

/** POST JSON, or GET with no body. It never throws: a server that is away gives status 0 and a message. */
export async function ask(url, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const answer = await fetch(url, { ...post, signal: AbortSignal.timeout(15000) });
    return { ok: answer.ok, status: answer.status, body: await answer.json() };
  } catch {
    return { ok: false, status: 0, body: { reason: "no_answer", message: "No answer. Look before you try again." } };
  }
}
