import { all, on } from "./dom";

/** Lights up the definition and the uses of the value or block under the pointer, within its function. */
export function lightUpUses(): void {
  const tokens = ".code .value, .code .label";
  const unlight = (): void => {
    for (const lit of all(".lit")) lit.classList.remove("lit");
  };
  on("mouseout", tokens, unlight);
  on("mouseover", tokens, (token) => {
    const rows = all(".code .line");
    const here = rows.findIndex((row) => row.contains(token));
    const opensFunction = (row: HTMLElement) => /\bfunc$/.test(row.querySelector(".op")?.textContent ?? "");
    const start = rows.findLastIndex((row, index) => index <= here && opensFunction(row));
    const end = rows.findIndex((row, index) => index > here && opensFunction(row));
    for (const row of rows.slice(Math.max(start, 0), end < 0 ? undefined : end)) {
      for (const other of all(".value, .label", row)) {
        if (other.textContent === token.textContent) other.classList.add("lit");
      }
    }
  });
}
