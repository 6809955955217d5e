import { api, get, root } from "../http";
import type { Stage } from "./stage";

interface Watched {
  session: string;
  error?: string;
}

/** On the newest run of a file that the server watches: goes to each newer run, and keeps the view. */
export function followWatchedFile(stage: Stage): void {
  if (!("watched" in document.body.dataset)) return;
  const { id } = document.body.dataset;
  let shownError = "";
  const look = async (): Promise<void> => {
    const { session, error = "" } = await get<Watched>(`${api}/watch`);
    if (session !== id) {
      const change = stage.state.get("with") ? [`with=${id}`] : [];
      location.replace(`${root}sessions/${session}?${stage.state.wanted(...change).query}`);
      return new Promise(() => {}); // the page is leaving
    }
    if (error !== shownError) stage.refresh();
    shownError = error;
  };
  // A server that is away has its own notice.
  const lookSoon = () => setTimeout(() => (document.hidden ? lookSoon() : look().then(lookSoon, lookSoon)), 400);
  lookSoon();
}
