#include "viz/show.h"

#include <SDL_image.h>

#include "sim/file.h"

bool show_dump_text(struct show *show, uint64_t events, struct diag *diag)
{
    const struct canvas *canvas = &show->canvas;
    struct output_file file;
    if (!show->request->text_dump)
        return true;
    if (!output_open(&file, show->request->text_dump, diag))
        return false;
    json_t *dump = json_pack("{sI s[ii] sO}", "events", (json_int_t)events, "size", canvas->surface->w,
                             canvas->surface->h, "texts", canvas->texts);
    json_dumpf(dump, file.stream, JSON_COMPACT);
    json_decref(dump);
    return output_commit(&file, diag);
}

static bool write_screenshot(struct show *show, FILE *stream, struct diag *diag)
{
    frame_draw(&show->canvas, &show->viewer, (struct mouse){0});
    SDL_Surface *opaque = SDL_ConvertSurfaceFormat(show->canvas.surface, SDL_PIXELFORMAT_RGB24, 0);
    bool is_written = opaque && IMG_SavePNG_RW(opaque, SDL_RWFromFP(stream, SDL_FALSE), 1) == 0;
    SDL_FreeSurface(opaque);
    return is_written || fail_in_sdl("write the picture", diag);
}

typedef bool picture_writer(struct show *show, FILE *stream, struct diag *diag);

/* Does nothing if `path` is NULL. */
static bool write_file(struct show *show, const char *path, picture_writer *writer, struct diag *diag)
{
    struct output_file file;
    if (!path || !output_open(&file, path, diag))
        return !path;
    /* If the stream has failed, committing it says why. */
    if ((writer(show, file.stream, diag) && viewer_is_sound(&show->viewer, diag)) || ferror(file.stream))
        return output_commit(&file, diag);
    output_discard(&file);
    return false;
}

static bool show_opened(struct show *show, struct diag *diag)
{
    const struct view_request *request = show->request;
    if (request->text_dump && !(show->canvas.texts = json_array()))
        return diag_no_memory(diag);
    if (!request->screenshot && !request->gif)
        return run_window(show, diag);
    return canvas_resize(&show->canvas, request->width, request->height, diag) &&
           write_file(show, request->screenshot, write_screenshot, diag) &&
           write_file(show, request->gif, write_animation, diag) && show_dump_text(show, 0, diag);
}

bool view_show(const struct view_request *request, struct diag *diag)
{
    struct show show = {.request = request};
    bool shown = viewer_open(&show.viewer, request, diag) && show_opened(&show, diag);
    viewer_close(&show.viewer);
    canvas_free(&show.canvas);
    return shown;
}
