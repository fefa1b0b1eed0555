/* Appending chunks to a trace file. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "sim/trace/recording.h"

enum { FLUSH_BYTES = 256 << 10 };

static void fail_with_errno(struct sink *sink)
{
    if (!sink->error.kind)
        diag_fail_at(&sink->error, DIAG_BAD_INPUT, (struct location){.file = sink->path}, "cannot write the trace: %s",
                     strerror(errno));
}

bool sink_open(struct sink *sink)
{
    sink->descriptor = open(sink->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (sink->descriptor < 0)
        fail_with_errno(sink);
    /* On a file system without locks, only programs with several processes would suffer. */
    while (sink->descriptor >= 0 && flock(sink->descriptor, LOCK_EX) != 0 && errno == EINTR)
        continue;
    return !sink->error.kind;
}

void sink_flush(struct sink *sink)
{
    for (size_t done = 0; done < sink->waiting.size && !sink->error.kind;) {
        ssize_t written = write(sink->descriptor, sink->waiting.bytes + done, sink->waiting.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            fail_with_errno(sink);
    }
    sink->waiting.size = 0;
}

void sink_add(struct sink *sink, struct chunk_header header, struct byte_buffer *payload)
{
    if (!sink->error.kind && payload->out_of_memory)
        diag_no_memory(&sink->error);
    if (!sink->error.kind)
        chunk_pack(&sink->codec, header, payload->bytes, payload->size, &sink->waiting, &sink->error);
    payload->size = 0;
    if (sink->waiting.size >= FLUSH_BYTES)
        sink_flush(sink);
}

void sink_add_json(struct sink *sink, struct chunk_header header, json_t *value)
{
    char *text = value ? json_dumps(value, JSON_COMPACT) : NULL;
    sink_add(sink, header,
             &(struct byte_buffer){.bytes = (uint8_t *)text, .size = text ? strlen(text) : 0, .out_of_memory = !text});
    free(text);
    json_decref(value);
}

void sink_close(struct sink *sink)
{
    sink_flush(sink);
    if (sink->descriptor >= 0 && close(sink->descriptor) != 0)
        fail_with_errno(sink);
    sink->descriptor = -1;
}

void sink_free(struct sink *sink)
{
    codec_free(&sink->codec);
    free(sink->waiting.bytes);
}

static bool append_once(struct sink *sink, enum chunk_kind kind, json_t *value, struct diag *diag)
{
    sink_open(sink);
    sink_add_json(sink, (struct chunk_header){.kind = kind}, value);
    sink_close(sink);
    sink_free(sink);
    if (sink->error.kind)
        *diag = sink->error;
    return !sink->error.kind;
}

bool trace_begin(const char *path, const struct config *config, struct diag *diag)
{
    struct sink sink = {.path = path};
    uint8_t *at = buffer_reserve(&sink.waiting, SIGNATURE_BYTES);
    if (!at)
        return diag_no_memory(diag);
    buffer_extend_to(&sink.waiting, put_fixed(mempcpy(at, TRACE_MAGIC, MAGIC_BYTES), TRACE_FORMAT, 4));
    return append_once(&sink, CHUNK_CHIP, describe_chip(config), diag);
}

bool trace_end(const char *path, struct diag *diag)
{
    return append_once(&(struct sink){.path = path}, CHUNK_END, json_object(), diag);
}
