/* Times the viewer on a trace, drawing into memory at 1920 x 1080, and prints the figures as JSON. */
#include <sys/resource.h>
#include <time.h>

#include "viz/frame.h"

enum { WIDTH = 1920, HEIGHT = 1080, SEEKS = 20, FRAMES = 60, FRAMES_PER_SECOND = 30, PLAYING_SPEED = 1024 };

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool open_and_draw(struct viewer *viewer, struct canvas *canvas, const char *path, enum view view)
{
    const struct view_request request = {.pane_count = 1,
                                         .traces = {path},
                                         .views = {view},
                                         .sm = NOT_GIVEN,
                                         .warp = NOT_GIVEN,
                                         .at = NOT_GIVEN,
                                         .cycles = WHOLE_RANGE};
    struct diag diag;
    if (!viewer_open(viewer, &request, &diag) || !canvas_resize(canvas, WIDTH, HEIGHT, &diag)) {
        fprintf(stderr, "%s\n", diag.message);
        return false;
    }
    frame_draw(canvas, viewer, (struct mouse){0});
    return true;
}

static double slowest_seek(struct viewer *viewer, struct canvas *canvas)
{
    double slowest = 0;
    for (uint32_t i = 1; i <= SEEKS; i++) {
        double start = milliseconds();
        viewer_seek(viewer, scramble(i) % viewer_cycles(viewer).last);
        frame_draw(canvas, viewer, (struct mouse){0});
        slowest = fmax(slowest, milliseconds() - start);
    }
    return slowest;
}

static double frames_per_second(struct viewer *viewer, struct canvas *canvas)
{
    viewer->speed = PLAYING_SPEED;
    viewer_seek(viewer, viewer_cycles(viewer).last / 3);
    double start = milliseconds();
    for (uint32_t i = 0; i < FRAMES; i++) {
        viewer_play_for(viewer, 1.0 / FRAMES_PER_SECOND);
        frame_draw(canvas, viewer, (struct mouse){0});
    }
    return FRAMES * 1e3 / (milliseconds() - start);
}

/* Each view starts from a closed trace, so that none finds another's chunks in the cache. */
static bool measure(const char *path, enum view view, bool shows_whole_launch, json_t *rows)
{
    struct viewer viewer = {0};
    struct canvas canvas = {0};
    double start = milliseconds();
    bool opened = open_and_draw(&viewer, &canvas, path, view);
    double opening = milliseconds() - start;
    if (opened) {
        if (shows_whole_launch)
            viewer_show_cycles(&viewer, 0, (double)viewer_cycles(&viewer).last + 1);
        double seeking = slowest_seek(&viewer, &canvas);
        json_array_append_new(rows, json_pack("{sf sf sf}", "open_ms", opening, "seek_ms", seeking, "fps",
                                              frames_per_second(&viewer, &canvas)));
    }
    viewer_close(&viewer);
    canvas_free(&canvas);
    return opened;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: view_host TRACE\n", stderr);
        return 2;
    }
    json_t *rows = json_array();
    bool measured = true;
    for (enum view view = 0; measured && view < VIEW_COUNT; view++)
        measured = measure(argv[1], view, false, rows);
    measured = measured && measure(argv[1], VIEW_timeline, true, rows);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    json_t *figures = json_pack("{so sI}", "views", rows, "peak_kib", (json_int_t)usage.ru_maxrss);
    json_dumpf(figures, stdout, 0);
    json_decref(figures);
    return measured ? 0 : 1;
}
