#include "frontend/debug/editor.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "sim/debug/debugger.h"

enum { HISTORY_LINES = 1000 };

struct editor {
    EditLine *terminal; /* NULL without one */
    History *history;
    int stop_descriptor;
    completer_function *complete;
    void *context;
    bool is_cancelled;
    char line[MAX_COMMAND_BYTES + 1];
};

static struct editor *editor_of(EditLine *terminal)
{
    void *editor = NULL;
    el_get(terminal, EL_CLIENTDATA, &editor);
    return editor;
}

static bool read_byte(const struct editor *editor, char *byte)
{
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {editor->stop_descriptor, POLLIN, 0}};
    return TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0 && !sources[1].revents && read(STDIN_FILENO, byte, 1) == 1;
}

static int read_character(EditLine *terminal, wchar_t *character)
{
    mbstate_t state = {0};
    for (char byte = 0; read_byte(editor_of(terminal), &byte);) {
        size_t taken = mbrtowc(character, &byte, 1, &state);
        if (taken == (size_t)-1)
            state = (mbstate_t){0};
        else if (taken != (size_t)-2)
            return 1;
    }
    return 0;
}

static char *prompt(EditLine *terminal)
{
    (void)terminal;
    return PROMPT;
}

static unsigned char cancel_line(EditLine *terminal, int key)
{
    (void)key;
    editor_of(terminal)->is_cancelled = true;
    fputs("^C\n", stdout);
    return CC_NEWLINE;
}

/* The length of what all the lines begin with. */
static size_t common_length(const char *lines)
{
    size_t common = strcspn(lines, "\n");
    for (const char *line = lines; *line; line += strcspn(line, "\n") + 1)
        while (strncmp(line, lines, common) != 0)
            common--;
    return common;
}

static unsigned char complete_line(EditLine *terminal, int key)
{
    (void)key;
    struct editor *editor = editor_of(terminal);
    const LineInfo *typed = el_line(terminal);
    snprintf(editor->line, sizeof editor->line, "%.*s", (int)(typed->cursor - typed->buffer), typed->buffer);
    const char *text = editor->line + strspn(editor->line, " ");
    char *lines = editor->complete(editor->context, text);
    if (!lines)
        return CC_ERROR;
    size_t common = common_length(lines), length = strlen(text);
    bool is_alone = strlen(lines) == common + 1, grows = common > length;
    if (grows) {
        lines[common] = '\0';
        el_insertstr(terminal, lines + length);
    } else if (!is_alone) {
        printf("\n%s", lines);
    }
    if (is_alone && !strchr(text, ' '))
        el_insertstr(terminal, " ");
    free(lines);
    return grows || is_alone ? CC_REFRESH : CC_REDISPLAY;
}

static bool open_terminal(struct editor *editor)
{
    setlocale(LC_CTYPE, "");
    EditLine *terminal = editor->terminal = el_init("simtlab", stdin, stdout, stderr);
    if (!terminal || !(editor->history = history_init()))
        return false;
    history(editor->history, &(HistEvent){0}, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &(HistEvent){0}, H_SETUNIQUE, 1);
    el_set(terminal, EL_CLIENTDATA, editor);
    el_wset(terminal, EL_GETCFN, read_character);
    el_set(terminal, EL_PROMPT, prompt);
    el_set(terminal, EL_EDITOR, "emacs");
    el_set(terminal, EL_HIST, history, editor->history);
    /* el_set would leak its wide copies of these names. */
    el_wset(terminal, EL_ADDFN, L"complete", L"complete a word", complete_line);
    el_set(terminal, EL_BIND, "^I", "complete", NULL);
    el_set(terminal, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_wset(terminal, EL_ADDFN, L"cancel", L"drop the line", cancel_line);
    el_set(terminal, EL_BIND, "^C", "cancel", NULL);
    return true;
}

struct editor *editor_create(int stop_descriptor, completer_function *complete, void *context)
{
    struct editor *editor = malloc(sizeof *editor);
    if (!editor)
        return NULL;
    *editor = (struct editor){.stop_descriptor = stop_descriptor, .complete = complete, .context = context};
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || open_terminal(editor))
        return editor;
    editor_destroy(editor);
    return NULL;
}

void editor_destroy(struct editor *editor)
{
    if (editor && editor->terminal)
        el_end(editor->terminal);
    if (editor && editor->history)
        history_end(editor->history);
    free(editor);
}

bool editor_is_interactive(const struct editor *editor)
{
    return editor->terminal;
}

static const char *read_plainly(struct editor *editor)
{
    size_t length = 0;
    char byte = 0;
    while (read_byte(editor, &byte) && byte != '\n')
        if (length < MAX_COMMAND_BYTES)
            editor->line[length++] = byte;
    editor->line[length] = '\0';
    return length || byte ? editor->line : NULL;
}

/* Until libedit has read its line, Ctrl-C is a key, and no signal that the program would get too. */
static void take_keys(EditLine *terminal)
{
    struct termios modes;
    el_set(terminal, EL_PREP_TERM, 1);
    if (tcgetattr(STDIN_FILENO, &modes) != 0 || modes.c_lflag & ICANON)
        return;
    modes.c_cc[VINTR] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

const char *editor_read(struct editor *editor)
{
    if (!editor->terminal)
        return read_plainly(editor);
    const char *line = NULL;
    do {
        editor->is_cancelled = false;
        take_keys(editor->terminal);
        line = el_gets(editor->terminal, &(int){0});
    } while (editor->is_cancelled);
    if (!line) {
        puts("quit");
        return NULL;
    }
    snprintf(editor->line, sizeof editor->line, "%.*s", (int)strcspn(line, "\n"), line);
    if (*editor->line)
        history(editor->history, &(HistEvent){0}, H_ENTER, editor->line);
    return editor->line;
}
