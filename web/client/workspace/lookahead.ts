import { fragment } from "../http";

/** How long a fragment that was fetched ahead stays good, in milliseconds. Verdicts may have changed after that. */
const freshFor = 10_000;

const ignore = () => undefined;

/** Fetches the fragments that the user is likely to ask for next, while they read. */
export class Lookahead {
  private readonly held = new Map<string, Promise<DocumentFragment | undefined>>();
  private since = 0;

  /** Replaces what is held. A failure is reported if and when the user does ask. */
  expect(urls: string[]): void {
    this.held.clear();
    this.since = performance.now();
    for (const url of urls) this.held.set(url, fragment(url).catch(ignore));
  }

  /** Returns the fragment at an address. If it has to be fetched, `more` goes after its query. */
  async take(url: string, more: string): Promise<DocumentFragment> {
    const expected = performance.now() - this.since < freshFor ? this.held.get(url) : undefined;
    this.held.clear();
    return (await expected) ?? fragment(url + more);
  }
}
