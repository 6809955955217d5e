import { Graph, layout } from "@dagrejs/dagre";
import { all, clamp, find } from "../dom";

interface Point {
  x: number;
  y: number;
}

const margin = 20;

/** A curve that starts and ends at the outer points and is pulled towards those between. */
function curve([first, ...rest]: Point[]): string {
  const segments = rest.map((point, index) => {
    const next = rest[index + 1];
    if (!next) return `L${point.x},${point.y}`;
    return `Q${point.x},${point.y} ${(point.x + next.x) / 2},${(point.y + next.y) / 2}`;
  });
  return `M${first?.x},${first?.y} ${segments.join(" ")}`;
}

/** Places the blocks and routes the edges that the server rendered into a `.graph`. */
export function layOutGraph(container: HTMLElement): void {
  container.classList.add("placed");
  container.style.zoom = "";
  const blocks = all("[data-block]", container);
  const edges = all<SVGPathElement>("path[data-from]", container);
  const graph = new Graph({ multigraph: true }).setGraph({
    ranksep: container.matches(".brief") ? 22 : 36,
    nodesep: 24,
    edgesep: 12,
    marginx: margin,
    marginy: 16,
  });
  const key = (edge: SVGPathElement, index: number) => ({
    v: edge.dataset.from ?? "",
    w: edge.dataset.to ?? "",
    name: String(index),
  });
  for (const block of blocks) {
    graph.setNode(block.dataset.block ?? "", { width: block.offsetWidth, height: block.offsetHeight });
  }
  for (const [index, edge] of edges.entries()) graph.setEdge(key(edge, index), {});
  layout(graph);

  // The layout's own size leaves out edges that run round the outside.
  const routes: Point[][] = edges.map((edge, index) => graph.edge(key(edge, index)).points);
  const reach = routes.flat().map(({ x }) => x);
  const left = Math.min(0, Math.min(...reach) - margin);
  const wholeWidth = Math.max(graph.graph().width ?? 1, Math.max(...reach) + margin) - left;

  for (const block of blocks) {
    const { x, y, width, height } = graph.node(block.dataset.block ?? "");
    block.style.translate = `${Math.round(x - width / 2 - left)}px ${Math.round(y - height / 2)}px`;
  }
  for (const [index, route] of routes.entries()) {
    edges[index]?.setAttribute("d", curve(route.map(({ x, y }) => ({ x: x - left, y }))));
  }
  for (const sized of [container, find<SVGElement>("svg", container)]) {
    sized.style.width = `${wholeWidth}px`;
    sized.style.height = `${graph.graph().height}px`;
  }
  // A graph that is a little too wide shrinks to fit, as far as its text stays legible.
  const room = (container.parentElement?.clientWidth ?? 0) / wholeWidth;
  container.style.zoom = String(clamp(room, 0.78, 1));
}
