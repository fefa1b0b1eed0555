/* nvcc links NVIDIA's runtime into a program by default, where no library can take its place; so each of its entry
 * points is diverted to ours. The same is done to NVIDIA's shared runtime, if a program finds it by a path of its own.
 */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cuda/redirect/patch.h"

/* Only our own runtime has this function. */
#define OWN_RUNTIME_MARK "__cudaIsSimtlab"

static void *open_runtime(int32_t release)
{
    Dl_info self;
    char path[PATH_MAX];
    dladdr((void *)open_runtime, &self);
    snprintf(path, sizeof path, "%.*s/libcudart.so.%d", (int)(strrchr(self.dli_fname, '/') - self.dli_fname),
             self.dli_fname, release);
    return dlopen(path, RTLD_NOW);
}

static const char *divert_entry_points(const struct loaded_file *file, void *runtime)
{
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < file->symbol_count; i++) {
        struct file_function theirs = function_at(file, i);
        bool may_be_entry = theirs.code && strncmp(theirs.name + strspn(theirs.name, "_"), "cuda", strlen("cuda")) == 0;
        void *ours = may_be_entry ? dlsym(runtime, theirs.name) : NULL;
        problem = ours ? function_divert(theirs, ours) : NULL;
    }
    return problem;
}

void replace_runtime(const struct loaded_file *file)
{
    if (!function_named(file, "__cudaRegisterFatBinary").code || function_named(file, OWN_RUNTIME_MARK).code)
        return;
    int32_t release = function_named(file, "cudaGetDeviceProperties_v2").code ? 12
                      : function_named(file, "__cudaGetKernel").code          ? 13
                                                                              : 0;
    void *runtime = release ? open_runtime(release) : NULL;
    const char *problem = !release   ? "it is older than CUDA 12"
                          : !runtime ? dlerror()
                                     : divert_entry_points(file, runtime);
    if (problem)
        fprintf(stderr,
                "simtlab: error: cannot replace the CUDA runtime in %s: %s; link with '-cudart shared', using CUDA 12 "
                "or 13\n",
                file->name, problem);
}
