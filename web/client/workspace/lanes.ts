import { all, find, on } from "../dom";

/** Names the element under the pointer, and lights up all else that its lane holds or sends. */
export function lightUpLanes(): void {
  const light = (lane: string | undefined, about: string): void => {
    find("#lane-readout").textContent = about;
    for (const part of all<SVGElement>(".lanes [data-lane]")) part.classList.toggle("same", part.dataset.lane === lane);
  };
  on("mouseover", ".lanes .cell", (cell) => light(cell.dataset.lane, cell.dataset.about ?? ""));
  on("mouseout", ".lanes .cell", () => light(undefined, ""));
}
