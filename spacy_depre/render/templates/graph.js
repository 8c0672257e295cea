// The graph of the facts that pass the filters: which of them it shows, and how they look.

const NODES = 24;
const MOST_NODES = 96;
const FEWEST_NODES = 6;
const LEAST_SCALE = 0.95;
// The widest name and caption, and the gap between columns, in a wide panel and in a narrow one.
const ROOMY = { name: 124, caption: 150, gap: 48 };
const TIGHT = { name: 76, caption: 84, gap: 22 };

class FactGraph {
  // `onEntity` is given the entity of a node that is chosen, and `onFact` the listing of a fact.
  constructor({ onEntity, onFact }) {
    Object.assign(this, { onEntity, onFact });
    byId("more-nodes").addEventListener("click", () => this.draw(2 * this.budget));
    new ResizeObserver(() => {
      if (this.listings && Math.abs(this.measure() - this.room) > 20) this.draw(this.budget);
    }).observe(byId("network"));
  }

  // `nested` lists the events that are only shown as arguments of those in `listings`.
  show(listings, nested, entity) {
    Object.assign(this, { listings, nested, entity });
    this.draw(NODES);
  }

  // The panel's width, less that of a scroll bar.
  measure() {
    return byId("network").clientWidth ? byId("network").clientWidth - 16 : this.room;
  }

  // In as many columns as fit the panel at full size. If even two are too wide, the opening graph
  // has fewer facts.
  layOut(budget) {
    const chosen = this.choose(budget);
    for (let fewer = 0; ; fewer++) {
      const nodes = new Map();
      const edges = chosen.flatMap((listing) => this.add(listing, nodes));
      const size = place([...nodes.values()], edges, this.room, this.sizes.gap, fewer);
      const fits = size.width * LEAST_SCALE <= this.room;
      if (!fits && size.columns > 2) continue;
      const isLast = fits || budget > NODES || budget <= FEWEST_NODES;
      return isLast ? { chosen, nodes, edges, ...size } : this.layOut(budget - 3);
    }
  }

  draw(budget) {
    this.budget = budget;
    byId("network").hidden = !this.listings.size;
    this.room = this.measure() ?? 600;
    this.sizes = this.room < 480 ? TIGHT : ROOMY;
    const { chosen, nodes, edges, width, height } = this.layOut(budget);
    const inReadingOrder = [...nodes.values(), ...edges].sort((a, b) => a.y - b.y || a.x - b.x);
    const style = `min-width: ${width * LEAST_SCALE}px`;
    filled(byId("graph"), { viewBox: `0 0 ${width} ${height}`, width, height, style }, []);
    byId("graph").replaceChildren(
      ...inReadingOrder.map((each) => (each.path ? this.edge(each) : this.node(each))),
    );

    const count = chosen.filter(({ fact }) => this.listings.has(fact)).length;
    const partial = count < this.listings.size;
    byId("graph-note").textContent = partial
      ? `The best connected ${count} of ${plural(DATA.matches ?? this.listings.size, "fact")}`
      : "";
    byId("more-nodes").hidden = !partial || budget >= MOST_NODES;
  }

  // The facts of the best connected entities, with the events nested in them, that fit the budget.
  choose(budget) {
    const degrees = new Map();
    for (const { fact } of this.listings.values()) {
      fact.entities.forEach((entity) => degrees.set(entity, (degrees.get(entity) ?? 0) + 1));
    }
    // The sum of logarithms prefers a fact that joins two hubs to one more leaf of the largest.
    const weight = ({ fact }) =>
      [...fact.entities].reduce(
        (sum, entity) => sum + Math.log(1 + degrees.get(entity)),
        Math.log(fact.findings),
      ) / Math.max(fact.members.length, 2);
    const ranked = [...this.listings.values()]
      .map((each) => [weight(each), each])
      .sort((a, b) => b[0] - a[0]);
    const chosen = new Map();
    const nodes = new Set();
    let edges = 0;
    let passedOver = 0;
    for (const [, listing] of ranked) {
      if (edges >= budget || (nodes.size >= budget && ++passedOver > 200)) break;
      const family = this.withNested(listing).filter(({ fact }) => !chosen.has(fact));
      const added = new Set(
        family.flatMap(({ fact }) => nodesOf(fact)).filter((node) => !nodes.has(node)),
      );
      const links = family.reduce(
        (sum, { fact }) => sum + (isPair(fact) ? 1 : fact.members.length),
        0,
      );
      const fits = nodes.size + added.size <= budget && edges + links <= budget;
      if (!fits && (chosen.size || links > MOST_NODES)) continue;
      family.forEach((each) => chosen.set(each.fact, each));
      added.forEach((node) => nodes.add(node));
      edges += links;
    }
    this.shown = nodes;
    return [...chosen.values()];
  }

  withNested(listing) {
    const family = new Set([listing]);
    for (const { fact } of family) {
      const nested = fact.members.map(
        (member) => this.listings.get(member.fact) ?? this.nested.get(member.fact),
      );
      nested.filter(Boolean).forEach((each) => family.add(each));
    }
    return [...family];
  }

  // Gives a fact's edges, and adds its nodes. A pair is an edge, and any other fact a node.
  add(listing, nodes) {
    const { fact } = listing;
    const nodeFor = (subject) => nodes.get(subject) ?? nodes.set(subject, {}).get(subject);
    const edge = (from, to, caption) => {
      return {
        listing,
        from: nodeFor(from),
        to: nodeFor(to),
        caption,
        width: textWidth(caption, 11) + 20,
      };
    };
    for (const { entity } of fact.members.filter((member) => member.entity)) {
      Object.assign(nodeFor(entity), { entity }, box(wrapped(entity.name, this.sizes.name)));
    }
    const caption =
      signs(listing) + clipped(qualifiedLabel(fact), 11, this.sizes.caption) + times(listing);
    if (isPair(fact)) return [edge(fact.members[0].entity, fact.members[1].entity, caption)];
    Object.assign(nodeFor(fact), { listing }, box([caption]));
    return fact.members.flatMap(({ role, entity, fact: nested, denied }, i) => {
      const text = clipped(role || String(i + 1), 11, 110) + (denied ? ": not" : "");
      return this.shown.has(entity ?? nested) ? edge(fact, entity ?? nested, text) : [];
    });
  }

  node({ entity, listing, lines, x, y, width, height }) {
    const styles = entity
      ? ["node", entity.key === this.entity?.key ? "chosen" : ""]
      : ["node", "event", ...stylesOf(listing)];
    const fill = tint(entity ? entity.type : listing.fact.label);
    const top = y - 7 * (lines.length - 1) + 4;
    return this.clickable(
      styles,
      { entity, listing },
      svg("rect", {
        class: "chip",
        x: x - width / 2,
        y: y - height / 2,
        width,
        height,
        rx: entity ? 4 : 11,
        fill,
      }),
      svg(
        "text",
        { class: "name" },
        lines.map((line, i) => svg("tspan", { x, y: top + 14 * i }, line)),
      ),
    );
  }

  edge({ listing, caption, path: d, tips, x, y, width }) {
    // Edges run together at a busy node, so a directed one also has an arrowhead by its caption.
    const { way } = tips[1];
    const heads = [
      listing.fact.symmetric && isPair(listing.fact)
        ? tips[0]
        : { x: x + (way * width) / 2, y, way },
      tips[1],
    ];
    return this.clickable(
      ["edge", isPair(listing.fact) ? "" : "of-role", ...stylesOf(listing)],
      { listing },
      svg("path", { class: "reach", d }),
      svg("path", { class: "arc", d }),
      svg("rect", {
        class: "backdrop",
        x: x - width / 2 + 8,
        y: y - 6,
        width: width - 16,
        height: 12,
      }),
      heads.map(({ x, y, way }) =>
        svg("path", { class: "head", d: `M${x} ${y}l${-7 * way} -3.5v7z` }),
      ),
      svg("text", { class: "caption", x, y: y + 4 }, caption),
    );
  }

  clickable(styles, { entity, listing }, ...children) {
    const click = () => (entity ? this.onEntity(entity) : this.onFact(listing));
    const keydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      click();
    };
    const attributes = {
      class: ["depre-item", ...styles].join(" "),
      tabindex: 0,
      role: "button",
      click,
      keydown,
    };
    attributes[entity ? "data-entity" : "data-fact"] = (entity ?? listing.fact).id;
    const title = entity ? describe(entity) : describeFact(listing);
    return svg("g", attributes, svg("title", {}, title), children);
  }
}

const nodesOf = (fact) => [
  ...(isPair(fact) ? [] : [fact]),
  ...fact.members.flatMap((member) => member.entity ?? []),
];
const times = ({ fact }) => (!COMPARED && fact.findings > 1 ? ` ×${fact.findings}` : "");

function signs(listing) {
  const names = Object.keys(VERDICTS).filter((name) => listing[name]);
  return names
    .map((name) => `${VERDICTS[name]}${listing[name] > 1 ? listing[name] : ""} `)
    .join("");
}

function describeFact({ fact }) {
  const text = html("span", {}, statement(fact, qualifiedLabel(fact)), details(fact)).textContent;
  const score = fact.score === null ? "" : ` · best score ${fact.score.toFixed(2)}`;
  return `${text} · in ${plural(fact.documents, "document")}${score}`;
}

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size) {
  ruler.font = `${size}px Arial, Helvetica, "Liberation Sans", sans-serif`;
  return ruler.measureText(text).width;
}

function clipped(text, size, width) {
  const letters = [...text].slice(0, 80);
  while (textWidth(letters.join(""), size) > width) letters.pop();
  return letters.join("") === text ? text : `${letters.join("")}…`;
}

// A name on one line or two.
function wrapped(name, width) {
  const words = name.split(" ");
  let count = 1;
  while (count < words.length && textWidth(words.slice(0, count + 1).join(" "), 12) <= width)
    count += 1;
  const lines = [words.slice(0, count).join(" "), words.slice(count).join(" ")];
  return lines.filter(Boolean).map((line) => clipped(line, 12, width));
}

function box(lines) {
  const width = Math.max(0, ...lines.map((line) => textWidth(line, 12))) + 18;
  return { lines, width, height: 14 * Math.max(lines.length, 1) + 8 };
}
