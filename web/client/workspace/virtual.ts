import { clamp, count, find, report } from "../dom";
import { coalesce, fragment, Problem } from "../http";
import { morph } from "../swap";

/** Browsers cap an element's height, Firefox at about 17 million pixels. Longer lists scroll faster than they draw. */
const tallest = 8_000_000;

/**
 * A list of equally tall rows of which the page holds only those near the viewport.
 *
 * The scroller holds a `.canvas` as tall as the whole list, and that holds one `.window` of rows from the server,
 * which says where it starts (`data-offset`), how many rows there are (`data-total`) and which to show (`data-focus`).
 */
export class VirtualList {
  private rowHeight = 20;
  private revealWanted = false;
  private stale = false;
  private readonly fetch = coalesce(() => this.load(), report);

  constructor(
    private readonly scroller: HTMLElement,
    private readonly url: () => string,
  ) {
    scroller.addEventListener("scroll", () => this.present && this.scrolled());
    this.place();
  }

  /** Whether the scroller holds such a list just now. */
  get present(): boolean {
    return this.scroller.querySelector(".canvas") !== null;
  }

  private get window(): HTMLElement {
    return find(".window", this.scroller);
  }

  private get visibleRows(): number {
    return Math.min(Math.ceil(this.scroller.clientHeight / this.rowHeight), 250);
  }

  /** How many pixels of list pass for each pixel that is scrolled. */
  private get speed(): number {
    const height = count(this.window, "total") * this.rowHeight;
    const viewport = this.scroller.clientHeight;
    return height > tallest ? (height - viewport) / (tallest - viewport) : 1;
  }

  /** The row at the top of the viewport. */
  private get top(): number {
    return Math.floor((this.scroller.scrollTop * this.speed) / this.rowHeight);
  }

  private get size(): string {
    return `&rows=${2 * this.visibleRows + 30}`;
  }

  /** The parameters that ask the server for the rows around those in view. */
  private get viewport(): string {
    return `${this.size}&around=${this.top + (this.visibleRows >> 1)}`;
  }

  /** The same, for a request that may lead to another listing than the one of this name. */
  placeOf(listing = ""): string {
    return this.present ? `${this.viewport}&listing=${encodeURIComponent(listing)}` : "";
  }

  /** Fetches the rows again: those around the current one if `reveal` is set, and otherwise those in view. */
  refresh(reveal = false): void {
    this.revealWanted ||= reveal;
    this.stale = true;
    this.fetch();
  }

  /** Scrolls to the row that the server pointed at, unless it is in view. */
  reveal(): void {
    const row = count(this.window, "focus");
    if (row < this.top + 1 || row > this.top + this.visibleRows - 3) {
      this.scroller.scrollTop = ((row - this.visibleRows / 3) * this.rowHeight) / this.speed;
    }
    this.scrolled();
  }

  /** Reveals a row that is on the page already. */
  point(row: Element): void {
    const rows = this.window;
    rows.dataset.focus = String(count(rows, "offset") + Array.from(rows.children).indexOf(row));
    this.reveal();
    this.scroller.dispatchEvent(new Event("rows"));
  }

  private async load(): Promise<void> {
    if (!this.present || (!this.stale && !this.lacksRows)) return;
    const [reveal, url] = [this.revealWanted, this.url()];
    this.revealWanted = this.stale = false;
    const rows = await fragment(url + (reveal ? this.size : this.viewport)).catch((error: unknown) => {
      if (error instanceof Problem && error.passing) setTimeout(() => this.refresh(reveal), 1000);
    });
    if (!rows) return; // the stage tells what is wrong
    if (url !== this.url()) return this.refresh(reveal);
    morph(this.window, find(".window", rows));
    this.place();
    if (reveal) this.reveal();
    this.scroller.dispatchEvent(new Event("rows"));
  }

  /** Sizes the canvas, and puts the rows where they belong on it. */
  place(): void {
    if (!this.present) return;
    const rows = this.window;
    this.rowHeight = rows.firstElementChild?.getBoundingClientRect().height || this.rowHeight;
    find(".canvas", this.scroller).style.height = `${Math.min(count(rows, "total") * this.rowHeight, tallest)}px`;
    const skipped = this.scroller.scrollTop * (this.speed - 1);
    rows.style.top = `${count(rows, "offset") * this.rowHeight - skipped}px`;
  }

  private scrolled(): void {
    if (this.speed > 1) this.place();
    if (this.lacksRows) this.fetch();
  }

  private get lacksRows(): boolean {
    const rows = this.window;
    const offset = count(rows, "offset");
    const total = count(rows, "total");
    const first = clamp(this.top - 10, 0, total);
    const last = clamp(this.top + this.visibleRows + 10, 0, total);
    return first < offset || last > offset + rows.childElementCount;
  }
}
