#include "frontend/sweep/gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/compile/tool.h"
#include "frontend/sweep/study.h"
#include "sim/file.h"

enum { LEVEL_TICK_CHARACTERS = 64, MAX_TICK_LABELS = 32, MAX_PICTURE_BYTES = 64 << 20 };

/* Quotes, backquotes and the like go in octal, so that no text can become a command. A tick's label is a format. */
static void put_string(FILE *stream, const char *text, bool is_format)
{
    fputc('"', stream);
    bool in_octal = false;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        /* gnuplot would read a digit as part of the escape before it. */
        in_octal = isdigit(*c) ? in_octal : isascii(*c) && !isalpha(*c) && !strchr(" .,=-_/():%", *c);
        if (in_octal)
            fprintf(stream, "\\%03o", iscntrl(*c) && *c != '\n' ? ' ' : *c);
        else
            fprintf(stream, *c == '%' && is_format ? "%%%c" : "%c", *c);
    }
    fputc('"', stream);
}

static void put_label(FILE *stream, const char *setting, const char *text)
{
    fprintf(stream, "set %s ", setting);
    put_string(stream, text, false);
    fputc('\n', stream);
}

static double position(const struct chart *chart, uint32_t tick)
{
    return chart->positions ? chart->positions[tick] : tick;
}

static void put_ticks(FILE *stream, const struct chart *chart)
{
    uint32_t count = chart->ticks.count, step = (count + MAX_TICK_LABELS - 1) / MAX_TICK_LABELS;
    size_t longest = 0;
    fputs("set xtics nomirror (", stream);
    for (uint32_t i = 0; i < count; i += step) {
        fputs(i ? ", " : "", stream);
        put_string(stream, chart->ticks.items[i], true);
        fprintf(stream, " %.17g", position(chart, i));
        if (strlen(chart->ticks.items[i]) > longest)
            longest = strlen(chart->ticks.items[i]);
    }
    fputs(")\n", stream);
    if (longest * count > LEVEL_TICK_CHARACTERS)
        fputs("set xtics rotate by 40 right\n", stream);
}

/* Values that double from tick to tick would crowd at the left of a linear axis. */
static bool grows_by_factors(const struct chart *chart)
{
    for (uint32_t i = 1; i < chart->ticks.count; i++)
        if (!chart->positions[i - 1] || chart->positions[i] < 2 * chart->positions[i - 1])
            return false;
    return true;
}

/* With a margin, as gnuplot may drop a tick at the very edge. */
static void put_range(FILE *stream, const struct chart *chart)
{
    double first = position(chart, 0), last = position(chart, chart->ticks.count - 1), margin = (last - first) / 25;
    if (!chart->positions)
        fprintf(stream, "set xrange [-0.6:%g]\nset style fill solid 0.9\nset xtics scale 0\n", last + 0.6);
    else if (grows_by_factors(chart))
        fprintf(stream, "set logscale x 2\nset xrange [%.17g:%.17g]\n", first / 1.125, last * 1.125);
    else
        fprintf(stream, "set xrange [%.17g:%.17g]\n", first - margin, last + margin);
}

static void put_axes(FILE *stream, const struct chart *chart)
{
    put_label(stream, "title", chart->title);
    put_label(stream, "xlabel", chart->x_label);
    put_label(stream, "ylabel", chart->y_label);
    fputs("set border 3\nset ytics nomirror\nset format y '%.10g'\nset grid ytics\nset yrange [0:*]\n"
          "set offsets 0, 0, graph 0.05, 0\n",
          stream);
    fputs(chart->series.count > 1 ? "set key outside right top Left reverse\n" : "unset key\n", stream);
    put_range(stream, chart);
    put_ticks(stream, chart);
    if (chart->is_ratio)
        fputs("set arrow from graph 0, first 1 to graph 1, first 1 nohead dashtype 2 front\n", stream);
}

static void put_script(FILE *stream, const struct chart *chart)
{
    fputs("set encoding utf8\nset terminal pngcairo noenhanced size 1100,640 font 'sans,12'\n", stream);
    put_axes(stream, chart);
    fputs("$data << END\n", stream);
    for (uint32_t tick = 0; tick < chart->ticks.count; tick++) {
        fprintf(stream, "%.17g", position(chart, tick));
        for (uint32_t i = 0; i < chart->series.count; i++)
            fprintf(stream, " %.9g", fabs(chart->values[i * chart->ticks.count + tick]));
        fputc('\n', stream);
    }
    fputs("END\nplot", stream);
    double width = 0.8 / chart->series.count;
    for (uint32_t i = 0; i < chart->series.count; i++) {
        fputs(i ? ", \\\n     $data using " : " $data using ", stream);
        if (chart->positions)
            fprintf(stream, "1:%u with linespoints linewidth 2 pointsize 1.4 title ", i + 2);
        else
            fprintf(stream, "($1%+g):%u:(%g) with boxes title ", (i + 0.5) * width - 0.4, i + 2, 0.9 * width);
        put_string(stream, chart->series.items[i], false);
    }
    fputc('\n', stream);
}

/* gnuplot says nothing of a full disk. */
static bool is_whole_png(const char *path)
{
    static const char ending[] = "IEND\xae\x42\x60\x82";
    struct diag ignored;
    size_t size = 0, length = strlen(ending);
    char *bytes = file_read(path, MAX_PICTURE_BYTES, &size, &ignored);
    bool is_whole = bytes && size >= length && memcmp(bytes + size - length, ending, length) == 0;
    free(bytes);
    return is_whole;
}

void chart_draw(struct arena *arena, const struct chart *chart, const char *name)
{
    const char *script = text_print(arena, "%s.gp", name), *picture = text_print(arena, "%s.png", name);
    const char *temporary = text_print(arena, "%s.tmp", name);
    struct output_file file;
    require(arena, output_open(&file, script, arena->diag));
    put_script(file.stream, chart);
    require(arena, output_commit(&file, arena->diag));
    struct tool_result result;
    const char *argv[] = {"gnuplot", "-d", "-e", text_print(arena, "set output '%s'", temporary), script, NULL};
    bool has_run = tool_run(argv, &result, arena->diag), is_drawn = result.succeeded && is_whole_png(temporary);
    if (has_run && !result.succeeded)
        diag_fail(arena->diag, DIAG_BAD_INPUT, "gnuplot could not draw %s:\n%s", script, result.output);
    else if (has_run && !is_drawn)
        diag_fail(arena->diag, DIAG_BAD_INPUT, "gnuplot wrote only part of %s; is the disk full?", picture);
    free(result.output);
    if (!is_drawn)
        remove(temporary);
    require(arena, is_drawn);
    if (rename(temporary, picture) != 0)
        REFUSE(arena, "cannot write %s: %s", picture, strerror(errno));
}
