import { debounce } from "../dom";
import { coalesce, fragment } from "../http";
import { swap } from "../swap";

/**
 * Returns a function that has the server check steps, a slice of time to a request, for as long as the page says
 * that verdicts are missing. It starts once the user pauses, and rests while the tab is hidden.
 */
export function backgroundChecks(url: () => string, progressed: () => void): () => void {
  const ask = coalesce(
    async () => {
      if (document.hidden || !document.querySelector("#verdict[data-more]")) return;
      const asked = url();
      const parts = await fragment(asked);
      if (asked === url()) swap(parts);
      progressed();
      resume();
    },
    () => {}, // The next step asks again, and a lost connection has its own notice.
  );
  const resume = debounce(200, ask);
  document.addEventListener("visibilitychange", resume);
  return resume;
}
