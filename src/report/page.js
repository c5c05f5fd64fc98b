// The list of statements, the chosen one's figures, and the timeline of caches.

const run = JSON.parse(document.getElementById("run").textContent);
const statements = run.statements;
const duration = ({ start, end }) => end - start;
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const titleOf = (statement) => statement.text || statement.stages.at(-1)?.operators[1]?.label || "DataFrame or RDD call";
const link = (number) => element("button", { class: "link", click: () => showStatement(number) }, String(number + 1));
const reuseOf = (statement, number) => statement.reuse.map((entry) => ({ ...entry, number }));

function table(headings, rows, classes = []) {
  const line = (tag, cells) => element("tr", {}, cells.map((cell, at) => element(tag, { class: classes[at] ?? "" }, cell)));
  return element("div", { class: "scroll", tabindex: 0 }, element("table", {}, line("th", headings), rows.map((row) => line("td", row))));
}

function track(name, items, kind = "") {
  return element("div", { class: "track" }, element("span", { class: "quiet clipped", title: name }, name),
    element("div", { class: `lane ${kind}` }, items));
}

// Each task goes in the first lane that is free, so there are as many lanes as ran at once.
function taskTimeline(statement) {
  const lanes = [];
  const tasks = statement.stages.flatMap((stage, number) => stage.tasks.map((task) => ({ ...task, number })));
  for (const task of tasks.sort((a, b) => a.start - b.start)) {
    const lane = lanes.find((candidate) => candidate.at(-1).end <= task.start);
    lane ? lane.push(task) : lanes.push([task]);
  }
  const bar = (task) => element("div", {
    class: task.number % 2 ? "odd" : "",
    title: `Stage ${task.number + 1}, partition ${task.partition}: ${formatTime(duration(task))}`,
    style: `left:${percent((task.start - statement.start) / duration(statement))};width:${percent(duration(task) / duration(statement))}`,
  });
  return lanes.map((lane, at) => track(`Thread ${at + 1}`, lane.map(bar)));
}

function operatorTable(stages) {
  const rows = stages.flatMap((stage, at) => [...stage.operators].reverse().map((operator) => [
    String(at + 1), operator.label, formatCount(operator.partitions), formatCount(operator.rows), formatTime(operator.time),
    operator.spilled > 0 ? `${(operator.spilled / 1e6).toFixed(1)} MB` : "–", `${operator.skew.toFixed(1)}×`,
  ]));
  return table(["Stage", "Operator", "Partitions", "Rows", "Time", "Spill", "Skew"], rows, ["", "code", ...Array(5).fill("number")]);
}

// The bar shows the share that was reused.
function reuseTable(entries) {
  const bar = ({ reused, computed }) => element("div", { class: "reuse", "aria-hidden": true },
    element("div", { style: `width:${percent(reused / (reused + computed || 1))}` }));
  const rows = entries.map((entry) => [link(entry.number), entry.cache ? "Cache" : "Write", entry.subject, bar(entry), entry.summary]);
  return table(["Statement", "Kind", "Name", "Reused", "Detail"], rows, ["", "", "code", "", "text"]);
}

function legend() {
  const sample = (kind) => element("span", {}, element("svg", {}, element("path", { class: kind, d: "M0 4 H30" })), kind);
  return element("p", { class: "legend" }, ["narrow", "wide", "broadcast"].map(sample));
}

function showStatement(number) {
  const statement = statements[number];
  const panel = document.getElementById("statement");
  statementButtons.forEach((button, at) => button.setAttribute("aria-current", at === number));
  panel.replaceChildren(element("h2", {}, `Statement ${number + 1} · ${formatTime(duration(statement))}`),
    element("pre", { tabindex: 0 }, titleOf(statement)));
  if (statement.error) {
    panel.append(element("h3", {}, "It failed"), element("pre", { class: "bad" }, statement.error));
  }
  if (statement.warnings.length) {
    panel.append(element("h3", {}, "Warnings"), ...statement.warnings.map((warning) => element("pre", {}, warning)));
  }
  if (statement.reuse.length) {
    panel.append(element("h3", {}, "Reuse"), reuseTable(reuseOf(statement, number)));
  }
  if (statement.stages.length) {
    const graph = new Graph(statement.stages);
    panel.append(element("h3", {}, "RDD graph"), legend(), element("div", { class: "scroll" }, graph.canvas), graph.status,
      element("h3", {}, "Tasks"), ...taskTimeline(statement), element("h3", {}, "Operators"), operatorTable(statement.stages),
      element("p", {}, "Time is the operator's own, on all threads. Skew is its largest partition over its average one."));
    graph.drawEdges();
  }
}

function outcomeOf(statement) {
  if (statement.error) {
    return "Failed: ";
  }
  return statement.warnings.length ? `${counted(statement.warnings.length, "warning")}: ` : "";
}

function statementButton(statement, number, longest) {
  return element("button", { click: () => showStatement(number) },
    element("span", { class: "quiet" }, String(number + 1)),
    element("span", { class: `code clipped ${statement.error ? "bad" : ""}` }, outcomeOf(statement) + titleOf(statement).slice(0, 200)),
    element("span", { class: "quiet" }, formatTime(duration(statement))),
    element("span", { class: "share", style: `width:${percent(duration(statement) / longest)}` }));
}

function showReuse() {
  const entries = statements.flatMap(reuseOf);
  if (entries.length) {
    document.getElementById("reuse").append(element("h2", {}, "Reuse"), reuseTable(entries));
  }
}

function showCaches() {
  const events = statements.flatMap((statement, number) => statement.caches.map((event) => ({ ...event, number })));
  if (!events.length) {
    return;
  }
  const tones = { invalidation: "loss", eviction: "loss", removal: "loss", refill: "refill" };
  const mark = (event) => element("button", {
    class: `event ${tones[event.kind] ?? ""}`, tabindex: -1, click: () => showStatement(event.number),
    title: `${event.kind} in statement ${event.number + 1}`, style: `left:${percent((event.place + 0.5) / events.length)}`,
  }, event.kind === "removal" ? "×" : event.kind[0].toUpperCase());
  events.forEach((event, place) => (event.place = place));
  const names = [...new Set(events.map((event) => event.cache))];
  const rows = events.map((event) => [link(event.number), event.cache, event.kind, event.detail,
    event.time ? formatTime(event.time) : "", event.chain,
    event.kind in tones ? event.cause : ""]);
  document.getElementById("caches").append(element("h2", {}, "Caches"),
    ...names.map((name) => track(name, events.filter((event) => event.cache === name).map(mark), "events")),
    table(["Statement", "Cache", "Event", "Detail", "Took", "Chain", "Cause"], rows, ["", "code", "", "", "number", "code", "code"]));
}

const longest = statements.reduce((most, statement) => Math.max(most, duration(statement)), 0);
const statementButtons = roveAmong(statements.map((statement, number) => statementButton(statement, number, longest)));
const failed = statements.filter((statement) => statement.error);
document.getElementById("statements").replaceChildren(...statementButtons.map((button) => element("li", {}, button)));
document.getElementById("summary").textContent = [
  counted(statements.length, "statement"), formatTime(statements.at(-1)?.end ?? 0), `${failed.length} failed`,
  ...(run.omitted ? [`${formatCount(run.omitted)} more did not fit in the report`] : []),
].join(" · ");
document.getElementById("settings").append(table(["Setting", "Value"], run.settings.map(({ key, value }) => [key, value]), ["code", "code"]));
showReuse();
showCaches();
if (statements.length) {
  showStatement(statements.indexOf(failed[0] ?? statements.find((statement) => duration(statement) === longest)));
}
