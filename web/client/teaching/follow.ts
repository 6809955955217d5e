import { Channel, ended, heartbeat, isPage, withoutCount } from "../channel";
import { find, toast } from "../dom";
import { root } from "../http";
import { keep, kept } from "../storage";
import { press } from "../swap";
import type { ViewState } from "../workspace/state";

export interface Following {
  id: string;
  /** The page that the presenter last led this tab to. On any other, and with none, the user has wandered off. */
  page: string;
}

/** Names the page that shows a view. Two views of one page need no loading between them. */
function pageOf(view: string): string {
  const { pathname, searchParams } = new URL(root + view, location.href);
  return `${pathname} ${searchParams.get("module") ?? ""}`;
}

function travel(id: string, view: string): void {
  keep<Following>("following", { id, page: pageOf(view) });
  location.replace(root + view);
}

/** On the page that a presentation's link opens: waits for the presenter's first view, and goes there. */
export function awaitPresenter(waiting: HTMLElement): void {
  const id = waiting.dataset.presentation ?? "";
  const channel = new Channel(`presentations/${id}/socket`, {
    view: (view) => {
      if (view === ended) find("h1", waiting).textContent = "This presentation has ended";
      if (!isPage(view)) return;
      channel.close();
      keep("presenting", null);
      travel(id, withoutCount(view));
    },
  });
}

/** Keeps the debugger at the presenter's view, until the user moves on their own and again once they rejoin. */
export class Follower {
  private readonly bar = find("#following");
  private readonly channel: Channel;
  private latest = "";
  private connected = true;
  /** Whether the presenter has been heard from lately. */
  private attended = false;
  private silence = 0;
  private wandering: boolean;
  /** Set while a change of the state is the presenter's. */
  private led = false;

  constructor(
    private readonly state: ViewState,
    private readonly following: Following,
  ) {
    this.wandering = following.page !== pageOf(this.state.address);
    this.channel = new Channel(`presentations/${following.id}/socket`, {
      view: (view) => this.received(view),
      connected: (is) => {
        this.connected = is;
        this.show();
      },
      refused: (status) => status === 404 && this.heard(ended),
    });
    state.on("asked", () => this.led || this.wander(true));
    // Typing an answer is one's own work too, which the presenter's next page would wipe out.
    addEventListener("input", () => this.wander(true));
    find("#rejoin").addEventListener("click", () => {
      if (document.body.matches(".playing")) press("#play");
      this.wander(false);
      this.heard(this.latest);
    });
    find("#leave").addEventListener("click", () => this.leave());
    this.bar.hidden = false;
    find("#present").hidden = true;
    this.show();
  }

  /** The view that the server has stored comes at once, however old it is. Only a newer one is a sign of life. */
  private received(message: string): void {
    const last = kept("heard", message);
    keep("heard", message);
    if (message !== last) {
      this.attended = true;
      clearTimeout(this.silence);
      this.silence = setTimeout(() => {
        this.attended = false;
        this.show();
      }, 3 * heartbeat);
      this.show();
    }
    if (withoutCount(message) !== this.latest) this.heard(withoutCount(message));
  }

  private heard(view: string): void {
    this.latest = view;
    if (view === ended) {
      this.leave();
      toast("The presentation has ended.");
    } else if (this.wandering || !isPage(view)) {
      return;
    } else if (pageOf(view) !== pageOf(this.state.address)) {
      travel(this.following.id, view);
    } else {
      this.led = true;
      this.state.replace(view.slice(view.indexOf("?")));
      this.led = false;
    }
  }

  private wander(is: boolean): void {
    if (this.bar.hidden) return;
    this.wandering = is;
    keep<Following>("following", { id: this.following.id, page: is ? "" : pageOf(this.state.address) });
    this.show();
  }

  private leave(): void {
    this.channel.close();
    keep("following", null);
    this.bar.hidden = true;
    find("#present").hidden = false;
  }

  private show(): void {
    const badge = find(".badge", this.bar);
    const status = this.attended ? "Following" : "Waiting for the presenter";
    badge.textContent = !this.connected ? "Reconnecting…" : this.wandering ? "On your own" : status;
    badge.classList.toggle("live", this.connected && this.attended && !this.wandering);
    find("#rejoin").hidden = !this.wandering;
  }
}
