import { Channel, ended, heartbeat } from "../channel";
import { copy, find, report, toast } from "../dom";
import { api, coalesce, post } from "../http";
import { keep, kept } from "../storage";
import type { Session } from "../workspace/session";
import type { ViewState } from "../workspace/state";

interface Presentation {
  id: string;
  secret: string;
  url: string;
}

/** The least time between two moves that are sent, which keeps a held key well inside the server's rate limit. */
const pace = 80;

/** Tells followers what this tab shows, from the moment that the user asks and on every page after. */
export class Presenter {
  private readonly button = find("#present");
  private readonly dialog = find<HTMLDialogElement>("#presentation");
  private talk = kept<Presentation | null>("presenting", null);
  private channel: Channel | undefined;
  private readonly tell = coalesce(async () => this.send(`${this.state.address}#${Date.now()}`), report, pace);

  constructor(
    private readonly state: ViewState,
    private readonly session: Session,
  ) {
    state.on("shown", () => this.talk && this.tell());
    setInterval(() => this.talk && this.tell(), heartbeat);
    addEventListener("pageshow", (event) => event.persisted && this.tell());
    find("#copy-follow-link").addEventListener("click", () =>
      copy(this.talk?.url ?? "", "Link").then(() => this.dialog.close(), report),
    );
    find("#stop-presenting").addEventListener("click", () => this.stop());
    if (this.talk) this.goLive(this.talk).catch(report);
  }

  /** Starts presenting, if this tab does not yet, and shows the link. */
  async open(): Promise<void> {
    if (this.channel) return this.dialog.showModal();
    this.talk ??= await post<Presentation>(`${api}/presentations`, {});
    keep("presenting", this.talk);
    keep("announce", true);
    await this.goLive(this.talk);
  }

  private async goLive(talk: Presentation): Promise<void> {
    // A session that a script or the command line made obeys all who know its address, so a copy is shown instead.
    if ("unowned" in this.button.dataset) return this.session.copy();
    this.channel = new Channel(`presentations/${talk.id}/socket`, {
      connected: (is) => {
        this.show(is ? "Presenting" : "Reconnecting…");
        if (is) this.tell();
      },
      refused: (status, detail) => {
        toast(detail, "error");
        if (status === 403 || status === 404) this.stop();
      },
    });
    find<HTMLInputElement>("#follow-link").value = talk.url;
    if (kept("announce", false)) this.dialog.showModal();
    keep("announce", null);
  }

  private send(view: string): void {
    if (this.talk) this.channel?.send({ type: "present", secret: this.talk.secret, view });
  }

  private stop(): void {
    this.send(ended);
    this.channel?.close();
    this.channel = undefined;
    this.talk = null;
    keep("presenting", null);
    this.show("Present");
    this.dialog.close();
  }

  private show(label: string): void {
    find("span", this.button).textContent = label;
    this.button.classList.toggle("live", this.talk !== null);
  }
}
