/* Changes behind compression, checksums and lengths. One change in eight is to the raw bytes, which tries those too. */
#include <lz4.h>
#include <zstd.h>

#include "frontend/record/recording.h"
#include "sim/trace/format.h"
#include "tests/fuzz/mutators.h"

enum { MAX_PARTS = 256, MAX_PART_BYTES = 64 << 10 };

struct parts {
    size_t starts[MAX_PARTS + 1], count; /* each ends where the next one starts */
};

static uint8_t plain[MAX_PART_BYTES];

/* Returns the part that is to be changed from within, or -1 after a change of another kind. */
static int64_t choose_part(struct mutant *mutant, const struct parts *parts)
{
    if (!parts->count || choose(mutant, 8) == 0) {
        mutate_bytes(mutant);
        return -1;
    }
    size_t part = choose(mutant, parts->count), at = parts->starts[part], size = parts->starts[part + 1] - at;
    switch (choose(mutant, 16)) {
    case 0: splice(mutant, at, size, "", 0); return -1;
    case 1: splice(mutant, parts->starts[choose(mutant, parts->count + 1)], 0, mutant->bytes + at, size); return -1;
    default: return (int64_t)part;
    }
}

static size_t mutate_plain(struct mutant *outer, size_t size)
{
    bool is_text = size && (plain[0] == '{' || plain[0] == '.');
    struct mutant inner = {plain, size, sizeof plain, choose(outer, UINT64_MAX)};
    if (!is_text && choose(outer, 2))
        inner.room = max_u64(size, 1);
    (is_text ? mutate_text : mutate_bytes)(&inner);
    return inner.size;
}

static uint64_t nearby(struct mutant *mutant, uint64_t value)
{
    return choose(mutant, 2) ? value + choose(mutant, 9) - 4 : bit(choose(mutant, 64)) - choose(mutant, 2);
}

void mutate_trace(struct mutant *mutant)
{
    static struct codec codec;
    struct parts parts = {{SIGNATURE_BYTES}, 0};
    struct chunk_header header;
    for (size_t at = SIGNATURE_BYTES; parts.count < MAX_PARTS && at + CHUNK_HEADER_BYTES <= mutant->size &&
                                      chunk_read_header(mutant->bytes + at, &header) && header.bytes <= sizeof plain &&
                                      (at += CHUNK_HEADER_BYTES + header.stored_bytes) <= mutant->size;)
        parts.starts[++parts.count] = at;
    int64_t part = choose_part(mutant, &parts);
    if (part < 0)
        return;
    size_t at = parts.starts[part];
    chunk_read_header(mutant->bytes + at, &header);
    size_t size = chunk_unpack(&codec, &header, mutant->bytes + at + CHUNK_HEADER_BYTES, plain) ? header.bytes : 0;
    switch (choose(mutant, 16)) {
    case 0: header.kind = choose(mutant, CHUNK_END + 2); break;
    case 1: header.sm = nearby(mutant, header.sm); break;
    case 2: header.from = nearby(mutant, header.from); break;
    case 3: header.to = nearby(mutant, header.to); break;
    default: size = mutate_plain(mutant, size); break;
    }
    struct byte_buffer packed = {0};
    struct diag diag;
    if (chunk_pack(&codec, header, plain, size, &packed, &diag))
        splice(mutant, at, parts.starts[part + 1] - at, packed.bytes, packed.size);
    free(packed.bytes);
}

void mutate_recording(struct mutant *mutant)
{
    struct parts parts = {{strlen("simtlab recording 1\n")}, 0};
    for (size_t at = parts.starts[0]; parts.count < MAX_PARTS && at < mutant->size;) {
        size_t packed = ZSTD_findFrameCompressedSize(mutant->bytes + at, mutant->size - at);
        if (ZSTD_isError(packed))
            break;
        parts.starts[++parts.count] = at += packed;
    }
    int64_t part = choose_part(mutant, &parts);
    if (part < 0)
        return;
    size_t at = parts.starts[part], length = parts.starts[part + 1] - at;
    size_t size = ZSTD_decompress(plain, sizeof plain, mutant->bytes + at, length);
    struct frames packed = {0};
    struct diag diag;
    if (frames_add(&packed, plain, mutate_plain(mutant, ZSTD_isError(size) ? 0 : size), &diag))
        splice(mutant, at, length, packed.bytes, packed.size);
    free(packed.bytes);
}

/* Where a fat binary and its entries keep their sizes, and the flags that say how an entry is packed. */
enum { FATBIN_SIZE_AT = 8, FATBIN_HEADER_BYTES = 16 };
enum { PAYLOAD_SIZE_AT = 8, PACKED_SIZE_AT = 16, FLAGS_AT = 40, PLAIN_SIZE_AT = 56, ENTRY_HEADER_BYTES = 80 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

static size_t unpack_entry(const uint8_t *entry, size_t payload_size)
{
    const char *payload = (const char *)entry + ENTRY_HEADER_BYTES;
    uint64_t flags = word_at(entry, FLAGS_AT), packed = min_u64((uint32_t)word_at(entry, PACKED_SIZE_AT), payload_size);
    size_t size = min_u64(payload_size, sizeof plain);
    if (flags & FLAG_ZSTD)
        size = ZSTD_decompress(plain, sizeof plain, payload, packed);
    else if (flags & FLAG_LZ4)
        size = (size_t)LZ4_decompress_safe(payload, (char *)plain, (int)packed, sizeof plain);
    else
        memcpy(plain, payload, size);
    return size <= sizeof plain ? size : 0;
}

static void repack_entry(struct mutant *mutant, size_t at, size_t length)
{
    static const uint32_t methods[] = {0, FLAG_LZ4, FLAG_ZSTD};
    static uint8_t entry[ENTRY_HEADER_BYTES + 2 * MAX_PART_BYTES];
    char *payload = mempcpy(entry, mutant->bytes + at, ENTRY_HEADER_BYTES);
    size_t size = mutate_plain(mutant, unpack_entry(mutant->bytes + at, length - ENTRY_HEADER_BYTES)), packed = size;
    uint32_t method = methods[choose(mutant, COUNT_OF(methods))];
    if (method == FLAG_ZSTD)
        packed = ZSTD_compress(payload, ZSTD_compressBound(size), plain, size, 1);
    else if (method == FLAG_LZ4)
        packed = (size_t)LZ4_compress_default((char *)plain, payload, (int)size, LZ4_compressBound((int)size));
    else
        memcpy(payload, plain, size);
    put_fixed(entry + PAYLOAD_SIZE_AT, packed, 8);
    put_fixed(entry + PACKED_SIZE_AT, packed, 4);
    put_fixed(entry + FLAGS_AT, method, 2);
    put_fixed(entry + PLAIN_SIZE_AT, choose(mutant, 8) ? size : nearby(mutant, size), 8);
    splice(mutant, at, length, entry, ENTRY_HEADER_BYTES + packed);
}

void mutate_fatbin(struct mutant *mutant)
{
    struct parts parts = {{FATBIN_HEADER_BYTES}, 0};
    for (size_t at = FATBIN_HEADER_BYTES; parts.count < MAX_PARTS && at + ENTRY_HEADER_BYTES <= mutant->size;) {
        uint64_t payload_size = word_at(mutant->bytes, at + PAYLOAD_SIZE_AT);
        if (payload_size > mutant->size - at - ENTRY_HEADER_BYTES)
            break;
        parts.starts[++parts.count] = at += ENTRY_HEADER_BYTES + payload_size;
    }
    /* Little here is hidden from plain changes, so they get half. */
    if (choose(mutant, 2))
        parts.count = 0;
    int64_t part = choose_part(mutant, &parts);
    if (part >= 0)
        repack_entry(mutant, parts.starts[part], parts.starts[part + 1] - parts.starts[part]);
    if (parts.count && mutant->size >= FATBIN_HEADER_BYTES)
        put_fixed(mutant->bytes + FATBIN_SIZE_AT, mutant->size - FATBIN_HEADER_BYTES, 8);
}
