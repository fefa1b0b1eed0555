/* Fonts, and text in boxes. Each glyph is rendered once for each size, and then copied. */
#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>

#include "isa/bits.h"
#include "sim/config/export.h"
#include "viz/canvas.h"

enum { GLYPH_SLOTS = 512, TEXT_SIZE = 1024, ELLIPSIS = 0x2026, REPLACEMENT = 0xfffd, WORD_SPACE = 8 };

static const struct face {
    const char *pattern;
    double size, line_height;
} faces[FONT_COUNT] = {
    [FONT_TINY] = {"DejaVu Sans", 9, 11},        [FONT_SMALL] = {"DejaVu Sans", 11, 15},
    [FONT_BODY] = {"DejaVu Sans", 13, 17},       [FONT_BOLD] = {"DejaVu Sans:bold", 12, 17},
    [FONT_TITLE] = {"DejaVu Sans:bold", 17, 22}, [FONT_CODE] = {"DejaVu Sans Mono", 12, 16},
};

struct glyph {
    uint32_t letter;
    int32_t advance, left;
    SDL_Surface *image; /* white; NULL for a blank */
};

struct sized_font {
    FcChar8 *path;
    TTF_Font *font;
    int32_t pixels;
    struct glyph glyphs[GLYPH_SLOTS];
};

struct fonts {
    struct sized_font sized[FONT_COUNT];
};

static FcChar8 *find_font_file(FcConfig *config, const char *name)
{
    FcPattern *pattern = FcNameParse((const FcChar8 *)name);
    if (!pattern)
        return NULL;
    FcResult result;
    FcConfigSubstitute(config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcPattern *match = FcFontMatch(config, pattern, &result);
    FcChar8 *file = NULL;
    file = match && FcPatternGetString(match, FC_FILE, 0, &file) == FcResultMatch ? FcStrCopy(file) : NULL;
    FcPatternDestroy(match);
    FcPatternDestroy(pattern);
    return file;
}

static bool find_fonts(struct canvas *canvas, struct diag *diag)
{
    if (TTF_Init() != 0)
        return fail_in_sdl("start SDL2_ttf", diag);
    if (!(canvas->fonts = calloc(1, sizeof *canvas->fonts)))
        return diag_no_memory(diag);
    FcConfig *config = FcInitLoadConfigAndFonts();
    bool found = config;
    for (enum font font = 0; found && font < FONT_COUNT; font++) {
        canvas->fonts->sized[font].path = find_font_file(config, faces[font].pattern);
        found = canvas->fonts->sized[font].path;
    }
    if (config)
        FcConfigDestroy(config);
    return found || diag_fail(diag, DIAG_NOT_FOUND, "no font was found; install DejaVu (Debian: fonts-dejavu-core)");
}

static void close_font(struct sized_font *sized)
{
    for (uint32_t i = 0; i < GLYPH_SLOTS; i++)
        SDL_FreeSurface(sized->glyphs[i].image);
    if (sized->font)
        TTF_CloseFont(sized->font);
    *sized = (struct sized_font){.path = sized->path};
}

bool fonts_load(struct canvas *canvas, struct diag *diag)
{
    if (!canvas->fonts && !find_fonts(canvas, diag))
        return false;
    for (enum font font = 0; canvas->fonts && font < FONT_COUNT; font++) {
        struct sized_font *sized = &canvas->fonts->sized[font];
        close_font(sized);
        sized->pixels = (int32_t)fmax(1, floor(faces[font].size * canvas->scale + 0.3));
        if (!(sized->font = TTF_OpenFont((const char *)sized->path, sized->pixels)))
            return fail_in_sdl("open a font", diag);
        TTF_SetFontHinting(sized->font, TTF_HINTING_LIGHT);
    }
    return true;
}

void fonts_free(struct canvas *canvas)
{
    if (!canvas->fonts)
        return;
    for (enum font font = 0; font < FONT_COUNT; font++) {
        close_font(&canvas->fonts->sized[font]);
        FcStrFree(canvas->fonts->sized[font].path);
    }
    free(canvas->fonts);
    canvas->fonts = NULL;
    TTF_Quit();
}

static const struct glyph *glyph_of(struct sized_font *sized, uint32_t letter)
{
    struct glyph *glyph = &sized->glyphs[letter % GLYPH_SLOTS];
    if (glyph->letter == letter)
        return glyph;
    SDL_FreeSurface(glyph->image);
    *glyph = (struct glyph){.letter = letter};
    TTF_GlyphMetrics32(sized->font, letter, &glyph->left, NULL, NULL, NULL, &glyph->advance);
    if (letter != ' ')
        glyph->image = TTF_RenderGlyph32_Blended(sized->font, letter, (SDL_Color){255, 255, 255, 255});
    return glyph;
}

static uint32_t next_letter(const char **at, const char *end)
{
    FcChar32 letter = 0;
    int32_t length = FcUtf8ToUcs4((const FcChar8 *)*at, &letter, (int)(end - *at));
    *at += length > 0 ? length : 1;
    return length > 0 && letter ? letter : REPLACEMENT;
}

struct span {
    const char *start, *end;
    int32_t pixels;
};

static struct span longest_within(struct sized_font *sized, const char *start, const char *end, int32_t room)
{
    struct span span = {start, start, 0};
    for (const char *at = start; at < end; span.end = at) {
        int32_t advance = glyph_of(sized, next_letter(&at, end))->advance;
        if (span.pixels + advance > room)
            break;
        span.pixels += advance;
    }
    return span;
}

static int32_t draw_letter(struct canvas *canvas, struct pen pen, uint32_t letter, int32_t x, int32_t y)
{
    const struct glyph *glyph = glyph_of(&canvas->fonts->sized[pen.font], letter);
    if (glyph->image) {
        SDL_SetSurfaceColorMod(glyph->image, pen.colour >> 16, pen.colour >> 8 & 0xff, pen.colour & 0xff);
        SDL_BlitSurface(glyph->image, NULL, canvas->surface, &(SDL_Rect){x + SDL_min(glyph->left, 0), y, 0, 0});
    }
    return x + glyph->advance;
}

static void note_text(struct canvas *canvas, struct span span, SDL_Rect area, bool is_cut)
{
    char shown[TEXT_SIZE];
    snprintf(shown, sizeof shown, "%.*s", (int)(span.end - span.start), span.start);
    json_array_append_new(canvas->texts, json_pack("{so s[iiii] si sb}", "text", json_from_text(shown), "box", area.x,
                                                   area.y, area.w, area.h, "layer", canvas->layer, "cut", is_cut));
}

static double draw_line(struct canvas *canvas, struct box box, struct pen pen, const char *start, const char *end)
{
    struct sized_font *sized = &canvas->fonts->sized[pen.font];
    SDL_Rect room = canvas_pixels(canvas, box);
    struct span span = longest_within(sized, start, end, room.w);
    bool is_too_long = span.end<end, is_too_tall = sized->pixels> room.h;
    int32_t dots = is_too_long ? glyph_of(sized, ELLIPSIS)->advance : 0;
    if (start == end || (pen.overflow == OMIT && is_too_long) ||
        (pen.overflow != MUST_FIT && (is_too_tall || 2 * dots > room.w)))
        return 0;
    if (is_too_long)
        span = longest_within(sized, start, end, room.w - dots);
    int32_t width = span.pixels + dots, x = room.x + (room.w - width) * (int32_t)pen.align / 2;
    if (canvas->texts)
        note_text(canvas, span, (SDL_Rect){x, room.y + (room.h - sized->pixels) / 2, width, sized->pixels},
                  pen.overflow == MUST_FIT && (is_too_long || is_too_tall));
    int32_t y = room.y + (room.h - TTF_FontHeight(sized->font)) / 2;
    for (const char *at = start; at < span.end;)
        x = draw_letter(canvas, pen, next_letter(&at, span.end), x, y);
    if (is_too_long)
        draw_letter(canvas, pen, ELLIPSIS, x, y);
    return width / canvas->scale;
}

static double PRINTF_LIKE(4, 0)
    draw_formatted(struct canvas *canvas, struct box box, struct pen pen, const char *format, va_list args)
{
    if (pen.overflow == OMIT && (box.w < faces[pen.font].size / 2 || box.h < faces[pen.font].size / 2))
        return 0;
    char line[TEXT_SIZE];
    vsnprintf(line, sizeof line, format, args);
    return draw_line(canvas, box, pen, line, line + strlen(line));
}

double text(struct canvas *canvas, struct box box, struct pen pen, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    double width = draw_formatted(canvas, box, pen, format, args);
    va_end(args);
    return width;
}

void text_take(struct canvas *canvas, struct box *box, struct pen pen, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    double width = draw_formatted(canvas, *box, pen, format, args);
    va_end(args);
    if (width > 0)
        (pen.align == ALIGN_RIGHT ? take_right : take_left)(box, fmin(width + WORD_SPACE, box->w));
}

double text_width(struct canvas *canvas, enum font font, const char *words)
{
    /* One more pixel, for the rounding of the box that is made from this. */
    return (longest_within(&canvas->fonts->sized[font], words, words + strlen(words), INT32_MAX / 2).pixels + 1) /
           canvas->scale;
}

double line_height(enum font font)
{
    return faces[font].line_height;
}

static struct span next_line(struct canvas *canvas, enum font font, double width, const char **words)
{
    struct sized_font *sized = &canvas->fonts->sized[font];
    const char *start = *words, *end = strchrnul(start, '\n');
    struct span span = longest_within(sized, start, end, (int32_t)(width * canvas->scale) - 1);
    const char *space = span.end < end ? memrchr(start, ' ', (size_t)(span.end - start) + 1) : NULL;
    if (space)
        span = longest_within(sized, start, space, span.pixels);
    else if (span.end == start)
        span.end = end;
    *words = span.end + (*span.end == ' ' || *span.end == '\n');
    return span;
}

void paragraph(struct canvas *canvas, struct box box, struct pen pen, const char *words)
{
    while (*words) {
        struct box line = take_top(&box, line_height(pen.font));
        struct span span = next_line(canvas, pen.font, box.w, &words);
        if (box.h + 0.5 < line_height(pen.font) && *words) {
            draw_line(canvas, line, pen, span.start, span.start + strlen(span.start));
            return;
        }
        draw_line(canvas, line, pen, span.start, span.end);
    }
}

struct box paragraph_size(struct canvas *canvas, enum font font, double width, const char *words)
{
    struct box size = {0};
    for (; *words; size.h += line_height(font))
        size.w = fmax(size.w, (next_line(canvas, font, width, &words).pixels + 2) / canvas->scale);
    return size;
}
