/* The viewer without a window: its reading of accesses and registers, its palette, and drawing damaged traces. */
#include "tests/unit/trace_files.h"
#include "viz/footprint.h"
#include "viz/frame.h"
#include "viz/history.h"

static bool open_viewer(struct viewer *viewer, const char *path)
{
    const struct view_request request = {
        .pane_count = 1, .traces = {path}, .sm = NOT_GIVEN, .warp = NOT_GIVEN, .at = NOT_GIVEN, .cycles = WHOLE_RANGE};
    struct diag diag;
    return viewer_open(viewer, &request, &diag);
}

static void add_access(struct tally *sums, const struct trace_launch *launch, const struct lanes_record *access)
{
    if (access->detail == SPACE_SHARED) {
        sums->counters[CTR_shared_passes] += footprint_on_banks(launch, access).passes;
        sums->counters[CTR_shared_conflicts] += footprint_on_banks(launch, access).conflicts;
        return;
    }
    struct line_footprint lines;
    footprint_on_lines(launch, access, &lines);
    sums->counters[CTR_global_store_sectors] += lines.sectors;
    sums->counters[CTR_global_store_ideal_sectors] += lines.ideal_sectors;
}

static void footprints_add_up_to_the_models_counters(void **state)
{
    (void)state;
    static const enum counter counters[] = {CTR_shared_passes, CTR_shared_conflicts, CTR_global_store_sectors,
                                            CTR_global_store_ideal_sectors};
    struct viewer viewer;
    assert_true(open_viewer(&viewer, data_path(SAMPLE_TRACE).text));
    const struct trace_launch *launch = viewer.panes[0].launch;
    struct tally sums = {0};
    struct lanes_record record;
    for (uint32_t sm = 0; sm < launch->config->sm_count; sm++) {
        const struct slice *slice = slice_load(launch, sm, 0);
        for (const struct step *step = slice->steps; step < slot_end(slice, launch->slots - 1); step++)
            for (struct cursor cursor = step_lanes(launch, slice, step); lanes_next(launch, &cursor, &record);)
                if (record.kind == LANES_ACCESS)
                    add_access(&sums, launch, &record);
    }
    for (uint32_t i = 0; i < COUNT_OF(counters); i++) {
        assert_true(sums.counters[counters[i]] > 0);
        assert_int_equal(sums.counters[counters[i]], launch->total.counters[counters[i]]);
    }
    viewer_close(&viewer);
}

static const struct register_value *find_register(const struct history *history, const char *name)
{
    for (uint32_t i = 0; i < history->register_count; i++)
        if (strcmp(history->registers[i].reg->name, name) == 0)
            return &history->registers[i];
    return NULL;
}

/* Lane 4 adds tile[4], which is 10, to its 19, and then its neighbour's number; lane 5 only does the latter. */
static void a_register_changes_when_its_instruction_issues_and_only_in_active_lanes(void **state)
{
    (void)state;
    static const uint64_t expected[][2] = {{19, 22}, {29, 22}, {34, 26}};
    struct viewer viewer;
    assert_true(open_viewer(&viewer, data_path(SAMPLE_TRACE).text));
    struct history history;
    uint32_t changes = 0;
    for (uint64_t last = 0; history_read(&history, pane_focus(&viewer, viewer.panes)); viewer.cycle++) {
        const struct register_value *value = find_register(&history, "%value");
        assert_int_equal(history.step.mask | history.parked.mask, UINT32_MAX);
        if (!value || value->values[4] == last)
            continue;
        assert_true(history.step.at == viewer.cycle && step_pc(viewer.panes[0].launch, &history.step) == value->pc);
        assert_memory_equal(&value->values[4], expected[min_u64(changes++, 2)], sizeof expected[0]);
        last = value->values[4];
    }
    assert_int_equal(changes, COUNT_OF(expected));
    viewer_close(&viewer);
}

static void no_two_states_differ_by_hue_alone(void **state)
{
    (void)state;
    for (uint32_t a = 0; a < STATE_COUNT; a++) {
        for (uint32_t b = 0; b < a; b++) {
            struct look one = look_of(a), other = look_of(b);
            assert_string_not_equal(one.letter, other.letter);
            if (one.paint.texture == other.paint.texture &&
                fabs(brightness(one.paint.colour) - brightness(other.paint.colour)) < 14)
                fail_msg("%s and %s look alike in grey", one.label, other.label);
        }
    }
}

static void damaged_traces_are_drawn_or_refused(void **state)
{
    (void)state;
    struct byte_buffer file = read_data(SAMPLE_TRACE);
    struct scratch scratch = scratch_create();
    struct canvas canvas = {0};
    struct diag diag;
    assert_true(canvas_resize(&canvas, MIN_WIDTH, MIN_HEIGHT, &diag));
    uint32_t drawn = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct viewer viewer;
        scratch_fill_spoilt(&scratch, &file, seed);
        bool opened = open_viewer(&viewer, scratch.path);
        for (enum view view = 0; opened && view < VIEW_COUNT; view++) {
            uint64_t noise = scramble(seed * VIEW_COUNT + view);
            struct point at = {(double)(noise % 1280), (double)(noise / 1280 % 720)};
            seek_moment(&viewer, 0);
            step_instruction(&viewer, seed & 1 ? 1 : -1);
            viewer.view = view;
            frame_draw(&canvas, &viewer, (struct mouse){true, false, true, 1, at, at});
        }
        drawn += opened;
        viewer_close(&viewer);
    }
    assert_in_range(drawn, 150, 299);
    canvas_free(&canvas);
    close(scratch.descriptor);
    free(file.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(footprints_add_up_to_the_models_counters),
        cmocka_unit_test(a_register_changes_when_its_instruction_issues_and_only_in_active_lanes),
        cmocka_unit_test(no_two_states_differ_by_hue_alone),
        cmocka_unit_test(damaged_traces_are_drawn_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
