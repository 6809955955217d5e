import { all, count, debounce, find, report } from "../dom";
import { coalesce, fragment } from "../http";
import { swap } from "../swap";
import { backgroundChecks } from "./checks";
import { layOutGraph } from "./graph";
import { Lookahead } from "./lookahead";
import { ViewState } from "./state";
import { VirtualList } from "./virtual";

/** The parameters that decide which lines the stage lists. While they stay, so does its scroll position. */
const listingKeys = ["step", "from", "view", "layout", "with", "q", "hit", "overlay", "blocks"];

/** Scrolls a listing that is wholly on the page to the row that the server pointed at, unless that is well in view. */
function showFocus(scroller: HTMLElement): void {
  const rows = scroller.querySelector<HTMLElement>(":scope > .window");
  const focus = rows?.children[count(rows, "focus")];
  const height = scroller.clientHeight - (scroller.querySelector(".dock")?.clientHeight ?? 0);
  if (focus instanceof HTMLElement && focus.offsetTop > height * 0.7) scroller.scrollTop = focus.offsetTop - height / 4;
}

function afterPaint(action: () => void): void {
  requestAnimationFrame(() => setTimeout(action));
}

/** Keeps the page in step with the state, by fetching the parts that the server renders for it. */
export class Stage {
  readonly state = new ViewState((before) => this.changed(before));
  readonly steps = new VirtualList(find("#steps"), () => this.url("steps"));
  private code: VirtualList | undefined;
  private painted = new URLSearchParams(this.state.query);
  /** The list of steps follows once the diff is on screen, so that it never holds the diff up. */
  private listLags = false;
  private readonly lookahead = new Lookahead();
  private waiting: (() => void)[] = [];
  private readonly paint = coalesce(() => this.load(), report);
  /** Parts that cost the server a parse are fetched only once the user pauses. */
  private readonly loadSlowParts = debounce(120, () => {
    for (const part of all("[data-load]")) this.loadPart(part).catch(report);
  });
  /** A delayed CSS transition would do, but it costs a frame at every step. */
  private readonly dimIfSlow = debounce(300, () => document.body.classList.toggle("slow", this.busy));
  private readonly retitle = debounce(200, () => {
    document.title = find("#heading").dataset.title ?? "";
  });
  private readonly refreshListSoon = debounce(200, () => this.steps.refresh(true));

  private readonly check = backgroundChecks(
    () => this.url("check"),
    () => this.steps.refresh(),
  );

  constructor() {
    this.arrange(true);
    this.steps.reveal();
  }

  /** The step that the user asked for, which may be ahead of the one that is painted. */
  get step(): number {
    return Math.min(Number(this.state.get("step") || count(find("#heading"), "step")), this.last);
  }

  get last(): number {
    return count(find("#heading"), "last");
  }

  url(part: string): string {
    return `${location.pathname}/${part}?${this.state.query}`;
  }

  /** Runs an action that reads the page once the page shows the current state, so that keys may be typed ahead. */
  whenPainted(action: () => void): void {
    if (this.busy) this.waiting.push(action);
    else action();
  }

  get busy(): boolean {
    return document.body.classList.contains("loading");
  }

  refresh(): void {
    document.body.classList.add("loading");
    this.dimIfSlow();
    this.paint();
  }

  /** Shows how far the run has come. */
  async showProgress(): Promise<void> {
    const { query } = this.state;
    const parts = await fragment(this.url("progress"));
    const stale = this.busy || query !== this.state.query;
    const stepArrived = count(find("#heading", parts), "step") !== count(find("#heading"), "step");
    const finished = find("#progress", parts).hidden;
    if (stale || stepArrived) for (const part of all("#heading, #moves, #pipeline", parts)) part.remove();
    swap(parts);
    this.placeScrubber();
    this.steps.refresh(stepArrived);
    if (stepArrived) this.painted = new URLSearchParams({ step: "none" });
    if (stepArrived || finished) this.refresh();
  }

  private changed(before: URLSearchParams): void {
    if (this.state.differs(before, "filter", "open", "shut")) this.steps.refresh(this.state.differs(before, "filter"));
    if (this.state.differs(before, "step")) this.listLags = true;
    for (const [id, key] of [
      ["filter", "filter"],
      ["search", "q"],
    ] as const) {
      const field = find<HTMLInputElement>(`#${id}`);
      if (field !== document.activeElement) field.value = this.state.get(key);
    }
    this.refresh();
  }

  private async load(): Promise<void> {
    const { query } = this.state;
    const sameListing = !this.state.differs(this.painted, ...listingKeys);
    const around = sameListing && this.code ? this.code.viewport : "";
    try {
      const parts = await this.lookahead.take(this.url("stage") + around);
      const { scrollTop, scrollLeft } = find("#view");
      swap(parts);
      afterPaint(() => this.lookAhead(query));
      this.painted = new URLSearchParams(query);
      this.arrange(!sameListing);
      if (sameListing) find("#view").scrollTo(scrollLeft, scrollTop);
      if (this.listLags) this.followInList();
      this.listLags = false;
    } catch (error) {
      this.waiting = [];
      throw error;
    } finally {
      if (query === this.state.query) document.body.classList.remove("loading", "slow");
    }
    while (!this.busy && this.waiting.length > 0) this.waiting.shift()?.();
  }

  /** Fetches the steps on both sides, unless the run is still going or the view has the server run the program. */
  private lookAhead(query: string): void {
    const view = this.state.get("view");
    if (query !== this.state.query || !find("#progress").hidden || view === "run" || view === "lanes") return;
    const moves = all("#next[data-set], #previous[data-set]").reverse();
    this.lookahead.expect(
      moves.map((move) => `${location.pathname}/stage?${this.state.patched(move.dataset.set ?? "")}`),
    );
  }

  /** Marks the painted step's row at once if the list has it. The server, which opens and shuts groups, is asked later. */
  private followInList(): void {
    const list = find("#steps");
    const row = list.querySelector(`[data-step="${count(find("#heading"), "step")}"]`);
    if (!row) {
      afterPaint(() => this.steps.refresh(true));
      return;
    }
    list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    row.ariaSelected = "true";
    this.steps.point(row);
    this.refreshListSoon();
  }

  /** Does for a newly placed stage what markup cannot. */
  private arrange(scroll: boolean): void {
    const view = find("#view");
    this.retitle();
    this.placeScrubber();
    find("#pipeline").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const graph = view.querySelector<HTMLElement>(".graph:not(.placed)");
    if (graph) layOutGraph(graph);

    this.code = view.querySelector(".canvas") ? new VirtualList(view, () => this.url("rows")) : undefined;
    if (scroll && this.code) this.code.reveal();
    else if (scroll) showFocus(view);
    for (const column of all(".columns > section", view)) showFocus(column);
    this.loadSlowParts();
    this.check();
  }

  private placeScrubber(): void {
    const scrubber = find<HTMLInputElement>("#scrub");
    scrubber.style.setProperty("--bars", String(find("#timeline").childElementCount));
    scrubber.max = String(this.last);
    scrubber.value = String(this.step);
  }

  private async loadPart(placeholder: HTMLElement): Promise<void> {
    const name = placeholder.dataset.load ?? "";
    delete placeholder.dataset.load;
    const asked = this.url(name);
    const parts = await fragment(asked);
    if (placeholder.isConnected && asked === this.url(name)) swap(parts);
  }
}
