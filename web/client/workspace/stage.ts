import { all, count, debounce, find, onReturn, report } from "../dom";
import { coalesce, fragment, Problem } from "../http";
import { swap, swapIfCurrent } from "../swap";
import { backgroundChecks } from "./checks";
import { layOutGraph } from "./graph";
import { Lookahead } from "./lookahead";
import { ViewState } from "./state";
import { VirtualList } from "./virtual";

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
  readonly state = new ViewState();
  readonly steps = new VirtualList(find("#steps"), () => this.url("steps"));
  private readonly view = find("#view");
  private readonly code = new VirtualList(this.view, () => this.url("rows"));
  private readonly lookahead = new Lookahead();
  private waiting: (() => void)[] = [];
  /** Counts the calls of refresh, so that a load can tell whether another is to follow. */
  private requests = 0;
  private visit = 0;
  private failures = 0;
  private readonly paint = coalesce(
    () => this.load(),
    (error) => this.failed(error),
  );
  /** What costs the server a parse is fetched only once the user pauses. */
  private readonly loadWhySoon = debounce(120, () => this.loadWhy().catch((error) => this.failed(error)));
  /** A delayed CSS transition would do, but it costs a frame at every step. */
  private readonly dimIfSlow = debounce(300, () => document.body.classList.toggle("slow", this.busy));
  private readonly retitle = debounce(200, () => {
    document.title = find("#heading").dataset.title ?? "";
  });
  private readonly refreshSoon = debounce(700, () => this.refresh());
  private revealStep = false;
  /** The list of steps follows once the diff is on screen, so that it never holds the diff up. */
  private readonly refreshListSoon = debounce(200, () => this.refreshList());

  private readonly check = backgroundChecks(
    () => this.url("check"),
    () => this.steps.refresh(),
  );

  constructor() {
    this.state.on("asked", () => this.request());
    onReturn(() => this.refresh());
    addEventListener("online", () => this.busy && this.paint());
    new ResizeObserver(debounce(50, () => this.layOut())).observe(this.view);
    this.arrange(true);
    this.steps.reveal();
    this.showSelection();
  }

  /** The step that is shown. Read it within whenPainted if the user may have asked for another. */
  get step(): number {
    return count(find("#heading"), "step");
  }

  get last(): number {
    return count(find("#heading"), "last");
  }

  url(part: string, query = this.state.query): string {
    return `${location.pathname}/${part}?${query}`;
  }

  /** Runs an action that reads the page once the page shows the current state, so that keys may be typed ahead. */
  whenPainted(action: () => void): void {
    if (this.busy) this.waiting.push(action);
    else action();
  }

  get busy(): boolean {
    return document.body.classList.contains("loading");
  }

  /** Fetches the view again, since the session has changed. */
  refresh(): void {
    this.lookahead.expect([]);
    this.request();
  }

  /** Shows how far the run has come. */
  async showProgress(): Promise<void> {
    const { query } = this.state;
    const parts = await fragment(this.url("progress"));
    const stepArrived = count(find("#heading", parts), "step") !== this.step;
    if (this.busy || query !== this.state.query || stepArrived || find("#progress", parts).hidden) {
      this.refresh();
    } else {
      swap(parts);
      this.placeScrubber();
    }
    this.steps.refresh();
  }

  private request(): void {
    this.requests++;
    document.body.classList.add("loading");
    this.dimIfSlow();
    if (this.failures === 0) this.paint();
  }

  private async load(): Promise<void> {
    const { state, view, requests } = this;
    const asked = state.wanted();
    // A whole new view, as from a presenter or from Back, is scrolled to its selection as a link's is.
    const sameVisit = asked.visit === this.visit;
    const parts = await this.lookahead.take(
      this.url("stage", asked.query),
      sameVisit ? this.code.placeOf(view.dataset.listing) : "",
    );
    this.failures = 0;
    document.body.classList.remove("stale");
    if (state.isOvertaken(asked)) return this.paint();

    this.visit = asked.visit;
    const sameListing = sameVisit && find("#view", parts).dataset.listing === view.dataset.listing;
    const { scrollTop, scrollLeft } = view;
    const [stepBefore, before] = [this.step, new URLSearchParams(state.query)];
    const focused = document.activeElement;
    if (!sameListing) view.replaceChildren(); // it is quicker to make the lines than to match them
    swap(parts);
    if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? view).focus({ preventScroll: true });
    state.arrived(asked, find("#heading").dataset.query ?? "");
    view.scrollTo(0, 0);
    this.arrange(!sameListing);
    if (sameListing) view.scrollTo(scrollLeft, scrollTop);
    if (!sameVisit) this.showSelection();
    this.followInList(stepBefore, before);

    if (requests !== this.requests) return this.paint();
    document.body.classList.remove("loading", "slow");
    afterPaint(() => this.lookAhead());
    while (!this.busy && this.waiting.length > 0) this.waiting.shift()?.();
  }

  /** Keeps trying while the server is away. Until then the page is dimmed, and its address stays with what it shows. */
  private failed(error: unknown): void {
    this.waiting = [];
    if (error instanceof Problem && error.passing) {
      document.body.classList.add("loading", "slow", "stale");
      setTimeout(() => this.paint(), Math.min(250 * 2 ** this.failures++, 3000));
      return;
    }
    this.failures = 0;
    this.state.giveUp();
    document.body.classList.remove("loading", "slow", "stale");
    report(error);
  }

  /** Fetches the steps on both sides, unless the run is still going or the view has the server parse the snapshot. */
  private lookAhead(): void {
    const parses = ["run", "lanes", "graph"].includes(this.state.get("view"));
    if (this.busy || parses || !find("#progress").hidden) return;
    this.lookahead.expect(["move=1", "move=-1"].map((move) => this.url("stage", this.state.wanted(move).query)));
  }

  /** Marks the step's row at once if the list has it. The server, which opens and shuts groups, is asked later. */
  private followInList(stepBefore: number, before: URLSearchParams): void {
    const differs = (key: string) => before.getAll(key).join() !== this.state.all(key).join();
    const list = find("#steps");
    const row = list.querySelector(`[data-step="${this.step}"]`);
    const moved = this.step !== stepBefore;
    this.revealStep ||= moved || differs("filter");
    if (moved && row) {
      list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
      row.ariaSelected = "true";
      this.steps.point(row);
    }
    if ((moved && !row) || ["filter", "open", "shut"].some(differs)) afterPaint(() => this.refreshList());
    else this.refreshListSoon();
  }

  private refreshList(): void {
    this.steps.refresh(this.revealStep);
    this.revealStep = false;
  }

  /** Does for a newly placed stage what markup cannot. */
  private arrange(scroll: boolean): void {
    this.retitle();
    this.placeScrubber();
    find("#pipeline").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.layOut();
    this.code.place();
    if (scroll) this.view.querySelector(".block.changed")?.scrollIntoView({ block: "center", inline: "center" });
    if (scroll && this.code.present) this.code.reveal();
    else if (scroll) showFocus(this.view);
    for (const column of all(".columns > section", this.view)) showFocus(column);
    if (this.view.querySelector("[data-waiting]")) this.refreshSoon();
    this.loadWhySoon();
    this.check();
  }

  /** A block's width follows the stage's, so a graph is laid out again when that changes. */
  private layOut(): void {
    for (const graph of all(".graph", this.view)) layOutGraph(graph);
  }

  /** On a phone the whole page scrolls, and the selected lines may be far down. */
  private showSelection(): void {
    const selected = this.view.querySelector(".selected");
    const top = selected?.getBoundingClientRect().top ?? 0;
    if (top < 0 || top > innerHeight - 120) selected?.scrollIntoView({ block: "center" });
  }

  private placeScrubber(): void {
    const scrubber = find<HTMLInputElement>("#scrub");
    scrubber.style.setProperty("--bars", String(find("#timeline").childElementCount));
    scrubber.max = String(this.last);
    if (!scrubber.matches(":active")) scrubber.value = String(this.step);
  }

  private async loadWhy(): Promise<void> {
    if (document.querySelector("#why[data-load]")) await swapIfCurrent(() => this.url("why"));
  }
}
