#include "frontend/debug/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct header {
    enum debug_message kind;
    pid_t sender;
    size_t size;
};

static bool transfer(int descriptor, char *bytes, size_t size, bool sends)
{
    for (ssize_t moved = 0; size; bytes += moved, size -= (size_t)moved)
        if ((moved = TEMP_FAILURE_RETRY(sends ? write(descriptor, bytes, size) : read(descriptor, bytes, size))) <= 0)
            return false;
    return true;
}

bool channel_send(int descriptor, enum debug_message kind, const char *text)
{
    struct header header = {kind, getpid(), strlen(text) + 1};
    return transfer(descriptor, (char *)&header, sizeof header, true) &&
           transfer(descriptor, (char *)text, header.size, true);
}

bool channel_receive(int descriptor, struct message *message)
{
    struct header header;
    char *text =
        transfer(descriptor, (char *)&header, sizeof header, false) ? realloc(message->text, header.size) : NULL;
    if (!text)
        return false;
    *message = (struct message){header.kind, header.sender, text};
    return transfer(descriptor, text, header.size, false);
}
