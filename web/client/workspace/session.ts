import { find, report, toast } from "../dom";
import { coalesce, Problem, post, request, root, send } from "../http";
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
  parent?: string;
}

/** The session behind the page: hears of its steps as they are recorded, and asks for more. */
export class Session {
  readonly id = document.body.dataset.id ?? "";
  readonly api = `${root}api/v1/sessions/${this.id}`;
  private seen = "";
  private failures = 0;
  private socket: WebSocket | undefined;
  private reconnection = 0;
  /** Set from a request that makes a session until the page has left, so that a double click makes one. */
  private changing = false;
  private readonly showProgress = coalesce(
    async () => {
      await this.stage.showProgress();
      await new Promise((resume) => setTimeout(resume, 150)); // leaves the server time for the run itself
    },
    () => this.stage.refresh(),
  );

  constructor(private readonly stage: Stage) {
    const progress = find("#progress");
    this.seen = `${!progress.hidden} ${"queued" in progress.dataset} ${stage.last}`;
    this.connect();
    addEventListener("pagehide", () => this.disconnect());
    addEventListener("pageshow", (event) => {
      this.changing = false;
      find("#toasts").replaceChildren();
      if (event.persisted) this.connect();
    });
  }

  /** Extends or forks the session, and goes to the first step that is new. */
  goOn(change: Change): Promise<void> {
    return this.change("continue", async () => change, "");
  }

  /** Replays the run without one more pattern, and opens the comparison of the two. */
  rerunWithout(pattern: string): Promise<void> {
    const change = async () => {
      const status: Status = await (await request(this.api)).json();
      return { disabled: [...(status.disabled ?? []), pattern] };
    };
    return this.change("continue", change, `step=${this.stage.step}&view=compare&with=${this.id}`);
  }

  /** Has another compiler run again, stopping after each pattern of one more pass. */
  probe(pass: number): Promise<void> {
    return this.change("continue", async () => ({ probe: [pass] }), `step=${this.stage.step}`);
  }

  /** Shrinks the input and the passes for as long as the step fails or differs as it does, into a fork. */
  reduce(): Promise<void> {
    toast("Reducing, which may take up to a minute…", "lasting");
    return this.change("reduce", async () => ({ step: this.stage.step }), "");
  }

  /** Opens the same view in a session of the user's own. */
  copy(): Promise<void> {
    return this.change("copy", async () => ({}), this.stage.state.query);
  }

  /** Names this session or one of its forks. */
  async label(id: string, label: string): Promise<void> {
    await send(`${root}api/v1/sessions/${id}`, { label }, "PATCH");
    this.stage.refresh();
  }

  /** Deletes a fork. If that is this session, the page goes to the one that it was forked from. */
  async remove(id: string): Promise<void> {
    const api = `${root}api/v1/sessions/${id}`;
    const { parent }: Status = await (await request(api)).json();
    if (id === this.id) this.disconnect();
    await request(api, { method: "DELETE" });
    const parentLink = document.querySelector<HTMLAnchorElement>(`[data-fork="${parent}"] a`);
    if (id === this.id) location.replace(parentLink?.href ?? root);
    else if (id === this.stage.state.get("with")) this.stage.state.apply({ with: "", view: "" });
    else this.stage.refresh();
  }

  /** Sends a change, and opens the session that it makes with a query. */
  private async change(route: string, body: () => Promise<object>, query: string): Promise<void> {
    if (this.changing) return;
    this.changing = true;
    const firstNew = this.stage.last + 1;
    try {
      const result = await post<Status>(`${this.api}/${route}`, await body());
      if (result.id !== this.id) return location.assign(`${root}sessions/${result.id}?${query}`);
    } catch (error) {
      this.changing = false;
      throw error;
    }
    this.changing = false;
    this.stage.state.apply({ step: firstNew });
    this.showProgress();
  }

  async cancel(): Promise<void> {
    await request(`${this.api}/cancel`, { method: "POST" });
  }

  private connect(): void {
    if ("shared" in document.body.dataset) return;
    const address = new URL(`${this.api}/socket?steps=false`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.socket = new WebSocket(address);
    this.socket.onmessage = (event) => {
      const message: { type: string; session?: Status } = JSON.parse(event.data);
      if (message.type === "status" && message.session) this.heard(message.session);
    };
    this.socket.onclose = () => {
      // The first drop is passed over in silence: leaving the page causes one too.
      document.body.classList.toggle("disconnected", this.failures > 0);
      this.reconnection = setTimeout(() => this.reconnect(), Math.min(250 * 2 ** this.failures++, 5000));
    };
  }

  /** A socket does not tell why it was refused, so this asks whether the session is still there. */
  private async reconnect(): Promise<void> {
    const refusal = await request(this.api).catch((error: unknown) => error);
    if (!(refusal instanceof Problem && refusal.status === 404)) return this.connect();
    document.body.classList.remove("disconnected");
    report(new Problem("This session has been deleted."));
  }

  private disconnect(): void {
    clearTimeout(this.reconnection);
    if (this.socket) this.socket.onclose = null;
    this.socket?.close();
  }

  private heard(status: Status): void {
    if (this.failures > 0) this.stage.refresh();
    this.failures = 0;
    document.body.classList.remove("disconnected");
    const news = `${status.state === "running"} ${status.queued} ${status.steps}`;
    const looksOver = find("#progress").hidden;
    if (news !== this.seen || looksOver === (status.state === "running")) this.showProgress();
    this.seen = news;
  }
}
