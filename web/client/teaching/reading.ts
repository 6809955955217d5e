// The pages of text: the list of lessons, the reference, and where followers wait.
import { all, count } from "../dom";
import { bindCommands } from "../keys";
import { awaitPresenter } from "./follow";
import { solvedIn } from "./lesson";
import { explainTerms } from "./terms";

bindCommands({});
explainTerms();
for (const waiting of all("#waiting")) awaitPresenter(waiting);
for (const badge of all("[data-progress]")) {
  const total = count(badge, "exercises");
  const solved = solvedIn(badge.dataset.progress ?? "").filter((number) => number <= total).length;
  if (solved > 0) badge.textContent = `${solved} of ${total} solved`;
  badge.classList.toggle("live", solved === total);
}
