// The debugger's page. The server renders all that it shows; this wires keys and clicks to the state in the address.
import { all, copy, count, find, on, report, toast } from "../dom";
import { acceptDrops, openFiles } from "../files";
import { root } from "../http";
import { bindCommands, type Command } from "../keys";
import { press } from "../swap";
import { bindTeaching } from "../teaching/main";
import { lightUpUses } from "../uses";
import { addPassDialog, deleteShare, goToDialog, shareDialog } from "./dialogs";
import { bindForks } from "./forks";
import { lightUpLanes } from "./lanes";
import { resizablePanes, togglePanes } from "./panes";
import { bindFilter, bindSearch, nextMatch } from "./search";
import { Selection } from "./selection";
import { Session } from "./session";
import { Stage } from "./stage";
import { Transport } from "./transport";
import { navigableTree } from "./tree";
import { followWatchedFile } from "./watch";

resizablePanes();
const stage = new Stage();
const session = new Session(stage);
const transport = new Transport(stage, session);
const selection = new Selection(stage);
const { state } = stage;

on("click", "[data-set]", (link, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  // With Shift, a step in the list is the other end of a diff.
  const other = event.shiftKey && link.dataset.step ? count(link, "step") : stage.step;
  if (other === stage.step) state.apply(link.dataset.set ?? "");
  else state.apply({ step: Math.max(other, stage.step), from: Math.min(other, stage.step) });
});
on("click", "[data-without]", (button) => session.rerunWithout(button.dataset.without ?? "").catch(report));
on("click", "[data-apply]", (button) => {
  const apply = { line: count(button, "at"), pattern: button.dataset.apply ?? "" };
  session.goOn({ step: count(button, "step"), apply, pipeline: button.dataset.pass }).catch(report);
});
on("click", ".reduce", () => session.reduce().catch(report));
on("click", "#probe", (button) => session.probe(count(button, "pass")).catch(report));
on("click", "[data-copy]", (button) => copy(button.dataset.copy ?? "", button.dataset.copies ?? "").catch(report));
on("click", ".menu > *", (item) => item.parentElement?.hidePopover());
on("submit", "#view form", (form: HTMLFormElement, event) => {
  event.preventDefault();
  const fields = Array.from(new FormData(form), ([key, value]) => [key, String(value)]);
  const change = new URLSearchParams(fields);
  change.delete("step"); // which is there for a page without scripts
  state.apply(change.toString());
});

on("change", "#function", (choice: HTMLSelectElement) => state.apply({ fn: choice.value }));

acceptDrops((files) => openFiles(files, () => ({ compiler: document.body.dataset.compiler })));
followWatchedFile(stage);
bindForks(session);
bindFilter(stage);
bindSearch(stage);
navigableTree();
lightUpUses();
lightUpLanes();

/** A command that reads the page, and so waits until that has caught up with the keys before it. */
function reading(keys: string[], label: string, run: () => void, name?: string): Command {
  return { name, keys, label, run: () => stage.whenPainted(run) };
}

/** A command that does what a click on something in the page does, or says why that is not there. */
function clicking(keys: string[], label: string, selector: string, absent = `Not possible here: ${label}`): Command {
  return reading(keys, label, () => (document.querySelector(selector) ? press(selector) : toast(absent)));
}

function focusing(keys: string[], label: string, selector: string): Command {
  return reading(keys, label, () => document.querySelector<HTMLElement>(selector)?.focus());
}

/** A field takes the focus at once, or what is typed into it would be read as commands. */
function typingIn(keys: string[], label: string, selector: string): Command {
  return { keys, label, run: () => find(selector).focus() };
}

function moving(keys: string[], label: string, direction: 1 | -1, extend: boolean): Command {
  return reading(keys, label, () => selection.move(direction, extend));
}

/** Those who have only a share's link may read it, and nothing more. */
function unlessLinkOnly(run: () => void): () => void {
  return "linkOnly" in document.body.dataset ? () => toast("That needs the server's token.") : run;
}

async function deleteThisShare(): Promise<void> {
  if (await deleteShare(session.id, "this link")) location.assign(root);
}

const noMorePasses = "No pass can be added to a share or a log.";
const noPassToOpen = "Only a whole pass of another compiler that changed something can be opened into its patterns.";
const canAddPass = document.querySelector("[data-command=add-pass]");
const addPass = canAddPass ? addPassDialog(stage, session) : () => toast(noMorePasses);
const fork = () => session.copy().catch(report);

bindCommands({
  Steps: [
    { keys: ["ArrowRight", "l"], label: "Next step", run: () => state.apply({ move: 1 }) },
    { keys: ["ArrowLeft", "h"], label: "Previous step", run: () => state.apply({ move: -1 }) },
    clicking(["Shift+ArrowRight", "]"], "Next pass", "#next-pass"),
    clicking(["Shift+ArrowLeft", "["], "Previous pass", "#previous-pass"),
    { keys: ["Home"], label: "The input", run: () => state.apply({ step: 0 }) },
    reading(["End"], "The last step", () => state.apply({ step: stage.last })),
    { name: "play", keys: [" "], label: "Play or pause", run: () => transport.togglePlay() },
    { keys: ["g"], label: "Go to a step, or diff any two", run: goToDialog(stage) },
    typingIn(["/"], "Filter the steps", "#filter"),
    focusing(["L"], "Go to the list of steps", "#steps"),
  ],
  Breakpoints: [
    clicking(["b"], "Break on this pattern", "#break-here"),
    clicking(["B"], "Break on the selected line", '[id^="break-inputLine:"]'),
    reading(["c"], "Run on to the next hit", () => transport.runToBreakpoint("forward").catch(report), "next-hit"),
    reading(
      ["C"],
      "Run back to the last hit",
      () => transport.runToBreakpoint("backward").catch(report),
      "previous-hit",
    ),
  ],
  Views: [
    ...all("#tabs a").map((tab, index) => clicking([String(index + 1)], tab.textContent ?? "", `#${tab.id}`)),
    clicking(["v"], "Split; dominators; by op", "#options .segments a:not([aria-current])"),
    clicking(["d"], "Diff of the whole pass", "#whole-pass"),
    clicking(["u"], "Unfold lines, or a graph's ops", "#view a.gap, #block-lines"),
    { name: "widen", keys: ["w"], label: "Hide or show the side panes", run: () => togglePanes(stage) },
    typingIn(["f"], "Search the IR", "#search"),
    { keys: ["n"], label: "Next match", run: () => nextMatch(stage, 1) },
    { keys: ["N"], label: "Previous match", run: () => nextMatch(stage, -1) },
  ],
  Ops: [
    moving(["ArrowDown", "j"], "Select the line below", 1, false),
    moving(["ArrowUp", "k"], "Select the line above", -1, false),
    moving(["Shift+ArrowDown"], "Select more lines below", 1, true),
    moving(["Shift+ArrowUp"], "Select more lines above", -1, true),
    reading(["Enter"], "Go to the step that erased it", () => selection.followToEnd().catch(report)),
    focusing(["i"], "Go to its history", ".history a"),
    clicking(["a"], "Apply the first matching pattern", "[data-apply]"),
    { keys: ["Escape"], label: "Clear the selection", run: () => state.apply({ op: "", lines: "" }) },
  ],
  "What if": [
    { name: "add-pass", keys: ["p"], label: "Add a pass", run: addPass },
    clicking(["P"], "Open a compiler's pass into patterns", "#probe", noPassToOpen),
    clicking(["m"], "Go to the step that changes the meaning", "#first-differing"),
    clicking(["M"], "Check every step of a large run", "#check-all"),
    clicking(["x"], "Rerun without this pattern", "#without"),
    clicking(["e"], "Edit and fork here", "#edit-here"),
    clicking(["E"], "Edit the input", "#edit-input"),
    clicking(["r"], "Reduce a failure or a difference", ".reduce"),
    reading(["F"], "Fork and explore", unlessLinkOnly(fork), "fork"),
    { name: "cancel", keys: ["X"], label: "Cancel the run", run: () => session.cancel().catch(report) },
  ],
  Page: [
    reading(["s"], "Share", unlessLinkOnly(shareDialog(stage, session)), "share"),
    bindTeaching(state, session),
    clicking(["o"], "Export", "[popovertarget=export]"),
  ],
});
on("click", "[data-command=delete]", () => deleteThisShare().catch(report));
