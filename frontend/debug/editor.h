/* editor.h: reads commands from stdin: on a terminal with libedit's editing, history and completion. It reads no byte
 * beyond a command's line, so the rest is still the program's. */
#ifndef FRONTEND_DEBUG_EDITOR_H
#define FRONTEND_DEBUG_EDITOR_H

#include <stdbool.h>

#define PROMPT "(simtlab) "

struct editor;

/* Gives the whole lines that the text could become, one per line, for the caller to free; or NULL. */
typedef char *completer_function(void *context, const char *text);

/* Input ends early if `stop_descriptor` becomes readable. NULL if the host is out of memory. */
struct editor *editor_create(int stop_descriptor, completer_function *complete, void *context);
void editor_destroy(struct editor *editor);

bool editor_is_interactive(const struct editor *editor);

/* A line without its end, until the next call; NULL at the end of input. One that is too long is cut. */
const char *editor_read(struct editor *editor);

#endif
