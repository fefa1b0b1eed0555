// The roofline, the occupancy curves and the memory diagram, as SVG.

const SECTOR_BYTES = 32;
const SATURATED = 0.6;

function label(x, y, text, anchor = "middle", style = "") {
  return svg("text", { x, y, "text-anchor": anchor, class: style }, text);
}

// An axis is {low, high, ticks, format, title, log}. Returns the picture and the functions that place values on it.
function plot(width, height, across, up) {
  const left = 62, right = width - 18, top = 26, bottom = height - 40;
  const along = (axis, value) => axis.log
    ? Math.log(value / axis.low) / Math.log(axis.high / axis.low) : ratio(value - axis.low, axis.high - axis.low);
  const x = (value) => left + (right - left) * along(across, value);
  const y = (value) => bottom - (bottom - top) * along(up, value);
  const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${up.title} against ${across.title}` },
    across.ticks.map((tick) => [svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
      label(x(tick), bottom + 16, across.format(tick), "middle", "faint")]),
    up.ticks.map((tick) => [svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      label(left - 6, y(tick) + 4, up.format(tick), "end", "faint")]),
    label((left + right) / 2, height - 5, across.title),
    svg("g", { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }, label(0, 0, up.title)));
  const path = (points) => points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ");
  return {
    picture, x, y,
    curve(points, style = "") {
      const floor = [[points.at(-1)[0], up.low], [points[0][0], up.low]];
      if (!style) picture.append(svg("polygon", { class: "area", points: path([...points, ...floor]) }));
      picture.append(svg("polyline", { class: `curve ${style}`, points: path(points) }));
    },
    mark(a, b, text) {
      const onRight = x(a) > (left + right) / 2, dy = b === up.high || y(b) > bottom - 26 ? -12 : 20;
      picture.append(svg("circle", { class: "marker", cx: x(a), cy: y(b), r: 7 }),
        label(x(a) + (onRight ? -6 : 6), y(b) + dy, text, onRight ? "end" : "start", "strong haloed"));
    },
  };
}

function logAxis(least, most, title, format) {
  const first = Math.floor(Math.log10(least)), last = Math.ceil(Math.log10(most));
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => 10 ** (first + i));
  return { low: ticks[0], high: ticks.at(-1), ticks, format, title, log: true };
}

// A kernel without float arithmetic is measured in instructions, against the rate at which the chip can issue them.
function rooflineTerms(count) {
  const fp32 = { name: "FP32", peak: chip.peak_fp32 }, fp64 = { name: "FP64", peak: chip.peak_fp64 };
  const work = count.fp32_operations + count.fp64_operations;
  if (work) return { work, unit: "FLOP", roofs: count.fp64_operations > count.fp32_operations ? [fp64, fp32] : [fp32, fp64] };
  return { work: count.machine_instructions, unit: "inst", roofs: [{ name: "Issue", peak: chip.peak_issue }] };
}

function showRoofline(kernel) {
  const count = countsOf(kernel.total), { work, unit, roofs } = rooflineTerms(count);
  const rate = ratio(work * chip.hertz, kernel.working_cycles), bytes = count.dram_read_bytes + count.dram_write_bytes;
  if (!rate) return show("roofline", html("p", { class: "note" }, "No instruction ran."));
  const peaks = roofs.map((roof) => roof.peak), ridges = peaks.map((peak) => peak / chip.peak_dram);
  const spread = bytes ? [...ridges, work / bytes] : ridges, noun = unit === "FLOP" ? "FLOP" : "Warp instructions";
  const across = logAxis(Math.min(...spread) / 4, Math.max(...spread) * 4, `${noun} per byte of DRAM traffic`,
    (value) => (value < 1000 ? threeDigits(value) : withPrefix(value)));
  const up = logAxis(Math.min(rate / 2, across.low * chip.peak_dram), Math.max(...peaks) * 1.8, `${noun} per second`, withPrefix);
  const chart = plot(580, 290, across, up), intensity = bytes ? work / bytes : across.high;
  roofs.forEach((roof, i) => {
    chart.curve([[across.low, across.low * chip.peak_dram], [ridges[i], roof.peak], [across.high, roof.peak]], i ? "second" : "");
    const isLower = roof.peak < Math.max(...peaks) || (i > 0 && roof.peak === peaks[0]);
    chart.picture.append(label(chart.x(across.high) - 4, chart.y(roof.peak) + (isLower ? 15 : -6),
      `${roof.name} peak ${withPrefix(roof.peak, `${unit}/s`)}`, "end", "faint"));
  });
  const foot = [chart.x(across.low), chart.y(across.low * chip.peak_dram)];
  const slope = Math.atan2(chart.y(peaks[0]) - foot[1], chart.x(ridges[0]) - foot[0]) * 180 / Math.PI;
  chart.picture.append(svg("g", { transform: `translate(${foot}) rotate(${slope})` },
    label(12, -7, `DRAM ${withPrefix(chip.peak_dram, "B/s")}`, "start", "faint")));
  chart.mark(intensity, rate, "this kernel");
  const ceiling = Math.min(peaks[0], intensity * chip.peak_dram);
  const place = bytes ? `Its roof is ${ceiling < peaks[0] ? "DRAM's" : "the SMs'"} peak`
    : "With no DRAM traffic it is at the right edge, under the SMs' peak";
  show("roofline", html("p", { class: "note" }, `${place}; launch overhead aside, it reaches ${percent(rate / ceiling)} of it.`),
    chart.picture);
}

function linearAxis(high, title, format) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(high / 6)), 0);
  return { low: 0, high, ticks: Array.from({ length: Math.floor(high / step) + 1 }, (_, i) => i * step), format, title };
}

function occupancyChart({ curve, own }, warps, title, format, ownFormat) {
  const most = Math.max(curve.at(-1)?.[0] ?? 0, own, 1);
  const chart = plot(400, 210, linearAxis(most, title, format), linearAxis(chip.max_warps, "Warps per SM", String));
  if (curve.length) chart.curve(curve.flatMap(([x, y], i) => [[i ? curve[i - 1][0] : 0, y], [x, y]]));
  chart.mark(own, warps, `this launch: ${ownFormat(own)}`);
  return chart.picture;
}

function showOccupancy({ occupancy }) {
  const { warps, limit, achieved } = occupancy;
  show("occupancy",
    html("p", { class: "note" }, `An SM can hold ${warps} of its ${chip.max_warps} warps (${percent(warps / chip.max_warps)}), ` +
      `limited by ${limit}; on average it held ${percent(achieved)}. Each curve changes one thing and keeps the other two.`),
    html("div", { class: "curves" },
      occupancyChart(occupancy.registers, warps, "Registers per thread", String, String),
      occupancyChart(occupancy.threads, warps, "Threads per block", String, String),
      occupancyChart(occupancy.shared, warps, "Shared memory per block (KiB)", (bytes) => threeDigits(bytes / 1024), inBytes)));
}

function box([x, y, width, height], title, facts, { busy = 0, used = true }) {
  const lines = facts.filter(Boolean), top = y + height / 2 - 8 * lines.length + 4;
  return svg("g", { class: used ? "" : "unused" },
    svg("rect", { x, y, width, height, rx: 6, class: busy >= SATURATED ? "box saturated" : "box" }),
    label(x + width / 2, top, title, "middle", "strong"),
    lines.map((fact, i) => label(x + width / 2, top + 16 * (i + 1), fact)));
}

// An arrow from x = `from` to x = `to`, as thick as `weight` from 0 to 1. One that leaves the SM is a write.
function flow(from, to, y, weight, text) {
  const isWrite = to > from, half = 1 + 6 * weight, neck = to + (isWrite ? -9 : 9);
  const edge = [[from, half], [neck, half], [neck, half + 4]];
  const points = [...edge.map(([x, dy]) => [x, y - dy]), [to, y], ...edge.reverse().map(([x, dy]) => [x, y + dy])];
  return svg("g", { class: weight ? "" : "unused" },
    svg("polygon", { class: isWrite ? "flow write" : "flow", points: points.join(" ") }),
    label((from + to) / 2, isWrite ? y + half + 17 : y - half - 8, text));
}

function showMemory(kernel) {
  const count = countsOf(kernel.total), busy = (part) => kernel.busy[part].share;
  const hitRate = (hits, misses) => hits + misses && `${percent(hits / (hits + misses))} hits`;
  const working = (part) => `${percent(busy(part))} busy`;
  const links = [
    [70, 150, SECTOR_BYTES * count.global_load_sectors, SECTOR_BYTES * (count.global_store_sectors + count.global_atomic_sectors)],
    [250, 330, SECTOR_BYTES * (count.l2_read_hits + count.l2_read_misses), SECTOR_BYTES * count.l2_write_sectors],
    [416, 496, count.dram_read_bytes, count.dram_write_bytes],
  ];
  // One unit serves both shared memory and L1.
  const mostlyShared = count.shared_passes > count.global_load_sectors + count.global_store_sectors + count.local_sectors;
  const most = Math.max(...links.flatMap((link) => link.slice(2)));
  const requests = (y, number) => flow(148, 72, y, number ? 0.15 : 0, `${withPrefix(number)} req`);
  show("memory",
    html("p", { class: "note" }, "Reads flow left and writes right. A heavy outline marks what sets the pace."),
    svg("svg", { viewBox: "0 0 580 290", role: "img", "aria-label": "Traffic between the SMs, the caches and DRAM" },
      box([1, 8, 69, 274], "SMs", ["issuing", percent(busy("issue"))], { busy: busy("issue") }),
      box([150, 8, 100, 74], "Shared", count.shared_requests
        ? [`${withPrefix(count.shared_passes)} passes`, `${percent(count.shared_conflicts / count.shared_passes)} conflicts`] : [],
      { used: count.shared_requests, busy: mostlyShared ? busy("load_store") : 0 }),
      box([150, 92, 100, 126], "L1", [hitRate(count.l1_hits, count.l1_misses) || "no reads",
        count.local_sectors && `${inBytes(SECTOR_BYTES * count.local_sectors)} local`], { busy: mostlyShared ? 0 : busy("load_store") }),
      box([150, 228, 100, 54], "Constant", [hitRate(count.constant_passes - count.constant_misses, count.constant_misses)],
        { used: count.constant_requests }),
      box([330, 92, 86, 126], "L2", [hitRate(count.l2_read_hits, count.l2_read_misses), working("l2")], { busy: busy("l2") }),
      box([496, 92, 83, 126], "DRAM", [withPrefix(ratio((links[2][2] + links[2][3]) * chip.hertz, kernel.working_cycles), "B/s"),
        working("dram")], { busy: busy("dram") }),
      requests(52, count.shared_requests), requests(262, count.constant_requests),
      links.map(([near, far, read, written]) => [flow(far - 2, near + 2, 140, ratio(read, most), inBytes(read)),
        flow(near + 2, far - 2, 170, ratio(written, most), inBytes(written))])));
}
