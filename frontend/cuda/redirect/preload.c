/* Preloaded into every process under simtlab, to look at each file that is loaded before any of its code has run. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include "frontend/cuda/include/cuda_linkage.h"
#include "frontend/cuda/redirect/patch.h"

static void examine(const struct link_map *loaded)
{
    int descriptor = open(*loaded->l_name ? loaded->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const struct loaded_file file =
        file_describe(elf, *loaded->l_name ? loaded->l_name : "the program", loaded->l_addr);
    replace_runtime(&file);
    make_compiler_give_ptx(&file);
    elf_end(elf);
    close(descriptor);
}

/* The start-up code of every program and library calls this, if it exists, just before its own constructors. That is
 * the only moment that comes early enough for libraries too, including those that are opened later. */
void before_constructors(void) SIMTLAB_SYMBOL("__gmon_start__");
void before_constructors(void)
{
    Dl_info place;
    struct link_map *file;
    if (dladdr1(__builtin_return_address(0), &place, (void **)&file, RTLD_DL_LINKMAP))
        examine(file);
}

/* AddressSanitizer would otherwise refuse to start, because it is not the first library. */
const char *sanitizer_options(void) SIMTLAB_SYMBOL("__asan_default_options");
const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}
