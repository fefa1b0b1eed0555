/* Fat binaries, as far as the PTX and the machine code in them. */
#include <stdlib.h>
#include <string.h>

#include "frontend/cuda/driver/image.h"
#include "tests/fuzz/targets.h"

bool try_fatbin(const uint8_t *bytes, size_t size, struct diag *diag)
{
    struct ptx_text ptx = {0};
    /* As a linker would, for two chips so that the choice between entries goes both ways. */
    bool accepted = image_append_ptx(&ptx, bytes, size, 90, diag) && image_append_ptx(&ptx, bytes, size, 20, diag);
    REQUIRE(ptx.text ? strlen(ptx.text) == ptx.size : !accepted);
    free(ptx.text);
    size_t cubin_size = 0;
    const uint8_t *cubin = (const uint8_t *)image_find_cubin(bytes, size, 75, &cubin_size);
    REQUIRE(!cubin || (cubin > bytes && cubin_size <= size - (size_t)(cubin - bytes)));
    return accepted;
}
