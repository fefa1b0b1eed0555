/* A PNG of one frame, and a GIF of many. Neither needs a display. */
#include <SDL_image.h>
#include <gif_lib.h>

#include "sim/file.h"
#include "viz/show.h"

enum { MOST_FRAMES = 80, CENTISECONDS_PER_FRAME = 16, PALETTE_SIZE = 256, UNCHANGED = PALETTE_SIZE - 1 };

static bool finish(struct output_file *file, bool is_written, struct diag *diag)
{
    if (is_written)
        return output_commit(file, diag);
    output_discard(file);
    return false;
}

bool write_screenshot(struct show *show, struct diag *diag)
{
    struct output_file file;
    frame_draw(&show->canvas, &show->viewer, (struct mouse){0});
    if (!viewer_is_sound(&show->viewer, diag) || !output_open(&file, show->request->screenshot, diag))
        return false;
    SDL_Surface *opaque = SDL_ConvertSurfaceFormat(show->canvas.surface, SDL_PIXELFORMAT_RGB24, 0);
    bool is_written = opaque && IMG_SavePNG_RW(opaque, SDL_RWFromFP(file.stream, SDL_FALSE), 1) == 0;
    SDL_FreeSurface(opaque);
    return finish(&file, is_written || fail_in_sdl("write the picture", diag), diag);
}

struct animation {
    GifFileType *gif;
    size_t pixels;
    colour *previous;
    GifByteType *planes; /* red, green, blue, and the indexes into the palette */
};

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int count)
{
    return (int)fwrite(bytes, 1, (size_t)count, gif->UserData);
}

static bool start_gif(GifFileType *gif, const SDL_Surface *surface)
{
    static const char looping[] = "NETSCAPE2.0";
    static const GifByteType for_ever[] = {1, 0, 0};
    EGifSetGifVersion(gif, true);
    return EGifPutScreenDesc(gif, surface->w, surface->h, 8, 0, NULL) &&
           EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(gif, sizeof looping - 1, looping) &&
           EGifPutExtensionBlock(gif, sizeof for_ever, for_ever) && EGifPutExtensionTrailer(gif);
}

/* Pixels that have not changed are left transparent, which is most of them and compresses to almost nothing. */
static bool add_frame(struct animation *animation, const SDL_Surface *surface)
{
    const colour *pixels = surface->pixels;
    GifByteType *red = animation->planes, *green = red + animation->pixels, *blue = green + animation->pixels;
    GifByteType *indexes = blue + animation->pixels, control[4];
    for (size_t i = 0; i < animation->pixels; i++) {
        red[i] = (GifByteType)(pixels[i] >> 16);
        green[i] = (GifByteType)(pixels[i] >> 8);
        blue[i] = (GifByteType)pixels[i];
    }
    GifColorType colours[PALETTE_SIZE] = {0};
    int used = UNCHANGED;
    if (!GifQuantizeBuffer(surface->w, surface->h, &used, red, green, blue, indexes, colours))
        return false;
    for (size_t i = 0; i < animation->pixels; i++) {
        colour pixel = pixels[i] & WHITE;
        indexes[i] = pixel == animation->previous[i] ? UNCHANGED : indexes[i];
        animation->previous[i] = pixel;
    }
    EGifGCBToExtension(&(GraphicsControlBlock){DISPOSE_DO_NOT, false, CENTISECONDS_PER_FRAME, UNCHANGED}, control);
    const ColorMapObject palette = {PALETTE_SIZE, 8, false, colours};
    bool is_written = EGifPutExtension(animation->gif, GRAPHICS_EXT_FUNC_CODE, sizeof control, control) &&
                      EGifPutImageDesc(animation->gif, 0, 0, surface->w, surface->h, false, &palette) &&
                      EGifPutLine(animation->gif, indexes, (int)animation->pixels);
    return is_written;
}

static bool add_frames(struct show *show, struct animation *animation)
{
    const struct view_request *request = show->request;
    struct viewer *viewer = &show->viewer;
    struct range all = viewer_cycles(viewer);
    uint64_t first = max_u64(request->cycles.first, all.first);
    uint64_t length = max_u64(min_u64(request->cycles.last, all.last), first) - first + 1;
    uint64_t frames = min_u64(length, MOST_FRAMES);
    viewer->is_playing = true;
    viewer->speed = length * 100 / (frames * CENTISECONDS_PER_FRAME);
    viewer_show_cycles(viewer, (double)first, (double)length);
    for (uint64_t i = 0; i < frames; i++) {
        viewer->view = request->views[i * request->view_count / frames];
        viewer_seek(viewer, first + (length - 1) * i / max_u64(frames - 1, 1));
        frame_draw(&show->canvas, viewer, (struct mouse){0});
        if (!add_frame(animation, show->canvas.surface))
            return false;
    }
    return true;
}

bool write_animation(struct show *show, struct diag *diag)
{
    struct output_file file;
    if (!output_open(&file, show->request->gif, diag))
        return false;
    size_t pixels = (size_t)show->canvas.surface->w * (size_t)show->canvas.surface->h;
    struct animation animation = {EGifOpen(file.stream, write_bytes, NULL), pixels, malloc(pixels * sizeof(colour)),
                                  malloc(4 * pixels)};
    bool is_written = animation.gif && animation.previous && animation.planes;
    if (is_written) {
        memset(animation.previous, 0xff, pixels * sizeof(colour));
        is_written = start_gif(animation.gif, show->canvas.surface) && add_frames(show, &animation);
    }
    is_written &= animation.gif && EGifCloseFile(animation.gif, NULL);
    free(animation.previous);
    free(animation.planes);
    /* If the stream has failed, committing it says why. */
    is_written = is_written || ferror(file.stream) || diag_no_memory(diag);
    return finish(&file, is_written && viewer_is_sound(&show->viewer, diag), diag);
}
