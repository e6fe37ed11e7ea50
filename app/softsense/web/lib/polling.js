// Asking the server again and again, and knowing when its last answer can no longer be trusted.

const TIMEOUT = 6000;
const RETRY = 2000;

function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      document.removeEventListener("visibilitychange", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal.addEventListener("abort", wake);
    document.addEventListener("visibilitychange", wake);
  });
}

/**
 * Run `step` every so often, until it gives false or the view ends. It is handed a signal for its requests.
 * `onLost` hears of each failure, and of a silence such as that of a sleeping tablet or a hidden tab.
 */
export async function poll(page, milliseconds, step, onLost, timeout = TIMEOUT) {
  let answered = Date.now();
  const check = () => {
    if (Date.now() - answered <= milliseconds + timeout + 1000) return;
    answered = Date.now();
    onLost(new Error("The server has not been heard from lately."));
  };
  const watchdog = setInterval(check, 500);
  document.addEventListener("visibilitychange", check);
  for (let wait = milliseconds; ; ) {
    await pause(wait, page.signal);
    if (page.signal.aborted) break;
    try {
      if ((await step(AbortSignal.any([page.signal, AbortSignal.timeout(timeout)]))) === false) break;
      wait = milliseconds;
    } catch (error) {
      if (!page.signal.aborted) onLost(error);
      wait = RETRY;
    }
    answered = Date.now();
  }
  clearInterval(watchdog);
  document.removeEventListener("visibilitychange", check);
}

/** Of overlapping calls, only the newest goes on to `use` its answer. */
export function newest(ask, use) {
  let turn = 0;
  return async (...args) => {
    const own = ++turn;
    const answer = await ask(...args);
    if (own === turn) await use(answer);
  };
}
