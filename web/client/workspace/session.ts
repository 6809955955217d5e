import { find, report } from "../dom";
import { coalesce, post, request, root } from "../http";
import type { Stage } from "./stage";

/** What the API takes to extend or fork a session. */
interface Change {
  step?: number;
  pipeline?: string;
  apply?: { line: number; pattern: string };
}

interface Status {
  id: string;
  state: "running" | "done" | "failed";
  queued: boolean;
  steps: number;
  disabled?: string[];
}

function open(session: Status, query: string): void {
  location.assign(`${root}sessions/${session.id}?${query}`);
}

/** The session behind the page: hears of its steps as they are recorded, and asks for more. */
export class Session {
  readonly id = document.body.dataset.id ?? "";
  readonly api = `${root}api/v1/sessions/${this.id}`;
  private seen = "";
  private failures = 0;
  private readonly showProgress = coalesce(async () => {
    await this.stage.showProgress();
    await new Promise((resume) => setTimeout(resume, 150)); // leaves the server time for the run itself
  }, report);

  constructor(private readonly stage: Stage) {
    const { state, queued } = find("#progress").dataset;
    this.seen = `${state} ${queued} ${stage.last}`;
    if (!("shared" in document.body.dataset)) this.connect();
  }

  /** Extends or forks the session, and goes to the first step that is new. */
  async goOn(change: Change): Promise<void> {
    const firstNew = this.stage.last + 1;
    const result = await post<Status>(`${this.api}/continue`, change);
    if (result.id === this.id) {
      this.stage.state.apply({ step: firstNew });
      this.showProgress();
    } else {
      open(result, "");
    }
  }

  /** Replays the run without one more pattern, and opens the comparison of the two. */
  async rerunWithout(pattern: string): Promise<void> {
    const status: Status = await (await request(this.api)).json();
    const fork = await post<Status>(`${this.api}/continue`, { disabled: [...(status.disabled ?? []), pattern] });
    open(fork, `step=${this.stage.step}&view=compare&with=${this.id}`);
  }

  /** Has another compiler run again, stopping after each pattern of one more pass. */
  async probe(pass: number): Promise<void> {
    open(await post<Status>(`${this.api}/continue`, { probe: [pass] }), `step=${this.stage.step}`);
  }

  /** Opens the same view in a session of the user's own. */
  async copy(): Promise<void> {
    open(await post<Status>(`${this.api}/copy`, {}), this.stage.state.query);
  }

  async cancel(): Promise<void> {
    await request(`${this.api}/cancel`, { method: "POST" });
  }

  private connect(): void {
    const address = new URL(`${this.api}/socket?steps=false`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    socket.addEventListener("message", (event) => {
      const message: { type: string; session?: Status } = JSON.parse(event.data);
      if (message.type === "status" && message.session) this.heard(message.session);
    });
    socket.addEventListener("close", () => {
      // The first drop is passed over in silence: leaving the page causes one too.
      find("#disconnected").hidden = this.failures === 0;
      setTimeout(() => this.connect(), Math.min(250 * 2 ** this.failures++, 5000));
    });
  }

  private heard(status: Status): void {
    if (this.failures > 0) this.stage.refresh();
    this.failures = 0;
    find("#disconnected").hidden = true;
    const news = `${status.state} ${status.queued} ${status.steps}`;
    if (news !== this.seen) this.showProgress();
    this.seen = news;
  }
}
