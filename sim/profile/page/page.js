// The advice, the two lists of shares, and the choice of kernel, which the address keeps as #1, #2 and so on.

const LEAST_SHOWN = 0.02;

function adviceItem(item, lines) {
  const text = item.line && lines.find((line) => line.id === item.line.id).text.trim();
  const where = item.line && html("button", { class: "where", type: "button" }, item.line.label);
  if (where) where.onclick = () => goToLine(item.line.id);
  return html("li", { class: item.saving ? "fix" : "remark", "data-kind": item.kind },
    html("div", { class: "badge" }, item.saving ? ["could save", html("b", {}, percent(item.saving))] : "remark"),
    html("div", {}, html("h3", {}, where ? [where, `: ${item.problem}`] : capitalised(item.problem)),
      text ? html("code", {}, text) : [], html("p", {}, item.cure)));
}

// Each item is {label, share, help, attributes}.
function meters(items) {
  return items.filter((item) => item.share >= LEAST_SHOWN).sort((a, b) => b.share - a.share).map((item) =>
    html("div", { class: "meter", title: item.help ?? "" }, html("span", {}, item.label),
      html("div", { class: "bar" }, html("div", { ...item.attributes, style: `width: ${percent(item.share, 1)}` })),
      html("span", {}, percent(item.share))));
}

function showShares(kernel) {
  show("stalls", meters(profile.stalls.map((stall) => ({
    label: stall.label, help: stall.meaning, attributes: { "data-stall": stall.name },
    share: ratio(kernel.total.stalls[stall.name] ?? 0, chargedCycles(kernel.total)),
  }))));
  show("parts", meters(Object.values(kernel.busy).map(({ label, share }) => ({
    label: label.replace(/^the /, ""), share, attributes: { class: share >= SATURATED ? "saturated" : "" },
  }))));
}

function showKernelChoice(chosen) {
  const cyclesOf = (kernel) => kernel.total.counters.cycles, all = sum(profile.kernels.map(cyclesOf));
  show("kernels", profile.kernels.length < 2 ? [] : profile.kernels.map((kernel, i) => {
    const button = html("button", { type: "button", title: kernel.symbol, "aria-current": kernel === chosen },
      html("span", { class: "kernel" }, kernel.name), html("b", {}, percent(ratio(cyclesOf(kernel), all))));
    button.onclick = () => { location.hash = i + 1; showKernel(); };
    return button;
  }));
}

function showKernel() {
  const kernel = profile.kernels[Number(location.hash.slice(1)) - 1] ?? profile.kernels[0];
  document.title = `${kernel.name} on ${chip.name}: simtlab profile`;
  showKernelChoice(kernel);
  show("name", kernel.name);
  show("summary", kernel.summary);
  show("advice", kernel.advice.map((item) => adviceItem(item, kernel.files.flatMap((file) => file.lines))));
  show("caveats", kernel.caveats.map((caveat) => html("p", { class: "caveat" }, caveat)));
  for (const showPart of [showShares, showSource, showRoofline, showMemory, showOccupancy]) showPart(kernel);
}

show("chip", [chip.name, chip.description].filter(Boolean).join(": "));
if (profile.kernels.length) {
  addEventListener("hashchange", showKernel);
  showKernel();
} else {
  document.querySelector("main").hidden = true;
  show("kernels", "No kernel ran with timing, so there is nothing to profile.");
}
