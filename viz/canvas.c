#include "viz/canvas.h"

#include <math.h>

#include "isa/bits.h"

enum { BASE_WIDTH = 1280, BASE_HEIGHT = 720, CORNER_RADIUS = 5 };

/* Beyond the base size, some of the extra pixels go to larger text and the rest to more room. */
#define GROWTH_OF_SCALE 0.7

bool fail_in_sdl(const char *what, struct diag *diag)
{
    return diag_fail(diag, DIAG_BAD_INPUT, "cannot %s: %s", what, SDL_GetError());
}

bool canvas_resize(struct canvas *canvas, uint32_t width, uint32_t height, struct diag *diag)
{
    if (canvas->surface && (uint32_t)canvas->surface->w == width && (uint32_t)canvas->surface->h == height)
        return true;
    double fit = fmin((double)width / BASE_WIDTH, (double)height / BASE_HEIGHT);
    canvas->scale = fit > 1 ? pow(fit, GROWTH_OF_SCALE) : fit;
    canvas->whole = (struct box){0, 0, width / canvas->scale, height / canvas->scale};
    SDL_FreeSurface(canvas->surface);
    canvas->surface = SDL_CreateRGBSurfaceWithFormat(0, (int)width, (int)height, 32, SDL_PIXELFORMAT_RGB888);
    return canvas->surface ? fonts_load(canvas, diag) : fail_in_sdl("make the picture", diag);
}

void canvas_free(struct canvas *canvas)
{
    fonts_free(canvas);
    SDL_FreeSurface(canvas->surface);
    json_decref(canvas->texts);
    *canvas = (struct canvas){0};
}

static inline int32_t to_pixel(const struct canvas *canvas, double points, int32_t limit)
{
    double pixel = points * canvas->scale + 0.5;
    return pixel >= limit ? limit : pixel > 0 ? (int32_t)pixel : 0;
}

/* Edges are rounded, not sizes, so boxes that touch leave no gap. */
SDL_Rect canvas_pixels(const struct canvas *canvas, struct box box)
{
    int32_t width = canvas->surface->w, height = canvas->surface->h;
    int32_t x = to_pixel(canvas, box.x, width), y = to_pixel(canvas, box.y, height);
    return (SDL_Rect){x, y, to_pixel(canvas, box.x + box.w, width) - x, to_pixel(canvas, box.y + box.h, height) - y};
}

static inline colour *pixel_row(const struct canvas *canvas, int32_t y)
{
    return (colour *)((char *)canvas->surface->pixels + (ptrdiff_t)y * canvas->surface->pitch);
}

colour mix(colour from, colour to, double share)
{
    uint32_t weight = share >= 1 ? 256 : share > 0 ? (uint32_t)(share * 256) : 0;
    uint32_t red_and_blue = (from & 0xff00ff) * (256 - weight) + (to & 0xff00ff) * weight;
    uint32_t green = (from & 0xff00) * (256 - weight) + (to & 0xff00) * weight;
    return (red_and_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

/* SDL_FillRect is quick for large areas, but most of ours are a few pixels wide. */
static void fill_pixels(struct canvas *canvas, SDL_Rect area, colour ink)
{
    enum { WIDE = 32 };
    if (area.w >= WIDE) {
        SDL_FillRect(canvas->surface, &area, ink);
        return;
    }
    for (int32_t y = area.y; area.w > 0 && y < area.y + area.h; y++) {
        colour *row = pixel_row(canvas, y) + area.x;
        for (int32_t x = 0; x < area.w; x++)
            row[x] = ink;
    }
}

void fill(struct canvas *canvas, struct box box, colour ink)
{
    fill_pixels(canvas, canvas_pixels(canvas, box), ink);
}

static inline bool is_shaded(enum texture texture, uint32_t x, uint32_t y)
{
    switch (texture) {
    case HATCHED: return ((x + y) & 7) < 2;
    case DOTTED: return (x & 3) < 2 && (y & 3) < 2;
    default: return (x & 3) == 0;
    }
}

void fill_painted(struct canvas *canvas, struct box box, struct paint paint)
{
    SDL_Rect area = canvas_pixels(canvas, box);
    if (paint.texture == PLAIN || area.w <= 0) {
        fill_pixels(canvas, area, paint.colour);
        return;
    }
    uint32_t shift = canvas->scale >= 1.75;
    colour shade = mix(paint.colour, 0, 0.27);
    for (int32_t y = area.y; y < area.y + area.h; y++) {
        colour *row = pixel_row(canvas, y);
        for (int32_t x = area.x; x < area.x + area.w; x++)
            row[x] = is_shaded(paint.texture, (uint32_t)x >> shift, (uint32_t)y >> shift) ? shade : paint.colour;
    }
}

static void blend(struct canvas *canvas, int32_t x, int32_t y, colour ink, double cover)
{
    colour *pixel = pixel_row(canvas, y) + x;
    *pixel = mix(*pixel, ink, cover);
}

void fill_rounded(struct canvas *canvas, struct box box, colour ink)
{
    SDL_Rect area = canvas_pixels(canvas, box);
    if (area.w <= 0 || area.h <= 0)
        return;
    int32_t radius = (int32_t)fmin(CORNER_RADIUS * canvas->scale, fmin(area.w, area.h) / 4);
    fill_pixels(canvas, (SDL_Rect){area.x, area.y + radius, area.w, area.h - 2 * radius}, ink);
    for (int32_t row = 0; row < radius; row++) {
        const int32_t ys[] = {area.y + row, area.y + area.h - 1 - row};
        for (uint32_t side = 0; side < COUNT_OF(ys); side++) {
            fill_pixels(canvas, (SDL_Rect){area.x + radius, ys[side], area.w - 2 * radius, 1}, ink);
            for (int32_t column = 0; column < radius; column++) {
                double cover = radius + 0.5 - hypot(radius - column - 0.5, radius - row - 0.5);
                blend(canvas, area.x + column, ys[side], ink, cover);
                blend(canvas, area.x + area.w - 1 - column, ys[side], ink, cover);
            }
        }
    }
}

void outline(struct canvas *canvas, struct box box, colour ink)
{
    SDL_Rect area = canvas_pixels(canvas, box);
    int32_t line = (int32_t)fmax(1, round(canvas->scale));
    if (area.w < line || area.h < line)
        return;
    fill_pixels(canvas, (SDL_Rect){area.x, area.y, area.w, line}, ink);
    fill_pixels(canvas, (SDL_Rect){area.x, area.y + area.h - line, area.w, line}, ink);
    fill_pixels(canvas, (SDL_Rect){area.x, area.y, line, area.h}, ink);
    fill_pixels(canvas, (SDL_Rect){area.x + area.w - line, area.y, line, area.h}, ink);
}

void fill_arrow(struct canvas *canvas, struct box box, enum direction direction, colour ink)
{
    SDL_Rect area = canvas_pixels(canvas, box);
    bool is_level = direction == LEFT || direction == RIGHT;
    double length = is_level ? area.w : area.h, breadth = is_level ? area.h : area.w;
    for (int32_t y = 0; y < area.h; y++) {
        for (int32_t x = 0; x < area.w; x++) {
            double along = ((is_level ? x : y) + 0.5) / length, across = (is_level ? y : x) + 0.5;
            double from_tip = direction == LEFT || direction == UP ? along : 1 - along;
            blend(canvas, area.x + x, area.y + y, ink, from_tip * breadth / 2 - fabs(across - breadth / 2) + 0.5);
        }
    }
}
