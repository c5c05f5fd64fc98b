"use strict";
// Draws a statement's RDD graph. Whatever came from the run goes into the page as text, never as markup.

const SHOWN_PARTITIONS = 32;

function element(tag, attributes = {}, ...children) {
  const isDrawing = tag === "svg" || tag === "path";
  const node = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    typeof value === "function" ? node.addEventListener(name, value) : node.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    node.append(child);
  }
  return node;
}

const formatCount = (count) => count.toLocaleString("en");
const formatTime = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${Math.max(ms, 0).toFixed(1)} ms`);
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

// The parent partitions, from the first to before the end, that a child partition reads.
function partitionsRead(input, child) {
  const { operand, partitions } = input;
  const only = (parent) => (parent >= 0 && parent < partitions ? [parent, parent + 1] : [0, 0]);
  switch (input.kind === "narrow" && input.rule) {
    case "shift": return only(child - operand);
    case "quotient": return only(Math.floor(child / operand));
    case "remainder": return only(child % operand);
    case "share": return [child, child + 1].map((at) => Math.floor((at * partitions) / operand));
    default: return [0, partitions];
  }
}

function describeRule({ kind, rule, operand }) {
  const formulas = { shift: operand ? `i − ${operand}` : "i", quotient: `i / ${operand}`, remainder: `i % ${operand}` };
  return kind === "narrow" && formulas[rule] ? `narrow, ${formulas[rule]}` : kind;
}

// Arrow keys move among the buttons of a group, which is one stop for the Tab key.
function roveAmong(buttons) {
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  buttons.forEach((button, at) => {
    button.tabIndex = at === 0 ? 0 : -1;
    button.addEventListener("focus", () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1)));
    button.addEventListener("keydown", (event) => {
      const next = buttons[at + steps[event.key]];
      if (next) {
        event.preventDefault();
        next.focus();
        next.click();
      }
    });
  });
  return buttons;
}

class Graph {
  constructor(stages) {
    this.stages = stages;
    this.cards = new Map(); // by operator, or by the input that stands for rows from before the statement
    this.status = element("p", { role: "status" }, "Choose a partition to light up the partitions that it reads.");
    this.edges = element("svg", { "aria-hidden": "true" });
    this.canvas = element("div", { class: "graph" }, this.edges, stages.map((stage, at) => this.box(stage, at)));
  }

  parentOf(input) {
    return "stage" in input ? this.stages[input.stage].operators[input.position] : input;
  }

  card(operator) {
    const buttons = Array.from({ length: Math.min(operator.partitions, SHOWN_PARTITIONS) }, (_, at) =>
      element("button", { "aria-label": `Partition ${at}`, click: () => this.choose(operator, at) }, String(at)));
    const others = operator.partitions <= SHOWN_PARTITIONS ? [] : element("input", {
      type: "number", min: 0, max: operator.partitions - 1, placeholder: `0–${operator.partitions - 1}`,
      "aria-label": "Any partition", input: (event) => this.choose(operator, Number(event.target.value)),
    });
    const figures = operator.inputs ? `${counted(operator.rows, "row")} · ${formatTime(operator.time)}` : "computed before";
    const node = element("div", { class: "operator" },
      element("div", { class: "code clipped", title: operator.label }, operator.label),
      element("div", { class: "quiet" }, figures),
      element("div", { class: "partitions", role: "group", "aria-label": operator.label }, roveAmong(buttons), others));
    this.cards.set(operator, { node, buttons });
    return node;
  }

  box(stage, number) {
    const before = stage.operators.flatMap((operator) => operator.inputs.filter((input) => !("stage" in input)));
    return element("div", { class: stage.failed ? "stage failed" : "stage" },
      element("span", { class: "quiet" }, `Stage ${number + 1} · ${formatTime(stage.end - stage.start)}`),
      [...before, ...[...stage.operators].reverse()].map((operator) => this.card(operator)));
  }

  // Lights a range of partitions, and what they read, as far as narrow dependencies go.
  light(operator, [first, end], follows) {
    this.cards.get(operator).buttons.slice(first, end).forEach((button) => button.classList.add("lit"));
    for (const input of (follows && operator.inputs) || []) {
      for (let child = first; child < Math.min(end, first + SHOWN_PARTITIONS); child++) {
        this.light(this.parentOf(input), partitionsRead(input, child), input.kind === "narrow");
      }
    }
  }

  choose(operator, partition) {
    for (const button of this.canvas.querySelectorAll("button")) {
      button.classList.remove("lit");
      button.setAttribute("aria-pressed", button === this.cards.get(operator).buttons[partition]);
    }
    this.light(operator, [partition, partition + 1], true);
    const reads = (operator.inputs || []).flatMap((input) => {
      const [first, end] = partitionsRead(input, partition);
      const which = end - first === 1 ? `partition ${first}` : `partitions ${first} to ${end - 1}`;
      return end > first ? `${which} (${describeRule(input)})` : [];
    });
    this.status.textContent = `Partition ${partition} reads ${reads.join(" and ") || "no other operator"}.`;
  }

  // Call it once the graph is in the page.
  drawEdges() {
    const origin = this.canvas.getBoundingClientRect();
    const place = (operator) => {
      const { left, top, width, height } = this.cards.get(operator).node.getBoundingClientRect();
      return { x: left - origin.left, y: top - origin.top, width, height };
    };
    const paths = this.stages.flatMap((stage) => stage.operators).flatMap((operator) => operator.inputs.map((input) =>
      element("path", { class: input.kind, d: edgePath(place(this.parentOf(input)), place(operator), origin.height - 3) })));
    this.edges.replaceChildren(...paths);
  }
}

// An edge that passes other stages runs along the floor, under their boxes.
function edgePath(from, to, floor) {
  const [fromMiddle, toMiddle] = [from.y + from.height / 2, to.y + to.height / 2];
  const right = from.x + from.width;
  if (to.x - right > from.width) {
    return `M${right} ${fromMiddle} h30 V${floor} H${to.x - 26} V${toMiddle} H${to.x}`;
  }
  if (from.x !== to.x) {
    return `M${right} ${fromMiddle} h20 C${to.x - 30} ${fromMiddle} ${to.x - 56} ${toMiddle} ${to.x} ${toMiddle}`;
  }
  const isAdjacent = to.y - from.y - from.height < 30;
  return isAdjacent ? `M${from.x + from.width / 2} ${from.y + from.height} V${to.y}`
                    : `M${from.x} ${fromMiddle} h-8 V${toMiddle} h8`;
}
