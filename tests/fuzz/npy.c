/* .npy files: every element of what is accepted can be read, and the array survives being saved. */
#include <stdlib.h>
#include <string.h>

#include "frontend/launch/npy.h"
#include "tests/fuzz/targets.h"

static void require_same_after_saving(const struct host_array *array, size_t data_bytes)
{
    char *saved = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&saved, &size);
    REQUIRE(stream);
    npy_write_header(stream, array->type, &array->shape);
    REQUIRE(fwrite(array->bytes, 1, data_bytes, stream) == data_bytes && fclose(stream) == 0);
    struct host_array again;
    struct diag diag;
    REQUIRE(npy_parse("saved.npy", (uint8_t *)saved, size, &again, &diag));
    REQUIRE(again.type == array->type && again.shape.rank == array->shape.rank);
    REQUIRE(memcmp(again.shape.sizes, array->shape.sizes, again.shape.rank * sizeof *again.shape.sizes) == 0);
    REQUIRE(memcmp(again.bytes, array->bytes, data_bytes) == 0);
    free(saved);
}

bool try_npy(const uint8_t *bytes, size_t size, struct diag *diag)
{
    uint8_t *copy = malloc(size ? size : 1);
    REQUIRE(copy);
    struct host_array array;
    bool accepted = npy_parse("input.npy", memcpy(copy, bytes, size), size, &array, diag);
    if (accepted) {
        uint64_t count = shape_count(&array.shape);
        for (uint64_t i = 0; i < count; i++)
            REQUIRE(*element_format(array.type, element_load(array.type, array.bytes, i)).text);
        require_same_after_saving(&array, count * type_bytes(array.type));
    }
    free(copy);
    return accepted;
}
