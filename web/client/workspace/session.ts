import { Channel, type Status } from "../channel";
import { find, report, toast } from "../dom";
import { api, coalesce, get, Problem, post, request, root, send } from "../http";
import type { Stage } from "./stage";

/** What the API takes to extend or fork a session. */
interface Change {
  step?: number;
  pipeline?: string;
  apply?: { line: number; pattern: string };
}

/** The session behind the page: hears of its steps as they are recorded, and asks for more. */
export class Session {
  readonly id = document.body.dataset.id ?? "";
  readonly api = `${api}/sessions/${this.id}`;
  private seen = "";
  private drops = 0;
  private channel: Channel | undefined;
  /** Set from a request that makes a session until the page has left, so that a double click makes one. */
  private changing = false;
  /** It rests, which leaves the server time for the run itself. */
  private readonly showProgress = coalesce(
    () => this.stage.showProgress(),
    () => this.stage.refresh(),
    150,
  );

  constructor(private readonly stage: Stage) {
    const progress = find("#progress");
    this.seen = `${!progress.hidden} ${"queued" in progress.dataset} ${stage.last}`;
    this.connect();
    addEventListener("pagehide", () => this.channel?.close());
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
      const status = await get<Status>(this.api);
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
    await send(`${api}/sessions/${id}`, { label }, "PATCH");
    this.stage.refresh();
  }

  /** Deletes a fork. If that is this session, the page goes to the one that it was forked from. */
  async remove(id: string): Promise<void> {
    const { parent } = await get<Status>(`${api}/sessions/${id}`);
    if (id === this.id) this.channel?.close();
    await request(`${api}/sessions/${id}`, { method: "DELETE" });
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
    this.channel = new Channel(`sessions/${this.id}/socket?steps=false`, {
      status: (status) => this.heard(status),
      // The first drop is passed over in silence: leaving the page causes one too.
      connected: (is) => is || document.body.classList.toggle("disconnected", this.drops++ > 0),
      worthRetrying: () => this.exists(),
    });
  }

  /** A socket does not tell why it was refused, so this asks whether the session is still there. */
  private async exists(): Promise<boolean> {
    const refusal = await request(this.api).catch((error: unknown) => error);
    if (!(refusal instanceof Problem && refusal.status === 404)) return true;
    document.body.classList.remove("disconnected");
    report(new Problem("This session has been deleted."));
    return false;
  }

  private heard(status: Status): void {
    if (this.drops > 0) this.stage.refresh();
    this.drops = 0;
    document.body.classList.remove("disconnected");
    const news = `${status.state === "running"} ${status.queued} ${status.steps}`;
    const looksOver = find("#progress").hidden;
    if (news !== this.seen || looksOver === (status.state === "running")) this.showProgress();
    this.seen = news;
  }
}
