#include "frontend/cuda/driver/image.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LZ4
#include <lz4.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "isa/bits.h"
#include "sim/device/device.h"

#define ELF_MAGIC "\177ELF"
#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define WRAPPER_MAGIC "\xb1\x43\x62\x46"

enum { MAGIC_BYTES = 4, ENTRY_PTX = 1, ENTRY_CUBIN = 2, WRAPPER_OF_LINKED_FILES = 2 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_SPECIFIC_TARGET = 0x100000 };

struct wrapper {
    uint32_t magic, version;
    const char *image;
    const char *const *linked_files; /* with -rdc=true, the fat binary of each; it ends with NULL */
};

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t entries_size;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t compressed_size, unused;
    uint16_t ptx_minor, ptx_major;
    uint32_t level, name_offset, name_size;
    uint64_t flags, reserved, plain_size;
};

struct entry {
    struct entry_header header;
    const char *payload; /* NULL for no entry */
};

static bool starts_with(const char *image, size_t size, const char *magic)
{
    return size >= MAGIC_BYTES && strncmp(image, magic, MAGIC_BYTES) == 0;
}

static bool fail_damaged(struct diag *diag)
{
    return diag_fail(diag, DIAG_BAD_INPUT, "the fat binary is damaged or cut short");
}

static bool fail_without_ptx(struct diag *diag)
{
    return diag_fail(diag, DIAG_NOT_FOUND,
                     "the program has machine code for its kernels but no PTX, which is what simtlab runs; compile it "
                     "with -arch=sm_90, or add -gencode arch=compute_90,code=compute_90");
}

static int64_t preference(const struct entry_header *header, uint32_t level)
{
    return header->level <= level ? 2 * (int64_t)header->level + !!(header->flags & FLAG_SPECIFIC_TARGET)
                                  : -(int64_t)header->level;
}

static bool choose_entry(const char *image, size_t size, uint16_t kind, uint32_t level, struct entry *best,
                         struct diag *diag)
{
    struct fatbin_header header;
    *best = (struct entry){0};
    if (size < sizeof header)
        return fail_damaged(diag);
    memcpy(&header, image, sizeof header);
    if (header.header_size > size || header.entries_size > size - header.header_size)
        return fail_damaged(diag);
    image += header.header_size;
    for (uint64_t left = header.entries_size; left;) {
        struct entry_header entry;
        if (left < sizeof entry)
            return fail_damaged(diag);
        memcpy(&entry, image, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > left ||
            entry.payload_size > left - entry.header_size)
            return fail_damaged(diag);
        if (entry.kind == kind && (!best->payload || preference(&entry, level) > preference(&best->header, level)))
            *best = (struct entry){entry, image + entry.header_size};
        image += entry.header_size + entry.payload_size;
        left -= entry.header_size + entry.payload_size;
    }
    return true;
}

/* Where up to `size` more bytes can be written; NULL on failure. */
static char *make_room(struct ptx_text *ptx, uint64_t size, struct diag *diag)
{
    if (size > MAX_PTX_BYTES - min_u64(ptx->size, MAX_PTX_BYTES)) {
        diag_fail(diag, DIAG_BAD_INPUT, "a module may have at most %d MiB of PTX", MAX_PTX_BYTES >> 20);
        return NULL;
    }
    char *text = realloc(ptx->text, ptx->size + size + sizeof "\n");
    if (!text) {
        diag_no_memory(diag);
        return NULL;
    }
    ptx->text = text;
    text[ptx->size] = '\0';
    return text + ptx->size;
}

/* Payloads are padded with NULs. */
static bool keep_written(struct ptx_text *ptx, size_t written)
{
    ptx->size += strnlen(ptx->text + ptx->size, written);
    ptx->size = (size_t)(stpcpy(ptx->text + ptx->size, "\n") - ptx->text);
    return true;
}

#if defined HAVE_ZSTD || defined HAVE_LZ4
static bool drop_written(struct ptx_text *ptx, struct diag *diag)
{
    ptx->text[ptx->size] = '\0';
    return fail_damaged(diag);
}
#endif

static bool append_text(struct ptx_text *ptx, const char *text, size_t size, struct diag *diag)
{
    size = strnlen(text, size);
    char *room = make_room(ptx, size, diag);
    return room && memcpy(room, text, size) && keep_written(ptx, size);
}

static bool append_entry(struct ptx_text *ptx, const struct entry *entry, struct diag *diag)
{
    const struct entry_header *header = &entry->header;
    if (!(header->flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return append_text(ptx, entry->payload, header->payload_size, diag);
    if (header->compressed_size > min_u64(header->payload_size, INT32_MAX))
        return fail_damaged(diag);
    char *room = make_room(ptx, header->plain_size, diag);
    if (!room)
        return false;
#ifdef HAVE_ZSTD
    if (header->flags & FLAG_ZSTD) {
        size_t written = ZSTD_decompress(room, header->plain_size, entry->payload, header->compressed_size);
        return ZSTD_isError(written) ? drop_written(ptx, diag) : keep_written(ptx, written);
    }
#endif
#ifdef HAVE_LZ4
    if (header->flags & FLAG_LZ4) {
        int written = LZ4_decompress_safe(entry->payload, room, (int)header->compressed_size, (int)header->plain_size);
        return written < 0 ? drop_written(ptx, diag) : keep_written(ptx, (size_t)written);
    }
#endif
    return diag_fail(diag, DIAG_UNSUPPORTED,
                     "the PTX is compressed, and this simtlab was built without %s; compile with --no-compress",
                     header->flags & FLAG_ZSTD ? "libzstd" : "liblz4");
}

/* The list ends with NVIDIA's device runtime, whose PTX is only for a newer chip than the program's, and whose
 * functions the simulated device supplies itself. */
static bool append_linked_files(struct ptx_text *ptx, const char *const *files, uint32_t level, struct diag *diag)
{
    uint32_t newest = 0;
    for (const char *const *file = files; *file; file++) {
        struct entry entry;
        if (!choose_entry(*file, IMAGE_SIZE_UNKNOWN, ENTRY_PTX, level, &entry, diag))
            return false;
        bool is_device_runtime = file > files && !file[1] && entry.header.level > max_u64(newest, level);
        if (!entry.payload && file == files)
            return fail_without_ptx(diag);
        if (entry.payload && !is_device_runtime && !append_entry(ptx, &entry, diag))
            return false;
        newest = max_u64(newest, entry.header.level);
    }
    return *files || fail_without_ptx(diag);
}

bool image_append_ptx(struct ptx_text *ptx, const void *image, size_t size, uint32_t level, struct diag *diag)
{
    if (size == IMAGE_SIZE_UNKNOWN && starts_with(image, size, WRAPPER_MAGIC)) {
        const struct wrapper *wrapper = image;
        if (wrapper->version == WRAPPER_OF_LINKED_FILES && wrapper->linked_files)
            return append_linked_files(ptx, wrapper->linked_files, level, diag);
        image = wrapper->image;
    }
    if (starts_with(image, size, ELF_MAGIC))
        return fail_without_ptx(diag);
    if (!starts_with(image, size, FATBIN_MAGIC))
        return append_text(ptx, image, size, diag);
    struct entry entry;
    return choose_entry(image, size, ENTRY_PTX, level, &entry, diag) &&
           (entry.payload ? append_entry(ptx, &entry, diag) : fail_without_ptx(diag));
}

const char *image_find_cubin(const void *image, size_t size, uint32_t level, size_t *cubin_size)
{
    struct entry entry;
    struct diag ignored;
    if (size == IMAGE_SIZE_UNKNOWN && starts_with(image, size, WRAPPER_MAGIC))
        image = ((const struct wrapper *)image)->image;
    if (!starts_with(image, size, FATBIN_MAGIC) || !choose_entry(image, size, ENTRY_CUBIN, level, &entry, &ignored) ||
        entry.header.level > level || entry.header.level / 10 != level / 10 ||
        entry.header.flags & (FLAG_LZ4 | FLAG_ZSTD))
        return NULL;
    *cubin_size = entry.header.payload_size;
    return entry.payload;
}
