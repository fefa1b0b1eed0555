/* Chunks: their headers and their compression. The only user of zstd. */
#include "sim/config/config.h"
#include "sim/trace/format.h"

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

uint32_t series_parts(const struct config *config, enum series series)
{
#define AS_PARTS(counter, parts) config->parts,
    const uint64_t parts[] = {TRACE_SERIES(AS_PARTS)};
#undef AS_PARTS
    return (uint32_t)parts[series];
}

/* Part of the format, so it does not share the simulator's hash, which may change. */
static uint64_t header_check(const uint8_t *bytes)
{
    uint64_t check = 0xcbf29ce484222325U;
    for (uint32_t i = 0; i < CHUNK_HEADER_BYTES - sizeof check; i++)
        check = (check ^ bytes[i]) * 0x100000001b3U;
    return check;
}

bool chunk_read_header(const uint8_t bytes[CHUNK_HEADER_BYTES], struct chunk_header *header)
{
    struct cursor cursor = {bytes, bytes + CHUNK_HEADER_BYTES, false};
    header->kind = take_fixed(&cursor, 4);
    header->sm = take_fixed(&cursor, 4);
    header->from = take_fixed(&cursor, 8);
    header->to = take_fixed(&cursor, 8);
    header->stored_bytes = take_fixed(&cursor, 4);
    header->bytes = take_fixed(&cursor, 4);
    return take_fixed(&cursor, 8) == header_check(bytes) && header->bytes <= MAX_CHUNK_BYTES &&
           header->stored_bytes <= 2 * MAX_CHUNK_BYTES;
}

#ifdef HAVE_ZSTD

enum { COMPRESSION_LEVEL = 1 };

bool trace_is_supported(struct diag *diag)
{
    (void)diag;
    return true;
}

void codec_free(struct codec *codec)
{
    ZSTD_freeCCtx(codec->packer);
    ZSTD_freeDCtx(codec->unpacker);
    *codec = (struct codec){0};
}

static void put_header(uint8_t *bytes, const struct chunk_header *header)
{
    uint8_t *at = put_fixed(put_fixed(bytes, header->kind, 4), header->sm, 4);
    at = put_fixed(put_fixed(at, header->from, 8), header->to, 8);
    at = put_fixed(put_fixed(at, header->stored_bytes, 4), header->bytes, 4);
    put_fixed(at, header_check(bytes), 8);
}

bool chunk_pack(struct codec *codec, struct chunk_header header, const void *payload, size_t size,
                struct byte_buffer *out, struct diag *diag)
{
    if (size > MAX_CHUNK_BYTES)
        return diag_fail(diag, DIAG_BAD_INPUT, "the kernel is too large to trace: its description passes %d MiB",
                         MAX_CHUNK_BYTES >> 20);
    if (!codec->packer && (codec->packer = ZSTD_createCCtx())) {
        ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_checksumFlag, 1);
    }
    size_t room = ZSTD_compressBound(size);
    uint8_t *at = buffer_reserve(out, CHUNK_HEADER_BYTES + room);
    if (!at || !codec->packer)
        return diag_no_memory(diag);
    size_t stored = ZSTD_compress2(codec->packer, at + CHUNK_HEADER_BYTES, room, payload, size);
    if (ZSTD_isError(stored))
        return diag_no_memory(diag);
    header.stored_bytes = (uint32_t)stored;
    header.bytes = (uint32_t)size;
    put_header(at, &header);
    buffer_extend_to(out, at + CHUNK_HEADER_BYTES + stored);
    return true;
}

bool chunk_unpack(struct codec *codec, const struct chunk_header *header, const void *stored, void *payload)
{
    if (!codec->unpacker)
        codec->unpacker = ZSTD_createDCtx();
    return codec->unpacker &&
           ZSTD_decompressDCtx(codec->unpacker, payload, header->bytes, stored, header->stored_bytes) == header->bytes;
}

#else

bool trace_is_supported(struct diag *diag)
{
    return diag_fail(diag, DIAG_BAD_INPUT,
                     "this simtlab was built without zstd, which traces need; install it (Debian: libzstd-dev), then "
                     "run configure and make again");
}

void codec_free(struct codec *codec)
{
    (void)codec;
}

bool chunk_pack(struct codec *codec, struct chunk_header header, const void *payload, size_t size,
                struct byte_buffer *out, struct diag *diag)
{
    (void)codec, (void)header, (void)payload, (void)size, (void)out;
    return trace_is_supported(diag);
}

bool chunk_unpack(struct codec *codec, const struct chunk_header *header, const void *stored, void *payload)
{
    (void)codec, (void)header, (void)stored, (void)payload;
    return false;
}

#endif
