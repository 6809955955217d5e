import { find, make } from "../dom";
import { api, post } from "../http";

interface RuleVerdict {
  name: string;
  sentence: string;
  verdict: string;
  input?: string[];
  before?: string[];
  after?: string[];
}

export const exampleRule = `// Each named module is a rule. canonicalize puts @after in the place of what matches @before.
module @TwiceIsAShift {
  func.func @before(%x: i32) -> i32 {
    %r = arith.addi %x, %x : i32
    return %r : i32
  }
  func.func @after(%x: i32) -> i32 {
    %one = arith.constant 1 : i32
    %r = arith.shli %x, %one : i32
    return %r : i32
  }
}
`;

function describe({ name, sentence, verdict, input, before, after }: RuleVerdict): HTMLElement {
  const facts = make("dl", "facts");
  for (const [title, lines] of Object.entries({ Given: input, Before: before, After: after })) {
    if (lines?.length) facts.append(make("dt", "", title), make("dd", "", make("code", "", lines.join(", "))));
  }
  const [tone, mark] = { same: ["good", "✓"], differs: ["bad", "✕"] }[verdict] ?? ["muted", "?"];
  return make("li", "", make("span", tone, `${mark} `), make("strong", "", name), `: ${sentence}`, facts);
}

/** Has the server try both sides of each rule, and lists what it found unless the text has changed meanwhile. */
export async function checkRules(text: () => string): Promise<void> {
  const [list, asked] = [find("#rule-verdicts"), text()];
  let rules: RuleVerdict[] = [];
  try {
    if (asked.trim()) ({ rules } = await post<{ rules: RuleVerdict[] }>(`${api}/rules`, { rules: asked }));
  } finally {
    if (asked === text()) list.replaceChildren(...(rules ?? []).map(describe));
  }
}
