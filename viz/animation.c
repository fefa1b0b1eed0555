/* A GIF of a range of cycles. All frames share one palette, so that a pixel that has not changed can be left out. */
#include <gif_lib.h>

#include "viz/show.h"

enum { MOST_FRAMES = 80, CENTISECONDS_PER_FRAME = 16, PALETTE_SIZE = 256, UNCHANGED = PALETTE_SIZE - 1 };
enum {
    SAMPLED_FRAMES = 8,
    SAMPLES_PER_FRAME = 1 << 15,
    SAMPLES = SAMPLED_FRAMES * SAMPLES_PER_FRAME,
    MATCHES = 1 << 16
};

struct animation {
    struct show *show;
    uint64_t first, length, frames;
    size_t pixels;
    GifColorType colours[PALETTE_SIZE];
    SDL_PixelFormat *format;         /* with the same colours, to find the nearest */
    uint32_t matches[MATCHES];       /* a colour's latest match: its index in the top byte */
    GifByteType samples[4][SAMPLES]; /* red, green, blue, and room for the quantiser's answer */
    GifByteType planes[];            /* the indexes on show, and the frame being written */
};

static const colour *draw_frame(const struct animation *animation, uint64_t frame)
{
    struct show *show = animation->show;
    show->viewer.view = show->request->views[frame * show->request->view_count / animation->frames];
    viewer_seek(&show->viewer, animation->first + (animation->length - 1) * frame / max_u64(animation->frames - 1, 1));
    frame_draw(&show->canvas, &show->viewer, (struct mouse){0});
    return show->canvas.surface->pixels;
}

static GifColorType split(colour ink)
{
    return (GifColorType){(GifByteType)(ink >> 16), (GifByteType)(ink >> 8), (GifByteType)ink};
}

/* The theme's own colours are exact; the quantiser finds the shades between them. */
static bool choose_colours(struct animation *animation)
{
    static const colour plain[] = {BACKGROUND, PANEL, RAISED, FAINT, FADED_INK, DIM_INK, INK, DARK_INK, WHITE, ACCENT};
    GifColorType *next = animation->colours;
    for (uint32_t i = 0; i < COUNT_OF(plain); i++)
        *next++ = split(plain[i]);
    for (uint32_t state = 0; state < STATE_COUNT; state++)
        *next++ = split(look_of(state).paint.colour);
    for (uint32_t frame = 0, i = 0; frame < SAMPLED_FRAMES; frame++) {
        const colour *pixels = draw_frame(animation, (2 * frame + 1) * animation->frames / 2 / SAMPLED_FRAMES);
        for (; i < (frame + 1) * SAMPLES_PER_FRAME; i++) {
            GifColorType sample = split(pixels[scramble(i) % animation->pixels]);
            animation->samples[0][i] = sample.Red;
            animation->samples[1][i] = sample.Green;
            animation->samples[2][i] = sample.Blue;
        }
    }
    int count = (int)(animation->colours + UNCHANGED - next);
    return GifQuantizeBuffer(SAMPLES, 1, &count, animation->samples[0], animation->samples[1], animation->samples[2],
                             animation->samples[3], next);
}

static bool prepare_matching(struct animation *animation)
{
    SDL_Palette *palette = SDL_AllocPalette(UNCHANGED);
    for (uint32_t i = 0; palette && i < UNCHANGED; i++) {
        GifColorType each = animation->colours[i];
        palette->colors[i] = (SDL_Color){each.Red, each.Green, each.Blue, SDL_ALPHA_OPAQUE};
    }
    animation->format = SDL_AllocFormat(SDL_PIXELFORMAT_INDEX8);
    bool is_ready = palette && animation->format && SDL_SetPixelFormatPalette(animation->format, palette) == 0;
    SDL_FreePalette(palette);
    return is_ready;
}

static GifByteType index_of(struct animation *animation, colour ink)
{
    uint32_t *match = &animation->matches[scramble(ink) % MATCHES];
    if ((*match & WHITE) != ink) {
        GifColorType parts = split(ink);
        *match = ink | SDL_MapRGB(animation->format, parts.Red, parts.Green, parts.Blue) << 24;
    }
    return (GifByteType)(*match >> 24);
}

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int count)
{
    return (int)fwrite(bytes, 1, (size_t)count, gif->UserData);
}

static bool start_gif(GifFileType *gif, const SDL_Surface *surface, const ColorMapObject *palette)
{
    static const char looping[] = "NETSCAPE2.0";
    static const GifByteType for_ever[] = {1, 0, 0};
    EGifSetGifVersion(gif, true);
    return EGifPutScreenDesc(gif, surface->w, surface->h, 8, 0, palette) &&
           EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(gif, sizeof looping - 1, looping) &&
           EGifPutExtensionBlock(gif, sizeof for_ever, for_ever) && EGifPutExtensionTrailer(gif);
}

static bool add_frame(struct animation *animation, GifFileType *gif, const colour *pixels)
{
    GifByteType *shown = animation->planes, *indexes = shown + animation->pixels, control[4];
    for (size_t i = 0; i < animation->pixels; i++) {
        GifByteType index = index_of(animation, pixels[i] & WHITE);
        indexes[i] = index == shown[i] ? UNCHANGED : index;
        shown[i] = index;
    }
    EGifGCBToExtension(&(GraphicsControlBlock){DISPOSE_DO_NOT, false, CENTISECONDS_PER_FRAME, UNCHANGED}, control);
    return EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, sizeof control, control) &&
           EGifPutImageDesc(gif, 0, 0, gif->SWidth, gif->SHeight, false, NULL) &&
           EGifPutLine(gif, indexes, (int)animation->pixels);
}

static void choose_cycles(struct animation *animation, struct viewer *viewer, struct range wanted)
{
    struct range all = viewer_cycles(viewer);
    animation->first = max_u64(wanted.first, all.first);
    animation->length = max_u64(min_u64(wanted.last, all.last), animation->first) - animation->first + 1;
    animation->frames = min_u64(animation->length, MOST_FRAMES);
    viewer->is_playing = true;
    viewer->speed = animation->length * 100 / (animation->frames * CENTISECONDS_PER_FRAME);
    viewer_show_cycles(viewer, (double)animation->first, (double)animation->length);
}

static bool encode(struct animation *animation, FILE *stream)
{
    const ColorMapObject palette = {PALETTE_SIZE, 8, false, animation->colours};
    GifFileType *gif = EGifOpen(stream, write_bytes, NULL);
    if (!gif)
        return false;
    bool is_written = start_gif(gif, animation->show->canvas.surface, &palette);
    memset(animation->planes, UNCHANGED, animation->pixels);
    for (uint64_t frame = 0; is_written && frame < animation->frames; frame++)
        is_written = add_frame(animation, gif, draw_frame(animation, frame));
    return EGifCloseFile(gif, NULL) && is_written;
}

bool write_animation(struct show *show, FILE *stream, struct diag *diag)
{
    size_t pixels = (size_t)show->canvas.surface->w * (size_t)show->canvas.surface->h;
    struct animation *animation = calloc(1, sizeof *animation + 2 * pixels);
    if (!animation)
        return diag_no_memory(diag);
    animation->show = show;
    animation->pixels = pixels;
    choose_cycles(animation, &show->viewer, show->request->cycles);
    bool is_written = choose_colours(animation) && prepare_matching(animation) && encode(animation, stream);
    if (animation->format)
        SDL_FreeFormat(animation->format);
    free(animation);
    return is_written || diag_no_memory(diag);
}
