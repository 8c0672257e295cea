// Placing the graph with dagre: nodes in columns, with each edge's caption between them.

// Gives each node `x` and `y`, and each edge those of its caption, its `path` and the `tips` at
// which it leaves and arrives. Returns the size of the whole, and its `columns`: so many `fewer`
// than seem to fit the `room`.
function place(nodes, edges, room, gap, fewer) {
  if (!nodes.length) return { width: 0, height: 0, columns: 0 };
  const mean = (some) => some.reduce((sum, each) => sum + each.width, 0) / Math.max(some.length, 1);
  const between = mean(edges) + gap + 16;
  const columns = Math.max(2, Math.floor((room + between) / (mean(nodes) + between)) - fewer);
  foldInto(columns, nodes, edges);

  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({
    rankdir: "LR",
    nodesep: 12,
    edgesep: 6,
    ranksep: gap,
    marginx: 10,
    marginy: 12,
  });
  nodes.forEach((node, i) => graph.setNode((node.key = `node ${i}`), node));
  edges.forEach((edge, i) => {
    edge.backwards = edge.from.column > edge.to.column;
    const [left, right] = edge.backwards ? [edge.to, edge.from] : [edge.from, edge.to];
    graph.setEdge(
      left.key,
      right.key,
      Object.assign(edge, { height: 14, labelpos: "c" }),
      `edge ${i}`,
    );
  });
  dagre.layout(graph);

  const halves = new Map();
  nodes.forEach(({ x, width }) =>
    halves.set(Math.round(x), Math.max(halves.get(Math.round(x)) ?? 0, width / 2)),
  );
  edges.forEach((edge) =>
    Object.assign(edge, edge.from === edge.to ? loop(edge) : course(edge, halves)),
  );
  const { width, height } = graph.graph();
  return { width, height, columns };
}

// dagre makes a column for each link of a chain, which soon is wider than the screen. So each node
// takes the one of `count` columns that turns the fewest edges back, and dagre is given those
// edges reversed.
function foldInto(count, nodes, edges) {
  const links = (node) => edges.filter(({ from, to }) => (from === node) !== (to === node));
  const cost = (node, column) =>
    links(node).reduce((sum, { from, to }) => {
      const [other, way] = from === node ? [to, 1] : [from, -1];
      const ahead =
        way * ((other.column ?? Math.min(Math.max(column + way, 0), count - 1)) - column);
      if (other.column === undefined) return sum + (ahead ? 0 : 1);
      return sum + (ahead === 0 ? 100 : Math.abs(ahead) / 2 + (ahead < 0));
    }, 0);
  for (const node of nodes.toSorted((a, b) => links(b).length - links(a).length)) {
    const costs = Array.from({ length: count }, (_, column) => cost(node, column));
    node.column = costs.indexOf(Math.min(...costs));
  }
}

// Through dagre's points: level across each column and under the caption, and curved in between.
function course({ from, to, points, backwards, x: captionX, width }, halves) {
  const inner = (backwards ? points.toReversed() : points).slice(1, -1);
  const way = Math.sign(to.x - from.x);
  const port = (node, next) => node.y + (node.height / 2 - 4) * Math.tanh((next.y - node.y) / 60);
  const tips = [
    { x: from.x + (way * from.width) / 2, y: port(from, inner[0]), way: -way },
    { x: to.x - (way * to.width) / 2, y: port(to, inner.at(-1)), way },
  ];
  const stops = [{ x: from.x, y: tips[0].y }, ...inner, { x: to.x, y: tips[1].y }];
  const reach = ({ x }) =>
    way * (halves.get(Math.round(x)) ?? (Math.abs(x - captionX) < 1 ? width / 2 : 0));
  const curves = stops.slice(1).map((stop, i) => {
    const [start, end] = [stops[i].x + reach(stops[i]), stop.x - reach(stop) - way * 4];
    const middle = (start + end) / 2;
    return `H${start}C${middle} ${stops[i].y} ${middle} ${stop.y} ${end} ${stop.y}`;
  });
  return { path: `M${tips[0].x} ${tips[0].y}${curves.join("")}H${tips[1].x}`, tips };
}

// From a node's right side, through the caption's place, to its left side.
function loop({ from: node, y, width }) {
  const [left, right] = [node.x - node.width / 2, node.x + node.width / 2];
  const half = Math.min(width, node.width) / 2;
  const out = `C${right + 18} ${node.y} ${right + 18} ${y} ${node.x + half} ${y}`;
  const back = `H${node.x - half}C${left - 18} ${y} ${left - 18} ${node.y} ${left} ${node.y}`;
  const tips = [
    { x: right, y: node.y, way: -1 },
    { x: left, y: node.y, way: 1 },
  ];
  return { path: `M${right} ${node.y}${out}${back}`, tips, x: node.x };
}
