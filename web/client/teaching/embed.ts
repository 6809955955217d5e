import { find, make } from "../dom";
import type { ViewState } from "../workspace/state";

/** Returns the HTML that puts a share in someone else's page. */
export function embedCode(url: string): string {
  const frame = make("iframe");
  Object.assign(frame, { src: url, title: document.title, width: "100%", height: "560", loading: "lazy" });
  return frame.outerHTML;
}

/** In a frame, the page keeps only the diff and the means to step, with a link to the whole. */
export function fitFrame(state: ViewState): void {
  if (window.self === window.top) return;
  document.body.classList.add("framed");
  find<HTMLAnchorElement>(".brand").target = "_blank"; // the editor refuses to be framed
  const link = find<HTMLAnchorElement>("#unframe");
  const point = (): void => {
    link.search = state.query;
  };
  link.hidden = false;
  point();
  state.on("shown", point);
}
