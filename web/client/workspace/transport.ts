import { find, toast } from "../dom";
import { get } from "../http";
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
    clearInterval(this.player);
    if (!document.body.classList.toggle("playing")) return;
    if (this.stage.step === this.stage.last) this.stage.state.apply({ step: 0 });
    this.player = setInterval(() => {
      if (this.stage.busy) return;
      if (find("#next").ariaDisabled === "true") this.togglePlay();
      else this.stage.state.apply({ move: 1 });
    }, 700);
  }

  async runToBreakpoint(direction: "forward" | "backward"): Promise<void> {
    const query = new URLSearchParams({ from: String(this.stage.step), direction });
    const breakpoints = this.stage.state.all("break");
    if (breakpoints.length === 0) return toast("There is no breakpoint. Press b to set one on this pattern.");
    for (const breakpoint of breakpoints) {
      const colon = breakpoint.indexOf(":");
      query.append(breakpoint.slice(0, colon), breakpoint.slice(colon + 1));
    }
    const { step } = await get<{ step: number | null }>(`${this.session.api}/next?${query}`);
    if (step === null) toast(`No breakpoint is hit ${direction === "forward" ? "after" : "before"} this step.`);
    else this.stage.state.apply({ step });
  }
}
