/* trace_files.h: the kept sample trace, scratch files, and seeded damage that gets past the checksums. */
#ifndef TESTS_UNIT_TRACE_FILES_H
#define TESTS_UNIT_TRACE_FILES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "sim/file.h"
#include "sim/trace/trace.h"

#define SAMPLE_TRACE "trace-format-1.trace"

struct path {
    char text[4096];
};

static inline struct path data_path(const char *name)
{
    const char *source = getenv("SIMTLAB_SOURCE");
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/tests/data/%s", source ? source : ".", name);
    return path;
}

static inline struct byte_buffer read_data(const char *name)
{
    struct diag diag;
    struct byte_buffer file = {0};
    file.bytes = (uint8_t *)file_read(data_path(name).text, 1 << 20, &file.size, &diag);
    if (!file.bytes)
        abort();
    return file;
}

/* A file in memory. */
struct scratch {
    int descriptor;
    char path[32];
};

static inline struct scratch scratch_create(void)
{
    struct scratch scratch = {memfd_create("trace", 0), ""};
    assert_true(scratch.descriptor >= 0);
    snprintf(scratch.path, sizeof scratch.path, "/proc/self/fd/%d", scratch.descriptor);
    return scratch;
}

static inline void scratch_fill(const struct scratch *scratch, const uint8_t *bytes, size_t size)
{
    assert_int_equal(ftruncate(scratch->descriptor, 0), 0);
    assert_int_equal(pwrite(scratch->descriptor, bytes, size, 0), size);
}

/* In JSON, a digit becomes another digit, since any other change would only break its syntax. */
static inline void spoil_payload(uint8_t *payload, size_t size, uint64_t seed)
{
    size_t at = scramble(seed) % size;
    for (size_t tries = 0; payload[0] == '{' && tries < size && (payload[at] < '0' || payload[at] > '9'); tries++)
        at = (at + 1) % size;
    uint8_t noise = (uint8_t)scramble(seed + 1);
    payload[at] = payload[0] == '{' ? '0' + noise % 10 : seed & 1 ? noise : payload[at] ^ 1 << noise % 8;
}

/* Changes one chunk of a trace, in its payload or its header, and packs it again with good checksums. */
static inline void scratch_fill_spoilt(const struct scratch *scratch, const struct byte_buffer *file, uint64_t seed)
{
    enum { SAMPLE_CHUNKS = 19 };
    struct codec codec = {0};
    struct diag diag;
    struct byte_buffer out = {0};
    uint8_t payload[1 << 15], *start = buffer_reserve(&out, SIGNATURE_BYTES);
    if (!start)
        abort();
    buffer_extend_to(&out, mempcpy(start, file->bytes, SIGNATURE_BYTES));
    struct chunk_header header;
    for (size_t at = SIGNATURE_BYTES, index = 0; at < file->size; at += CHUNK_HEADER_BYTES + header.stored_bytes) {
        assert_true(chunk_read_header(file->bytes + at, &header) && header.bytes <= sizeof payload);
        assert_true(chunk_unpack(&codec, &header, file->bytes + at + CHUNK_HEADER_BYTES, payload));
        struct chunk_header written = header;
        if (index++ == seed % SAMPLE_CHUNKS) {
            uint64_t noise = scramble(seed);
            switch (noise % 16) {
            case 0: written.kind = noise / 16 % 12; break;
            case 1: written.sm ^= 1 + noise / 16 % 3; break;
            case 2: written.from ^= bit(noise / 16 % 64); break;
            case 3: written.to ^= bit(noise / 16 % 64); break;
            case 4: written.bytes = noise / 16 % header.bytes; break;
            default: spoil_payload(payload, header.bytes, noise);
            }
        }
        assert_true(chunk_pack(&codec, written, payload, written.bytes, &out, &diag));
    }
    scratch_fill(scratch, out.bytes, out.size);
    codec_free(&codec);
    free(out.bytes);
}

#endif
