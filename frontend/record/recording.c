#include "frontend/record/recording.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "isa/bits.h"

#define MAGIC "simtlab recording "
#define FIRST_LINE MAGIC "1\n"

enum { MAX_JSON_BYTES = 64 << 20, SCRATCH_BYTES = 64 << 10 };

bool frames_add(struct frames *frames, const void *bytes, size_t size, struct diag *diag)
{
    size_t room = ZSTD_compressBound(size);
    uint8_t *larger = realloc(frames->bytes, frames->size + room);
    if (!larger)
        return diag_no_memory(diag);
    frames->bytes = larger;
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor)
        return diag_no_memory(diag);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    size_t written = ZSTD_compress2(compressor, larger + frames->size, room, bytes, size);
    ZSTD_freeCCtx(compressor);
    if (ZSTD_isError(written))
        return diag_no_memory(diag);
    frames->size += written;
    return true;
}

bool frames_add_json(struct frames *frames, json_t *object, struct diag *diag)
{
    char *text = json_dumps(object, JSON_COMPACT);
    bool added = text ? frames_add(frames, text, strlen(text), diag) : diag_no_memory(diag);
    free(text);
    json_decref(object);
    return added;
}

bool frames_append_to(const struct frames *parts, size_t count, const char *path, struct diag *diag)
{
    FILE *stream = fopen(path, "abe");
    bool written = stream && flock(fileno(stream), LOCK_EX) == 0;
    for (size_t i = 0; written && i < count; i++)
        written = !parts[i].size || fwrite(parts[i].bytes, parts[i].size, 1, stream) == 1;
    if (stream && fclose(stream) != 0)
        written = false;
    return written || diag_fail(diag, DIAG_BAD_INPUT, "cannot write the recording: %s", strerror(errno));
}

bool recording_write_start(const char *path, struct diag *diag)
{
    return frames_append_to(&(struct frames){(uint8_t *)FIRST_LINE, strlen(FIRST_LINE)}, 1, path, diag);
}

bool recording_write_end(const char *path, struct ending ending, struct diag *diag)
{
    struct frames frames = {0};
    bool written =
        frames_add_json(&frames, json_pack("{s:I, s:i}", "launches", ending.launches, "status", ending.status), diag) &&
        frames_append_to(&frames, 1, path, diag);
    free(frames.bytes);
    return written;
}

#define REFUSE(recording, diag, ...) \
    diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = (recording)->name}, __VA_ARGS__)

static bool fail_cut_short(const struct recording *recording, struct diag *diag)
{
    return REFUSE(recording, diag, "the recording is truncated: it stops after %zu bytes; copy or record it again",
                  recording->size);
}

bool recording_fail_damaged(const struct recording *recording, struct diag *diag)
{
    return REFUSE(recording, diag, "the recording is damaged near byte %zu; copy or record it again", recording->at);
}

static bool read_first_line(struct recording *recording, struct diag *diag)
{
    recording->at = strlen(FIRST_LINE);
    if (memcmp(recording->bytes, MAGIC, min_u64(recording->size, strlen(MAGIC))) != 0)
        return REFUSE(recording, diag, "this is not a recording; 'simtlab record' makes one");
    if (recording->size < recording->at)
        return fail_cut_short(recording, diag);
    return memcmp(recording->bytes, FIRST_LINE, recording->at) == 0 ||
           REFUSE(recording, diag, "the recording's format is not version 1, the newest that " PACKAGE_STRING " reads");
}

bool recording_open(struct recording *recording, const char *path, const char *name, struct diag *diag)
{
    struct stat status;
    *recording = (struct recording){.name = name};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return REFUSE(recording, diag, "cannot read it: %s", strerror(errno));
    bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    void *bytes = is_file ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (!is_file)
        return REFUSE(recording, diag, "a recording must be a regular file");
    if (bytes == MAP_FAILED)
        return status.st_size ? diag_no_memory(diag) : fail_cut_short(recording, diag);
    recording->bytes = bytes;
    recording->size = status.st_size;
    return read_first_line(recording, diag);
}

void recording_close(struct recording *recording)
{
    if (recording->bytes)
        munmap((void *)recording->bytes, recording->size);
    recording->bytes = NULL;
}

static uint64_t next_frame_size(const struct recording *recording)
{
    return ZSTD_getFrameContentSize(recording->bytes + recording->at, recording->size - recording->at);
}

void *recording_read(struct recording *recording, size_t size, struct diag *diag)
{
    const uint8_t *frame = recording->bytes + recording->at;
    size_t packed = ZSTD_findFrameCompressedSize(frame, recording->size - recording->at);
    bool is_sound = !ZSTD_isError(packed) && next_frame_size(recording) == size;
    void *bytes = is_sound ? malloc(size + 1) : NULL;
    if (bytes && ZSTD_decompress(bytes, size, frame, packed) == size) {
        recording->at += packed;
        return bytes;
    }
    if (is_sound && !bytes)
        diag_no_memory(diag);
    else
        recording_fail_damaged(recording, diag);
    free(bytes);
    return NULL;
}

json_t *recording_read_json(struct recording *recording, struct diag *diag)
{
    size_t size = min_u64(next_frame_size(recording), MAX_JSON_BYTES);
    char *text = recording_read(recording, size, diag);
    json_t *object = text ? json_loadb(text, size, 0, NULL) : NULL;
    if (text && !object)
        recording_fail_damaged(recording, diag);
    free(text);
    return object;
}

static bool verify_frame(struct recording *recording, ZSTD_DCtx *reader, struct diag *diag)
{
    uint8_t scratch[SCRATCH_BYTES];
    ZSTD_inBuffer input = {recording->bytes, recording->size, recording->at};
    for (size_t wanted = 1; wanted;) {
        ZSTD_outBuffer output = {scratch, sizeof scratch, 0};
        wanted = ZSTD_decompressStream(reader, &output, &input);
        if (ZSTD_isError(wanted))
            return recording_fail_damaged(recording, diag);
        if (wanted && input.pos == input.size && output.pos < output.size)
            return fail_cut_short(recording, diag);
    }
    recording->at = input.pos;
    return true;
}

bool recording_verify(struct recording *recording, struct ending *ending, struct diag *diag)
{
    struct recording rest = *recording, last = rest;
    ZSTD_DCtx *reader = ZSTD_createDCtx();
    bool is_sound = reader || diag_no_memory(diag);
    while (is_sound && rest.at < rest.size) {
        last = rest;
        is_sound = verify_frame(&rest, reader, diag);
    }
    ZSTD_freeDCtx(reader);
    if (!is_sound)
        return false;
    json_t *end = recording_read_json(&last, diag);
    bool has_end = json_unpack(end, "{s:I, s:i}", "launches", &ending->launches, "status", &ending->status) == 0;
    json_decref(end);
    return has_end || fail_cut_short(recording, diag);
}

struct hash_text hash_contents(const uint8_t *bytes, uint64_t size, const struct stored_pointer *pointers,
                               size_t pointer_count)
{
    uint64_t hash = size, offset = 0, tail = 0;
    for (size_t skipped = 0; offset + POINTER_BYTES <= size; offset += POINTER_BYTES) {
        if (skipped < pointer_count && pointers[skipped].offset == offset)
            skipped++;
        else
            hash = scramble(hash ^ word_at(bytes, offset));
    }
    memcpy(&tail, bytes + offset, size - offset);
    struct hash_text text;
    snprintf(text.text, sizeof text.text, "%016" PRIx64, scramble(hash ^ tail));
    return text;
}

json_t *next_buffer_key(json_t *counts, const char *name)
{
    const char *space = strrchr(name, ' ');
    size_t length = space && isdigit((uint8_t)space[1]) ? (size_t)(space - name) : strlen(name);
    json_int_t number = json_integer_value(json_object_getn(counts, name, length)) + 1;
    if (json_object_setn_new(counts, name, length, json_integer(number)) != 0)
        return NULL;
    return json_sprintf("%.*s#%" JSON_INTEGER_FORMAT, (int)length, name, number);
}
