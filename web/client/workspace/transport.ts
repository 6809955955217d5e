import { clamp, find, report, toast } from "../dom";
import { request } from "../http";
import { press } from "../swap";
import type { Session } from "./session";
import type { Stage } from "./stage";

/** Moves the cursor over the trace: by steps, by the timeline, by playing, and to breakpoints. */
export class Transport {
  private player = 0;

  constructor(
    private readonly stage: Stage,
    private readonly session: Session,
  ) {
    const scrubber = find<HTMLInputElement>("#scrub");
    scrubber.addEventListener("input", () => stage.state.apply({ step: scrubber.value }));
  }

  goTo(step: number): void {
    this.stage.state.apply({ step: clamp(step, 0, this.stage.last) });
  }

  step(direction: 1 | -1): void {
    const { stage } = this;
    // Only the server knows which steps a filter or a log's idle passes leave. Otherwise a held key need not wait for it.
    if (stage.state.get("filter") || "inferred" in document.body.dataset) {
      stage.whenPainted(() => press(direction > 0 ? "#next" : "#previous"));
    } else {
      this.goTo(stage.step + direction);
    }
  }

  togglePlay(): void {
    if (this.player) this.pause();
    else this.play();
  }

  private play(): void {
    if (this.stage.step === this.stage.last) this.goTo(0);
    document.body.classList.add("playing");
    this.player = setInterval(() => {
      if (this.stage.busy) return;
      if (find("#next").ariaDisabled === "true") this.pause();
      else this.step(1);
    }, 700);
  }

  private pause(): void {
    clearInterval(this.player);
    this.player = 0;
    document.body.classList.remove("playing");
  }

  runToBreakpoint(direction: "forward" | "backward"): void {
    const query = new URLSearchParams({ from: String(this.stage.step), direction });
    const breakpoints = this.stage.state.all("break");
    if (breakpoints.length === 0) {
      toast("There is no breakpoint. Press b to set one on this pattern.");
      return;
    }
    for (const breakpoint of breakpoints) {
      const colon = breakpoint.indexOf(":");
      query.append(breakpoint.slice(0, colon), breakpoint.slice(colon + 1));
    }
    request(`${this.session.api}/next?${query}`)
      .then((response) => response.json())
      .then(({ step }: { step: number | null }) => {
        if (step === null) toast(`No breakpoint is hit ${direction === "forward" ? "after" : "before"} this step.`);
        else this.goTo(step);
      })
      .catch(report);
  }
}
