#include "viz/show.h"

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

static bool show_opened(struct show *show, struct diag *diag)
{
    const struct view_request *request = show->request;
    if (request->text_dump && !(show->canvas.texts = json_array()))
        return diag_no_memory(diag);
    if (!request->screenshot && !request->gif)
        return run_window(show, diag);
    return canvas_resize(&show->canvas, request->width, request->height, diag) &&
           (!request->screenshot || write_screenshot(show, diag)) && (!request->gif || write_animation(show, diag)) &&
           show_dump_text(show, 0, diag);
}

bool view_show(const struct view_request *request, struct diag *diag)
{
    struct show show = {.request = request};
    bool shown = viewer_open(&show.viewer, request, diag) && show_opened(&show, diag);
    viewer_close(&show.viewer);
    canvas_free(&show.canvas);
    return shown;
}
