/* gnuplot.h: a chart as a gnuplot script and the picture that it draws. Knows nothing of sweeps. */
#ifndef FRONTEND_SWEEP_GNUPLOT_H
#define FRONTEND_SWEEP_GNUPLOT_H

#include "frontend/compile/words.h"

struct chart {
    const char *title, *x_label, *y_label;
    struct words ticks, series;
    const double *positions; /* of the ticks, for lines; NULL for bars */
    const double *values;    /* each series in turn, one for each tick; NAN leaves a gap */
    bool is_ratio;           /* draws a line at 1 */
};

/* Writes NAME.gp and NAME.png in the current directory. `name` goes to gnuplot as it is; any other text is escaped.
 * Inside arena_run. */
void chart_draw(struct arena *arena, const struct chart *chart, const char *name);

#endif
