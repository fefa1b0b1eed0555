// The annotated source: a row for each line, and under it, once it is opened, a row for each PTX instruction.

const POOR = 0.7; // less than this share of useful lanes, sectors or passes is marked

const DEEPEST_INDENTATION = 24;

const chargedCycles = (tally) => sum(Object.values(tally.stalls));

function sectorsPerRequest(count) {
  const kinds = ["global_load", "global_store", "global_atomic", "local"].filter((kind) => count[`${kind}_requests`]);
  const each = kinds.map((kind) => count[`${kind}_sectors`] / count[`${kind}_requests`]);
  const wasteful = (kind) => (count[`${kind}_ideal_sectors`] || Infinity) < POOR * count[`${kind}_sectors`];
  return kinds.length && { text: threeDigits(Math.max(...each)), poor: kinds.some(wasteful) };
}

const missRate = (hits, misses) => hits + misses && { text: percent(misses / (hits + misses)) };

// `cell` gives nothing where the column does not apply.
const COLUMNS = [
  {
    title: "Executed", width: "wide", help: "Times that a warp ran it",
    cell: (count, row) => ({ text: brief(row.executions) }),
  },
  {
    title: "Lanes active", help: "The mean share of a warp's lanes that were active",
    cell(count) {
      const share = ratio(count.thread_instructions, count.warp_instructions * chip.warp_size);
      return { text: percent(share), poor: share < POOR };
    },
  },
  {
    title: "Divergent branches", width: "wide", help: "Times that a warp's lanes went different ways",
    cell: (count) => count.divergent_branches &&
      { text: brief(count.divergent_branches), poor: count.divergent_branches > (1 - POOR) * count.branches },
  },
  { title: "Sectors/ request", help: "32-byte sectors per warp, for the worst kind of access", cell: sectorsPerRequest },
  {
    title: "Bank conflicts", width: "wide", help: "Passes through shared memory that only conflicts made necessary",
    cell: (count) => count.shared_requests &&
      { text: brief(count.shared_conflicts), poor: count.shared_conflicts > (1 - POOR) * count.shared_passes },
  },
  { title: "L1 misses", help: "Of the sectors looked up", cell: (count) => missRate(count.l1_hits, count.l1_misses) },
  {
    title: "L2 misses", help: "Of the sectors read",
    cell: (count) => missRate(count.l2_read_hits, count.l2_read_misses),
  },
];

function stallBar(tally, fullCycles) {
  const reasons = profile.stalls.filter((stall) => tally.stalls[stall.name]);
  const words = reasons.map((stall) => `${stall.label} ${percent(tally.stalls[stall.name] / chargedCycles(tally))}`);
  return html("div", { class: "bar", title: words.join("\n") }, reasons.map((stall) =>
    html("div", { "data-stall": stall.name, style: `width: ${percent(tally.stalls[stall.name] / fullCycles, 2)}` })));
}

function figureCells(row, layout) {
  if (!row.executions) return html("td", { colspan: layout.columns.length + 2 });
  return [
    html("td", { class: "time" }, percent(ratio(chargedCycles(row.tally), layout.all), 1)),
    html("td", { class: "stalls" }, stallBar(row.tally, layout.hottest)),
    layout.columns.map((column) => column.cell(countsOf(row.tally), row) || { text: "" })
      .map((cell) => html("td", { class: cell.poor ? "poor" : "", title: row.facts }, cell.text)),
  ];
}

function instructionRow(instruction, layout) {
  return html("tr", { class: "instruction" },
    html("td", { class: "number", title: "Line of the PTX file" }, instruction.number),
    html("td", { class: "text" }, instruction.text), figureCells(instruction, layout));
}

// Instructions get their rows when they are first shown, so that a long kernel opens quickly.
function makeOpenable(row, line, layout) {
  const button = html("button", { type: "button", "aria-expanded": false }, line.number);
  let instructions = null;
  row.cells[0].replaceChildren(button);
  row.classList.add("opens");
  row.setOpen = (open) => {
    instructions ??= line.code.map((instruction) => instructionRow(instruction, layout));
    button.setAttribute("aria-expanded", open);
    if (open) row.after(...instructions);
    else instructions.forEach((instruction) => instruction.remove());
  };
  row.onclick = () => getSelection().isCollapsed && row.setOpen(button.getAttribute("aria-expanded") === "false");
}

// A long line wraps to the right of its own indentation.
function textCell(text, tags) {
  const indentation = Math.min(text.search(/\S|$/), DEEPEST_INDENTATION);
  return html("td", { class: "text", style: `--indentation: ${indentation}ch` }, text.trimStart(), tags);
}

function lineRow(kernel, line, layout) {
  const tags = kernel.advice.filter((item) => item.line?.id === line.id)
    .map((item) => html("span", { class: "tag" }, item.kind.replaceAll("_", " ")));
  const heat = Math.sqrt(ratio(chargedCycles(line.tally), layout.hottest));
  const row = html("tr", { id: `line-${line.id}`, class: line.executions ? "line" : "line context", style: `--heat: ${heat}` },
    html("td", { class: "number" }, line.number), textCell(line.text, tags), figureCells(line, layout));
  if (line.code.length) makeOpenable(row, line, layout);
  return row;
}

function fileTable(kernel, file, layout) {
  const head = html("tr", {}, html("th", { class: "number" }, "Line"), html("th", { class: "text" }, file.name),
    html("th", { class: "figure", title: "Share of the scheduler cycles charged to instructions" }, "Time"),
    html("th", { class: "stalls" }, "Spent on"),
    layout.columns.map((column) => html("th", { class: column.width ?? "figure", title: column.help }, column.title)));
  const followsGap = (line, i) => file.is_source && i > 0 && line.number > file.lines[i - 1].number + 1;
  return html("table", {}, html("thead", {}, head), html("tbody", {}, file.lines.map((line, i) =>
    [followsGap(line, i) ? html("tr", {}, html("td", { class: "gap" }, "\u22ee")) : [], lineRow(kernel, line, layout)])));
}

function openAll(open) {
  const rows = document.querySelectorAll("tr.opens"), button = document.getElementById("expand");
  if (open !== null) rows.forEach((row) => row.setOpen(open));
  button.hidden = !rows.length;
  button.textContent = open ? "Hide all PTX" : "Show all PTX";
  button.onclick = () => openAll(!open);
}

function goToLine(id) {
  const row = document.getElementById(`line-${id}`);
  document.querySelector("tr.chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  row.setOpen?.(true);
  row.scrollIntoView({ block: "center" });
}

function showSource(kernel) {
  const lines = kernel.files.flatMap((file) => file.lines);
  const layout = {
    all: kernel.code_cycles,
    hottest: lines.reduce((most, line) => Math.max(most, chargedCycles(line.tally)), 0),
    columns: COLUMNS.filter((column) => lines.some((line) => column.cell(countsOf(line.tally), line))),
  };
  const isVisible = (stall) => lines.some((line) => line.tally.stalls[stall.name] > layout.hottest / 200);
  show("legend", profile.stalls.filter(isVisible).map((stall) =>
    html("span", { title: stall.meaning }, html("i", { "data-stall": stall.name }), stall.label)));
  show("source", kernel.files.map((file) => fileTable(kernel, file, layout)));
  openAll(null);
}
