// What the debugger's page does for a class: the lesson beside it, presenting, following, and being embedded.
import { report } from "../dom";
import type { Command } from "../keys";
import { kept } from "../storage";
import type { Session } from "../workspace/session";
import type { ViewState } from "../workspace/state";
import { fitFrame } from "./embed";
import { Follower, type Following } from "./follow";
import { bindLesson } from "./lesson";
import { Presenter } from "./present";
import { explainTerms } from "./terms";

/** Sets all of that up, and returns the command that starts a presentation. */
export function bindTeaching(state: ViewState, session: Session): Command {
  explainTerms();
  bindLesson(state);
  fitFrame(state);
  const command = { name: "present", keys: ["S"], label: "Present" };
  if (window.self !== window.top || "linkOnly" in document.body.dataset) return { ...command, run: () => {} };
  const following = kept<Following | null>("following", null);
  if (following) new Follower(state, following);
  const presenter = new Presenter(state, session);
  return { ...command, run: () => presenter.open().catch(report) };
}
