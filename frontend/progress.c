#include "frontend/progress.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "sim/host_clock.h"

#define FIRST_DRAW_SECONDS 0.5
#define REDRAW_SECONDS 0.1
#define ERASE_TO_END "\033[K"

enum { BAR_CELLS = 20, USUAL_COLUMNS = 80 };

static double seconds_now(void)
{
    return 1e-9 * (double)host_ns();
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

static void describe_time_left(char *text, size_t size, double elapsed, double fraction)
{
    if (fraction <= 0) {
        snprintf(text, size, "time left unknown");
        return;
    }
    double left = ceil(elapsed * (1 - fraction) / fraction);
    if (left < 120)
        snprintf(text, size, "%.0f s left", left);
    else if (left < 2 * 3600)
        snprintf(text, size, "%.0f min left", left / 60);
    else
        snprintf(text, size, "%.0f h left", left / 3600);
}

void progress_start(struct progress_bar *bar, bool wanted, uint64_t launches)
{
    double now = seconds_now();
    *bar = (struct progress_bar){.enabled = wanted && isatty(STDERR_FILENO),
                                 .started = now,
                                 .next_draw = now + FIRST_DRAW_SECONDS,
                                 .launches = launches};
}

void progress_update(struct progress_bar *bar, const struct launch_progress *progress)
{
    if (!bar->enabled)
        return;
    double now = seconds_now();
    if (now < bar->next_draw)
        return;
    double of_launch = progress->blocks ? (double)progress->blocks_done / (double)progress->blocks : 0;
    double fraction = ((double)bar->launches_done + of_launch) / (double)bar->launches;
    char cells[BAR_CELLS + 1] = "", time_left[48], line[256];
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i + 1 <= fraction * BAR_CELLS ? '#' : '.';
    describe_time_left(time_left, sizeof time_left, now - bar->started, fraction);
    snprintf(line, sizeof line, "%.20s [%s] %3.0f%%  %s  %.0fM instructions", progress->kernel_name, cells,
             floor(100 * fraction), time_left, (double)progress->warp_instructions / 1e6);
    fprintf(stderr, "\r%.*s" ERASE_TO_END, terminal_columns() - 1, line);
    bar->visible = true;
    bar->next_draw = now + REDRAW_SECONDS;
}

void progress_erase(struct progress_bar *bar)
{
    if (bar->visible)
        fputs("\r" ERASE_TO_END, stderr);
    bar->visible = false;
}
