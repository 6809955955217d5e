import { debounce } from "../dom";
import { coalesce } from "../http";
import { swapIfCurrent } from "../swap";

/**
 * Returns a function that has the server check steps, a slice of time to a request, for as long as the page says
 * that verdicts are missing. It starts once the user pauses, and rests while the tab is hidden.
 */
export function backgroundChecks(url: () => string, progressed: () => void): () => void {
  const ask = coalesce(
    async () => {
      if (document.hidden || !document.querySelector("#verdict[data-more]")) return;
      await swapIfCurrent(url);
      progressed();
      resume();
    },
    () => {}, // The next step asks again, and a lost connection has its own notice.
  );
  const resume = debounce(200, ask);
  document.addEventListener("visibilitychange", resume);
  return resume;
}
