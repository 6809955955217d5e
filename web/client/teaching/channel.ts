import { root } from "../http";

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

interface Handlers {
  view?: (view: string) => void;
  connected?: (is: boolean) => void;
  refused?: (status: number, detail: string) => void;
}

/** A presentation's WebSocket, which connects again whenever it drops. */
export class Channel {
  private socket: WebSocket;
  private failures = 0;
  private closed = false;

  constructor(
    private readonly id: string,
    private readonly handlers: Handlers,
  ) {
    this.socket = this.connect();
  }

  /** Sends a view, unless the connection is down. */
  present(secret: string, view: string): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify({ type: "present", secret, view }));
  }

  close(): void {
    this.closed = true;
    this.socket.close();
  }

  private connect(): WebSocket {
    const address = new URL(`${root}api/v1/presentations/${this.id}/socket`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    socket.addEventListener("open", () => this.handlers.connected?.(true));
    socket.addEventListener("message", (event) => {
      const { view, problem }: { view?: string; problem?: { status: number; detail: string } } = JSON.parse(event.data);
      if (problem) this.handlers.refused?.(problem.status, problem.detail);
      if (!view) return;
      this.failures = 0;
      this.handlers.view?.(view);
    });
    socket.addEventListener("close", () => {
      if (this.closed) return;
      this.handlers.connected?.(false);
      // The jitter keeps a whole class from coming back in the same instant.
      const pause = Math.min(250 * 2 ** this.failures++, 4000) * (0.5 + Math.random() / 2);
      setTimeout(() => {
        if (!this.closed) this.socket = this.connect();
      }, pause);
    });
    return socket;
  }
}
