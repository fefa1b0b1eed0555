/* The whole chip: each SM with its blocks' warps and its L1, and below them the L2's slices and the DRAM channels. */
#include "sim/timing/cache.h"
#include "viz/frame.h"

enum { RECENT_CYCLES = 128, MAX_PARTS = 1024, LABEL_WIDTH = 148, LEVEL_HEIGHT = 32, LINK_HEIGHT = 30 };

/* Over the last few cycles. */
struct traffic {
    double cycles;
    float parts[SERIES_COUNT][MAX_PARTS];
    double totals[SERIES_COUNT];
};

static void add_entry(void *context, const struct activity_entry *entry)
{
    struct traffic *traffic = context;
    if (entry->part < MAX_PARTS)
        traffic->parts[entry->series][entry->part] += (float)entry->amount;
    traffic->totals[entry->series] += entry->amount;
}

static void measure_traffic(struct focus focus, struct traffic *traffic)
{
    uint64_t end = round_up(focus.cycle + 1 - focus.launch->from, ACTIVITY_BIN_CYCLES);
    *traffic = (struct traffic){.cycles = (double)min_u64(end, RECENT_CYCLES)};
    activity_visit(focus.launch, focus.launch->from + end - min_u64(end, RECENT_CYCLES), focus.launch->from + end,
                   UINT32_MAX, add_entry, traffic);
}

/* How an SM's blocks, and each block's warps, are set out in square cells. */
struct packing {
    uint32_t block_columns, block_rows, warp_columns, warp_rows;
    double cell, gap;
};

static struct packing pack_blocks(const struct trace_launch *launch, struct box box, double scale)
{
    enum { LARGEST_CELL = 30 };
    struct packing best = {1, launch->blocks_per_sm, launch->warps_per_block, 1, 0, 0};
    double gap = box.h > 50 ? 5 : box.h > 30 ? 2 : 1;
    for (uint32_t across = 1; across <= launch->blocks_per_sm; across++) {
        for (uint32_t wide = launch->warps_per_block; wide > 0; wide--) {
            uint32_t down = divide_up(launch->blocks_per_sm, across), tall = divide_up(launch->warps_per_block, wide);
            double cell =
                fmin((box.w - gap * (across - 1)) / (across * wide), (box.h - gap * (down - 1)) / (down * tall));
            /* Whole pixels, so that all cells look alike. */
            cell = fmin(cell * scale >= 1 ? floor(cell * scale) / scale : cell, LARGEST_CELL);
            bool is_even = launch->warps_per_block % wide == 0;
            if (cell > best.cell * (is_even ? 1 : 1.3))
                best = (struct packing){across, down, wide, tall, cell, round(gap * scale) / scale};
        }
    }
    return best;
}

static void draw_warp_cell(struct frame_context *frame, struct focus focus, const struct step *step, struct box cell)
{
    if (!step) {
        fill(frame->canvas, cell, BACKGROUND);
        return;
    }
    draw_state(frame->canvas, cell, state_at(step, focus.cycle));
    if (cell.w >= 6 && is_hovered(frame, cell))
        explain(frame, cell, "SM %u. %s\nClick to look inside the SM.", focus.sm,
                warp_in_words(focus.launch, step, focus.cycle).text);
    if (is_clicked(frame, cell))
        frame->viewer->slot = step->slot;
}

static void draw_blocks(struct frame_context *frame, struct focus focus, const struct slice *slice,
                        const struct packing *packing, struct box box)
{
    double pixel = 1 / frame->canvas->scale, space = packing->cell >= 4 * pixel ? pixel : 0;
    double width = packing->warp_columns * packing->cell + packing->gap;
    double height = packing->warp_rows * packing->cell + packing->gap;
    box = centred(box, packing->block_columns * width - packing->gap, packing->block_rows * height - packing->gap);
    for (uint32_t slot = 0; slot < focus.launch->slots; slot++) {
        uint32_t block = slot / focus.launch->warps_per_block, warp = slot % focus.launch->warps_per_block;
        uint32_t block_row = block / packing->block_columns, warp_row = warp / packing->warp_columns;
        struct box cell = {
            box.x + block % packing->block_columns * width + warp % packing->warp_columns * packing->cell,
            box.y + block_row * height + warp_row * packing->cell, packing->cell - space, packing->cell - space};
        draw_warp_cell(frame, focus, step_at(slice, slot, focus.cycle), cell);
    }
}

/* Hits, misses or reads, and writes; each as a share of what the part can do. */
struct load {
    double hits, misses, writes;
};

static const struct paint hit_paint = {ACCENT, PLAIN}, miss_paint = {ORANGE, PLAIN}, write_paint = {VERMILION, HATCHED};

static void draw_load(struct canvas *canvas, struct box box, struct load load, bool is_upright)
{
    struct box (*take)(struct box *, double) = is_upright ? take_bottom : take_left;
    double length = (is_upright ? box.h : box.w) / fmax(load.hits + load.misses + load.writes, 1);
    fill(canvas, box, is_upright ? RAISED : BACKGROUND);
    fill_painted(canvas, take(&box, length * load.hits), hit_paint);
    fill_painted(canvas, take(&box, length * load.misses), miss_paint);
    fill_painted(canvas, take(&box, length * load.writes), write_paint);
}

static void draw_l1(struct frame_context *frame, struct focus focus, const struct traffic *traffic, struct box box)
{
    double hits = traffic->parts[SERIES_l1_hits][focus.sm], misses = traffic->parts[SERIES_l1_misses][focus.sm];
    double peak = traffic->cycles * (double)focus.launch->config->link_width / SECTOR_BYTES;
    explain(frame, box, "The L1 of SM %u: loads hit %.0f sectors and missed %.0f in the last %.0f cycles.", focus.sm,
            hits, misses, traffic->cycles);
    if (box.h >= line_height(FONT_TINY))
        text_take(frame->canvas, &box, optional(FONT_TINY, DIM_INK, ALIGN_LEFT), "L1");
    draw_load(frame->canvas, centred(box, box.w, fmin(box.h, 5)), (struct load){hits / peak, misses / peak, 0}, false);
}

struct tile_parts {
    struct box label, blocks, l1;
};

static struct tile_parts divide_tile(struct box tile)
{
    bool is_roomy = tile.h >= 70 && tile.w >= 70;
    struct tile_parts parts = {.blocks = inset(tile, is_roomy ? 6 : 2, is_roomy ? 3 : 1)};
    if (!is_roomy && tile.w >= 1.3 * tile.h && tile.w >= 56)
        parts.label = take_left(&parts.blocks, 19);
    else
        parts.label = take_top(&parts.blocks, is_roomy ? 17 : tile.h >= 40 ? 10 : 0);
    parts.l1 = take_bottom(&parts.blocks, is_roomy ? 12 : 2);
    take_bottom(&parts.blocks, 1);
    return parts;
}

static void draw_tile(struct frame_context *frame, struct focus focus, const struct traffic *traffic,
                      const struct packing *packing, struct box tile)
{
    const struct trace_launch *launch = focus.launch;
    const struct slice *slice = slice_at(launch, focus.sm, focus.cycle);
    struct tile_parts parts = divide_tile(tile);
    bool is_traced = range_has(launch->sms, focus.sm), is_roomy = parts.l1.h >= line_height(FONT_TINY);
    uint32_t warps = 0;
    uint64_t last_block = UINT64_MAX, blocks = 0;
    for (uint32_t slot = 0; (is_roomy || is_hovered(frame, tile)) && slot < launch->slots; slot++) {
        const struct step *step = step_at(slice, slot, focus.cycle);
        warps += step != NULL;
        blocks += step && step->block != last_block;
        last_block = step ? step->block : last_block;
    }
    fill_rounded(frame->canvas, tile, is_hovered(frame, tile) ? FAINT : RAISED);
    if (is_traced)
        explain(frame, tile, "SM %u holds %s, with %s. Each square is a warp.\nClick to look inside.", focus.sm,
                counted(blocks, "block").text, counted(warps, "warp").text);
    else
        explain(frame, tile, "The warps of SM %u were not recorded; see --trace-sms.", focus.sm);
    text_take(frame->canvas, &parts.label,
              optional(is_roomy ? FONT_BOLD : FONT_TINY, is_roomy ? INK : DIM_INK, ALIGN_LEFT), "%s%u",
              is_roomy ? "SM " : "", focus.sm);
    if (is_roomy && is_traced)
        text(frame->canvas, parts.label, optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT), "%s",
             counted(blocks, "block").text);
    if (is_traced)
        draw_blocks(frame, focus, slice, packing, parts.blocks);
    else
        text(frame->canvas, parts.blocks, optional(FONT_SMALL, DIM_INK, ALIGN_CENTRE), "not traced");
    draw_l1(frame, focus, traffic, parts.l1);
    if (is_traced && is_clicked(frame, tile)) {
        frame->viewer->sm = focus.sm;
        frame->viewer->view = VIEW_sm;
    }
}

static uint32_t best_columns(uint32_t count, struct box box)
{
    uint32_t best = 1;
    double best_size = 0;
    for (uint32_t columns = 1; columns <= count; columns++) {
        uint32_t rows = divide_up(count, columns);
        double size = fmin(box.w / columns / 1.6, box.h / rows) * sqrt((double)count / (columns * rows));
        if (size > best_size) {
            best_size = size;
            best = columns;
        }
    }
    return best;
}

static void draw_sms(struct frame_context *frame, struct focus focus, const struct traffic *traffic, struct box box)
{
    uint32_t count = focus.launch->config->sm_count, chosen = focus.sm;
    uint32_t columns = best_columns(count, box), rows = divide_up(count, columns);
    double gap = box.h / rows > 60 ? 6 : 2;
    struct packing packing =
        pack_blocks(focus.launch, divide_tile(grid_cell(box, columns, rows, 0, gap)).blocks, frame->canvas->scale);
    for (focus.sm = 0; focus.sm < min_u64(count, MAX_PARTS); focus.sm++) {
        struct box tile = grid_cell(box, columns, rows, focus.sm, gap);
        if (focus.sm == chosen)
            fill_rounded(frame->canvas, inset(tile, -1, -1), DIM_INK);
        draw_tile(frame, focus, traffic, &packing, tile);
    }
}

/* Arrows move with the cycles, and there are more of them on a busier link. */
static void draw_flow(struct canvas *canvas, struct box lane, double share, enum direction direction, uint64_t phase)
{
    enum { MOST_ARROWS = 3, CYCLES_TO_CROSS = 48 };
    double size = fmin(fmax(lane.w, 4), 8), arrows = ceil(fmin(share, 1) * MOST_ARROWS);
    for (uint32_t i = 0; i < arrows; i++) {
        double along = fmod((double)(phase % CYCLES_TO_CROSS) / CYCLES_TO_CROSS + i / arrows, 1);
        double y = lane.y + (direction == UP ? 1 - along : along) * (lane.h - size);
        fill_arrow(canvas, (struct box){lane.x + (lane.w - size) / 2, y, size, size}, direction,
                   direction == UP ? INK : VERMILION);
    }
}

static void draw_part(struct canvas *canvas, struct box box, struct load load, uint64_t phase)
{
    struct box link = take_top(&box, LINK_HEIGHT);
    link = centred(link, fmin(link.w, 22), link.h - 2);
    fill(canvas, centred(link, 1, LINK_HEIGHT), RAISED);
    draw_flow(canvas, take_left(&link, link.w / 2), load.hits + load.misses, UP, phase);
    draw_flow(canvas, link, load.writes, DOWN, phase);
    draw_load(canvas, box, load, true);
}

static void draw_level_label(struct frame_context *frame, struct box box, const char *name, const char *rate,
                             const char *detail)
{
    take_top(&box, LINK_HEIGHT - 2);
    struct box line = take_top(&box, 18);
    text_take(frame->canvas, &line, pen(FONT_BOLD, INK), "%s", name);
    text(frame->canvas, line, eliding(FONT_BODY, INK), "%s", rate);
    text(frame->canvas, box, eliding(FONT_SMALL, DIM_INK), "%s", detail);
}

static void draw_l2(struct frame_context *frame, struct focus focus, const struct traffic *traffic, struct box box)
{
    const struct config *config = focus.launch->config;
    double hits = traffic->totals[SERIES_l2_read_hits], reads = hits + traffic->totals[SERIES_l2_read_misses];
    double peak =
        traffic->cycles * (double)(config->l2_width * config->l2_mhz) / (double)config->core_mhz / SECTOR_BYTES;
    struct row detail = {""};
    if (reads > 0)
        row_add(&detail, "", "%.0f%% of reads hit", 100 * hits / reads);
    explain(frame, box,
            "The L2 cache, which all SMs share, in %s. White arrows are reads on their way up to the SMs, and red ones "
            "are writes going down. Figures are for the last %.0f cycles.",
            counted(config->l2_slices, "slice").text, traffic->cycles);
    double bytes = (reads + traffic->totals[SERIES_l2_write_sectors]) * SECTOR_BYTES;
    draw_level_label(frame, take_left(&box, LABEL_WIDTH), "L2", per_second(config, bytes / traffic->cycles).text,
                     reads > 0 ? detail.text : "no reads");
    for (uint32_t i = 0; i < min_u64(config->l2_slices, MAX_PARTS); i++) {
        struct box part = grid_cell(box, config->l2_slices, 1, i, box.w / (double)config->l2_slices > 20 ? 6 : 1);
        struct load load = {traffic->parts[SERIES_l2_read_hits][i], traffic->parts[SERIES_l2_read_misses][i],
                            traffic->parts[SERIES_l2_write_sectors][i]};
        explain(frame, part,
                "L2 slice %u, in the last %.0f cycles: %.0f sectors hit (blue), %.0f missed and went on to DRAM "
                "(orange), and %.0f were written (red, hatched). A full bar is all that it can do.",
                i, traffic->cycles, load.hits, load.misses, load.writes);
        draw_part(frame->canvas, part, (struct load){load.hits / peak, load.misses / peak, load.writes / peak},
                  focus.cycle + 17 * i);
    }
}

static void draw_dram(struct frame_context *frame, struct focus focus, const struct traffic *traffic, struct box box)
{
    const struct config *config = focus.launch->config;
    double bytes = traffic->totals[SERIES_dram_read_bytes] + traffic->totals[SERIES_dram_write_bytes];
    double all = traffic->cycles * config_peak_dram_bytes(config) / ((double)config->core_mhz * 1e6);
    double peak = all / (double)config->dram_channels;
    struct row detail = {""};
    row_add(&detail, "", "%.0f%% of its peak", 100 * bytes / all);
    explain(frame, box, "Device memory, in %s, with a peak of %s. Figures are for the last %.0f cycles.",
            counted(config->dram_channels, "channel").text, per_second(config, all / traffic->cycles).text,
            traffic->cycles);
    draw_level_label(frame, take_left(&box, LABEL_WIDTH), "DRAM", per_second(config, bytes / traffic->cycles).text,
                     detail.text);
    for (uint32_t i = 0; i < min_u64(config->dram_channels, MAX_PARTS); i++) {
        struct box part =
            grid_cell(box, config->dram_channels, 1, i, box.w / (double)config->dram_channels > 20 ? 6 : 1);
        double read = traffic->parts[SERIES_dram_read_bytes][i], written = traffic->parts[SERIES_dram_write_bytes][i];
        explain(frame, part,
                "DRAM channel %u, in the last %.0f cycles: %.0f bytes read (orange) and %.0f written (red, hatched). "
                "A full bar is its peak.",
                i, traffic->cycles, read, written);
        draw_part(frame->canvas, part, (struct load){0, read / peak, written / peak}, focus.cycle + 29 * i);
    }
}

static void draw_interconnect(struct frame_context *frame, const struct traffic *traffic, struct box box)
{
    double hits = traffic->totals[SERIES_l1_hits], loads = hits + traffic->totals[SERIES_l1_misses];
    struct box label = take_left(&box, LABEL_WIDTH);
    explain(frame, label, "The SMs' own L1 caches, in the last %.0f cycles. Loads may be set to pass them by.",
            traffic->cycles);
    text_take(frame->canvas, &label, pen(FONT_BOLD, INK), "L1");
    if (loads > 0)
        text(frame->canvas, label, pen(FONT_SMALL, DIM_INK), "%.0f%% of reads hit", 100 * hits / loads);
    else
        text(frame->canvas, label, pen(FONT_SMALL, DIM_INK), "no reads");
    fill_rounded(frame->canvas, box, RAISED);
    explain(frame, box, "The interconnect carries every SM's misses and stores to the L2 slice that owns the address.");
    text(frame->canvas, box, optional(FONT_SMALL, DIM_INK, ALIGN_CENTRE), "interconnect");
}

void draw_chip(struct frame_context *frame, struct focus focus, struct box box)
{
    struct traffic traffic;
    measure_traffic(focus, &traffic);
    draw_dram(frame, focus, &traffic, take_bottom(&box, LEVEL_HEIGHT + LINK_HEIGHT));
    draw_l2(frame, focus, &traffic, take_bottom(&box, LEVEL_HEIGHT + LINK_HEIGHT));
    draw_interconnect(frame, &traffic, take_bottom(&box, 16));
    take_bottom(&box, 6);
    draw_sms(frame, focus, &traffic, box);
}
