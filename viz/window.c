/* The window: its events, and drawing only when something has changed. */
#include "viz/show.h"

enum { FRAME_MILLISECONDS = 16 };

#define LONGEST_FRAME_SECONDS 0.25

struct window {
    struct show *show;
    SDL_Window *window;
    struct mouse mouse;
    bool is_stale, is_closing;
    uint64_t events;
};

/* On a dense screen the mouse is reported in larger units than the pixels. */
static void move_mouse(struct window *window, int32_t x, int32_t y)
{
    int width = 1, height = 1;
    SDL_GetWindowSize(window->window, &width, &height);
    struct box whole = window->show->canvas.whole;
    window->mouse.at = (struct point){(x + 0.5) * whole.w / width, (y + 0.5) * whole.h / height};
    window->mouse.is_present = true;
}

/* The parts of the picture act on the mouse as they are drawn. */
static void deliver_mouse(struct window *window)
{
    frame_draw(&window->show->canvas, &window->show->viewer, window->mouse);
    window->mouse.has_clicked = false;
    window->mouse.wheel = 0;
}

static void press_key(struct window *window, struct key key)
{
    bool fills_screen = SDL_GetWindowFlags(window->window) & SDL_WINDOW_FULLSCREEN;
    if (key.code == 'q')
        window->is_closing = true;
    else if (key.code == 'f')
        SDL_SetWindowFullscreen(window->window, fills_screen ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
    else
        window->events += key_press(&window->show->viewer, key);
}

static void press_button(struct window *window, const SDL_MouseButtonEvent *event)
{
    move_mouse(window, event->x, event->y);
    if (event->button != SDL_BUTTON_LEFT)
        return;
    if (event->state == SDL_PRESSED) {
        window->mouse.has_clicked = true;
        window->mouse.pressed_at = window->mouse.at;
    }
    if (window->mouse.has_clicked || window->mouse.is_held)
        deliver_mouse(window);
    window->mouse.is_held = event->state == SDL_PRESSED;
    window->events += !window->mouse.is_held;
}

/* Characters come as text, so that they follow the keyboard's layout. */
static void handle(struct window *window, const SDL_Event *event)
{
    switch (event->type) {
    case SDL_QUIT: window->is_closing = true; break;
    case SDL_TEXTINPUT: press_key(window, (struct key){event->text.text[0], false}); break;
    case SDL_KEYDOWN:
        if (event->key.keysym.sym < ' ' || event->key.keysym.sym & SDLK_SCANCODE_MASK)
            press_key(window, (struct key){event->key.keysym.sym, event->key.keysym.mod & KMOD_SHIFT});
        break;
    case SDL_MOUSEMOTION: move_mouse(window, event->motion.x, event->motion.y); break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: press_button(window, &event->button); break;
    case SDL_MOUSEWHEEL:
        window->mouse.wheel += event->wheel.y;
        window->events++;
        break;
    case SDL_WINDOWEVENT: window->mouse.is_present &= event->window.event != SDL_WINDOWEVENT_LEAVE; break;
    default: return;
    }
    window->is_stale = true;
}

static bool present(struct window *window, struct diag *diag)
{
    struct canvas *canvas = &window->show->canvas;
    SDL_Surface *screen = SDL_GetWindowSurface(window->window);
    if (!screen)
        return fail_in_sdl("draw in the window", diag);
    /* A tiling window manager may ignore the least size. */
    if (!canvas_resize(canvas, max_u64(screen->w, MIN_WIDTH), max_u64(screen->h, MIN_HEIGHT), diag))
        return false;
    if (window->mouse.is_held || window->mouse.wheel != 0)
        deliver_mouse(window);
    deliver_mouse(window);
    SDL_BlitSurface(canvas->surface, NULL, screen, NULL);
    SDL_UpdateWindowSurface(window->window);
    window->is_stale = false;
    return show_dump_text(window->show, window->events, diag);
}

static bool run_loop(struct window *window, struct diag *diag)
{
    struct viewer *viewer = &window->show->viewer;
    for (uint64_t last = SDL_GetTicks64(); !window->is_closing;) {
        if (window->is_stale && !present(window, diag))
            return false;
        uint64_t spent = min_u64(SDL_GetTicks64() - last, FRAME_MILLISECONDS - 1), cycle = viewer->cycle;
        bool was_playing = viewer->is_playing;
        /* On X11, SDL_WaitEvent sends wake-up calls that can arrive after the window has closed, which is fatal. */
        SDL_Delay(FRAME_MILLISECONDS - spent);
        for (SDL_Event event; SDL_PollEvent(&event);)
            handle(window, &event);
        uint64_t now = SDL_GetTicks64();
        window->is_stale |= viewer_refresh(viewer);
        if (was_playing && viewer->is_playing && !window->mouse.is_held)
            viewer_play_for(viewer, fmin((double)(now - last) / 1000, LONGEST_FRAME_SECONDS));
        window->is_stale |= viewer->cycle != cycle || viewer->is_playing != was_playing;
        last = now;
    }
    return viewer_is_sound(viewer, diag);
}

/* With no display, SDL falls back on drivers that show nothing. */
static bool start_video(struct diag *diag)
{
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    const char *driver = SDL_Init(SDL_INIT_VIDEO) == 0 ? SDL_GetCurrentVideoDriver() : NULL;
    if (!driver || strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0)
        return diag_fail(diag, DIAG_BAD_INPUT, "cannot reach the display; " NO_DISPLAY_ADVICE);
    /* X11 takes our pixels as they are, so OpenGL would only add its time and memory. */
    if (strcmp(driver, "x11") == 0)
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return true;
}

static bool open_window(struct window *window, struct diag *diag)
{
    const struct view_request *request = window->show->request;
    window->window = SDL_CreateWindow("simtlab", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)request->width,
                                      (int)request->height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!window->window)
        return fail_in_sdl("open a window", diag);
    SDL_SetWindowMinimumSize(window->window, MIN_WIDTH, MIN_HEIGHT);
    return true;
}

bool run_window(struct show *show, struct diag *diag)
{
    struct window window = {.show = show, .is_stale = true};
    bool ran = start_video(diag) && open_window(&window, diag) && run_loop(&window, diag);
    if (window.window)
        SDL_DestroyWindow(window.window);
    SDL_Quit();
    return ran;
}
