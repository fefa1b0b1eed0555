/* canvas.h: shapes and text on a surface in memory; a window and a picture file get the same pixels.
 * Callers work in points. There are always at least 1280 x 720 of them, and fonts are rendered at their size in pixels,
 * so a larger or denser screen gives a sharper picture. Knows nothing of traces. */
#ifndef VIZ_CANVAS_H
#define VIZ_CANVAS_H

#include <SDL.h>
#include <jansson.h>

#include "isa/diag.h"

struct point {
    double x, y;
};

struct box {
    double x, y, w, h;
};

typedef uint32_t colour; /* 0xRRGGBB */

/* A second cue beside the colour. */
enum texture { PLAIN, HATCHED, DOTTED, BARRED };

struct paint {
    colour colour;
    enum texture texture;
};

enum font { FONT_TINY, FONT_SMALL, FONT_BODY, FONT_BOLD, FONT_TITLE, FONT_CODE, FONT_COUNT };

struct canvas {
    SDL_Surface *surface;
    double scale; /* pixels per point */
    struct box whole;
    struct fonts *fonts;
    json_t *texts;  /* if it is not NULL, it gets an object for each text that is drawn */
    uint32_t layer; /* of those texts: a higher one may cover a lower */
};

/* All zero is a canvas without a size. */
bool canvas_resize(struct canvas *canvas, uint32_t width, uint32_t height, struct diag *diag);
void canvas_free(struct canvas *canvas);
bool fail_in_sdl(const char *what, struct diag *diag);

SDL_Rect canvas_pixels(const struct canvas *canvas, struct box box);
void fill(struct canvas *canvas, struct box box, colour ink);
void fill_painted(struct canvas *canvas, struct box box, struct paint paint);
void fill_rounded(struct canvas *canvas, struct box box, colour ink);
void outline(struct canvas *canvas, struct box box, colour ink);

enum direction { LEFT, RIGHT, UP, DOWN };
void fill_arrow(struct canvas *canvas, struct box box, enum direction direction, colour ink);

colour mix(colour from, colour to, double share);

/* text.c */
enum align { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT };

/* What happens to text that is too large for its box. */
enum overflow {
    MUST_FIT, /* our own words: they are shortened, but that is a fault of the layout, and is noted as one */
    ELIDE,    /* the user's, of any length: they end in an ellipsis */
    OMIT,     /* a label that the picture can do without */
};

struct pen {
    enum font font;
    colour colour;
    enum overflow overflow;
    enum align align;
};

bool fonts_load(struct canvas *canvas, struct diag *diag);
void fonts_free(struct canvas *canvas);

double text_width(struct canvas *canvas, enum font font, const char *words);
double line_height(enum font font);

/* One line, centred in the box's height. Returns its width, which is 0 if it was left out. */
double text(struct canvas *canvas, struct box box, struct pen pen, const char *format, ...) PRINTF_LIKE(4, 5);

/* The same, and takes the text and a space off that side of the box. */
void text_take(struct canvas *canvas, struct box *box, struct pen pen, const char *format, ...) PRINTF_LIKE(4, 5);

/* Lines break at spaces and newlines. */
void paragraph(struct canvas *canvas, struct box box, struct pen pen, const char *words);
struct box paragraph_size(struct canvas *canvas, enum font font, double width, const char *words);

/* Layout: each of these takes a strip off a box and returns it. */

static inline struct box take_top(struct box *box, double height)
{
    struct box strip = {box->x, box->y, box->w, height};
    box->y += height;
    box->h -= height;
    return strip;
}

static inline struct box take_bottom(struct box *box, double height)
{
    box->h -= height;
    return (struct box){box->x, box->y + box->h, box->w, height};
}

static inline struct box take_left(struct box *box, double width)
{
    struct box strip = {box->x, box->y, width, box->h};
    box->x += width;
    box->w -= width;
    return strip;
}

static inline struct box take_right(struct box *box, double width)
{
    box->w -= width;
    return (struct box){box->x + box->w, box->y, width, box->h};
}

static inline struct box inset(struct box box, double x, double y)
{
    return (struct box){box.x + x, box.y + y, box.w - 2 * x, box.h - 2 * y};
}

static inline struct box centred(struct box box, double width, double height)
{
    return inset(box, (box.w - width) / 2, (box.h - height) / 2);
}

/* Cells count along the rows, with `gap` between them. */
static inline struct box grid_cell(struct box box, uint32_t columns, uint32_t rows, uint32_t index, double gap)
{
    if (!columns || !rows)
        return box;
    double width = (box.w + gap) / columns, height = (box.h + gap) / rows;
    uint32_t row = index / columns;
    return (struct box){box.x + index % columns * width, box.y + row * height, width - gap, height - gap};
}

static inline bool box_has(struct box box, struct point point)
{
    return point.x >= box.x && point.x < box.x + box.w && point.y >= box.y && point.y < box.y + box.h;
}

#endif
