import { all, on, report } from "../dom";
import { api, get } from "../http";
import type { Stage } from "./stage";

async function erasingStep(op: string): Promise<number | undefined> {
  const url = `${api}/sessions/${document.body.dataset.id}/history?op=${op}`;
  const { changes } = await get<{ changes: { kind: string; step: number }[] }>(url);
  return changes.find(({ kind }) => kind === "erased")?.step;
}

/** Selecting lines of the stage, and with them an op. */
export class Selection {
  constructor(private readonly stage: Stage) {
    on("mousedown", "#view [data-line]", (_, event) => {
      if (event.shiftKey) event.preventDefault(); // it would select text as well
    });
    on("click", "#view [data-line]", (line, event) => {
      const draggedOverText = getSelection()?.isCollapsed === false;
      if (draggedOverText || (event.target as Element).closest("a")) return;
      if (line.closest(".input") && !event.shiftKey) this.followToEnd(line).catch(report);
      else if (event.shiftKey) stage.whenPainted(() => this.select(line, true));
      else this.select(line, false);
    });
  }

  /** Selects the line above or below, or with `extend` adds it to the selected ones. */
  move(direction: 1 | -1, extend: boolean): void {
    const lines = all("#view [data-line]").filter(
      (line, index, every) => line.dataset.line !== every[index - 1]?.dataset.line,
    );
    const end = this.stage.state.get("lines").split("-").at(-1);
    const at = lines.findIndex((line) => (end ? line.dataset.line === end : line.matches(".selected")));
    const next = at < 0 ? (lines.find((line) => line.matches(".added, .removed")) ?? lines[0]) : lines[at + direction];
    if (!next) return;
    next.style.scrollMarginBottom = `${document.querySelector(".dock")?.clientHeight ?? 0}px`;
    next.scrollIntoView({ block: "nearest" });
    this.select(next, extend);
  }

  /** Goes to the step that erased the selected op. */
  async followToEnd(line = document.querySelector<HTMLElement>("#view .selected")): Promise<void> {
    if (!line) return;
    const op = line.dataset.op ?? "";
    const step = Number(op) ? await erasingStep(op) : undefined;
    if (step) this.stage.state.apply({ step, view: "", op });
    else this.select(line, false);
  }

  private select(line: HTMLElement, extend: boolean): void {
    const { state } = this.stage;
    const { line: key = "", op = "" } = line.dataset;
    const anchor = state.get("lines").split("-")[0];
    if (extend && anchor) {
      state.apply({ lines: `${anchor}-${key}` });
    } else {
      for (const selected of all("#view .selected")) selected.classList.remove("selected");
      line.classList.add("selected"); // at once, since the answer may take a parse
      state.apply({ lines: key, op: op === "0" ? "" : op });
    }
  }
}
