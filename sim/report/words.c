#include "sim/report/words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void row_add(struct row *row, const char *joint, const char *format, ...)
{
    size_t used = strlen(row->text);
    snprintf(row->text + used, ROW_SIZE - used, "%s", used ? joint : "");
    used = strlen(row->text);
    va_list args;
    va_start(args, format);
    vsnprintf(row->text + used, ROW_SIZE - used, format, args);
    va_end(args);
}

static size_t wrap_length(const char *text, size_t room)
{
    if (strlen(text) <= room)
        return strlen(text);
    const char *space = memrchr(text, ' ', room + 1);
    return space ? (size_t)(space - text) : room;
}

void print_wrapped(FILE *stream, const char *lead, const char *text)
{
    size_t indent = strlen(lead);
    for (; *text; lead = "") {
        size_t length = wrap_length(text, REPORT_WIDTH - indent);
        fprintf(stream, "%-*s%.*s\n", (int)indent, lead, (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

struct figure grouped(uint64_t number)
{
    struct figure figure = {{0}};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0, used = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            figure.text[used++] = ',';
        figure.text[used++] = digits[i];
    }
    return figure;
}

struct figure counted(uint64_t number, const char *noun)
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.26s %.16s%s", grouped(number).text, noun, number == 1 ? "" : "s");
    return figure;
}

struct figure scaled(double value, double step, const char *const units[4])
{
    uint32_t unit = 0;
    for (; unit < 3 && value >= step; unit++)
        value /= step;
    struct figure figure;
    int places = value >= 100 || value == floor(value) ? 0 : value >= 10 ? 1 : 2;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", places, value, units[unit]);
    return figure;
}

struct figure in_bytes(uint64_t bytes)
{
    return scaled(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB"});
}

struct figure in_shape(struct dim3 size)
{
    struct figure figure;
    if (size.z != 1)
        snprintf(figure.text, sizeof figure.text, "%u x %u x %u", size.x, size.y, size.z);
    else if (size.y != 1)
        snprintf(figure.text, sizeof figure.text, "%u x %u", size.x, size.y);
    else
        snprintf(figure.text, sizeof figure.text, "%u", size.x);
    return figure;
}

struct figure in_seconds(double seconds)
{
    return scaled(seconds * 1e9, 1000, (const char *[]){"ns", "us", "ms", "s"});
}
