import { on, report } from "../dom";
import { prompting } from "./dialogs";
import type { Session } from "./session";

/** Lets the forks in the list be named and deleted. */
export function bindForks(session: Session): void {
  let named = "";
  const askForName = prompting("#name-fork", (label) => session.label(named, label));
  on("click", "[data-fork-action]", (button) => {
    const { fork = "", label = "" } = button.closest<HTMLElement>("[data-fork]")?.dataset ?? {};
    if (button.dataset.forkAction === "name") {
      named = fork;
      askForName(label);
    } else if (confirm(`${button.title}? Its own forks and shares stay.`)) {
      session.remove(fork).catch(report);
    }
  });
}
