import { find, report, toast } from "../dom";
import { request } from "../http";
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

  togglePlay(): void {
    if (this.player) this.pause();
    else this.play();
  }

  private play(): void {
    if (this.stage.step === this.stage.last) this.stage.state.apply({ step: 0 });
    document.body.classList.add("playing");
    this.player = setInterval(() => {
      if (this.stage.busy) return;
      if (find("#next").ariaDisabled === "true") this.pause();
      else this.stage.state.apply({ move: 1 });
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
        else this.stage.state.apply({ step });
      })
      .catch(report);
  }
}
