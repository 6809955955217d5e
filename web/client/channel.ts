import { api, type Refusal } from "./http";

/** The view that a presenter sends last. Any other is a page's address, relative to the root. */
export const ended = "ended";

/** How often a presenter shows that they are there, in milliseconds, by sending their view with a new `#count`. */
export const heartbeat = 3000;

export function withoutCount(view: string): string {
  return view.replace(/#.*/, "");
}

/** Tells whether a view is one of the debugger's pages. A presenter can lead followers nowhere else. */
export function isPage(view: string): boolean {
  return /^(sessions|s|lessons)\/[\w-]+\?/.test(view);
}

export interface Status {
  id: string;
  state: "running" | "done" | "failed";
  queued: boolean;
  steps: number;
  disabled?: string[];
  parent?: string;
}

interface Handlers {
  status?: (status: Status) => void;
  /** Is asked before each new try at connecting. */
  worthRetrying?: () => Promise<boolean>;
  view?: (view: string) => void;
  connected?: (is: boolean) => void;
  refused?: (status: number, detail: string) => void;
}

/** The WebSocket of a session or a presentation, which connects again whenever it drops. */
export class Channel {
  private socket: WebSocket;
  private failures = 0;
  private closed = false;

  constructor(
    private readonly route: string,
    private readonly handlers: Handlers,
  ) {
    this.socket = this.connect();
  }

  /** Sends a message, unless the connection is down. */
  send(message: object): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  close(): void {
    this.closed = true;
    this.socket.close();
  }

  private connect(): WebSocket {
    const address = new URL(`${api}/${this.route}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    socket.addEventListener("open", () => this.handlers.connected?.(true));
    socket.addEventListener("message", (event) => {
      const { view, session, problem }: { view?: string; session?: Status; problem?: Refusal } = JSON.parse(event.data);
      if (problem) return this.handlers.refused?.(problem.status, problem.detail);
      this.failures = 0;
      if (view) this.handlers.view?.(view);
      if (session) this.handlers.status?.(session);
    });
    socket.addEventListener("close", () => {
      if (this.closed) return;
      this.handlers.connected?.(false);
      // The jitter keeps a whole class from coming back in the same instant.
      const pause = Math.min(250 * 2 ** this.failures++, 4000) * (0.5 + Math.random() / 2);
      setTimeout(async () => {
        const wanted = !this.closed && (await this.handlers.worthRetrying?.()) !== false;
        if (wanted && !this.closed) this.socket = this.connect();
      }, pause);
    });
    return socket;
  }
}
