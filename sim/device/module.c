/* Loading a module: its variables go into device memory, and its kernels are listed. */
#include <stdlib.h>
#include <string.h>

#include "isa/names.h"
#include "sim/device/internal.h"

static bool is_in_device_memory(const struct variable *variable)
{
    return (variable->space == SPACE_GLOBAL || variable->space == SPACE_CONST) && !variable->is_extern;
}

static void allocate_variables(struct loaded_module *loaded)
{
    struct module *module = loaded->module;
    loaded->addresses = ARENA_NEW(&module->arena, uint64_t, module->variables.count);
    for (uint32_t v = 0; v < module->variables.count; v++) {
        const struct variable *variable = module->variables.items[v];
        if (!is_in_device_memory(variable))
            continue;
        struct allocation request = {.size = max_u64(variable->size, 1),
                                     .name = (char *)variable->name,
                                     .is_constant = variable->space == SPACE_CONST,
                                     .is_variable = true,
                                     .is_host_visible = variable->is_managed};
        const struct allocation *allocation = memory_alloc(&loaded->device->memory, request, module->arena.diag);
        if (!allocation)
            arena_abandon(&module->arena);
        loaded->addresses[v] = allocation->address;
    }
}

/* Global and constant addresses are their own generic addresses, so generic() changes nothing. */
static void initialise_variables(const struct loaded_module *loaded)
{
    for (uint32_t v = 0; v < loaded->module->variables.count; v++) {
        const struct variable *variable = loaded->module->variables.items[v];
        if (!loaded->addresses[v])
            continue;
        char *host = memory_find(&loaded->device->memory, loaded->addresses[v])->host;
        for (uint32_t r = 0; r < variable->initial.count; r++) {
            const struct initial_run *run = &variable->initial.items[r];
            memcpy(host + run->offset, run->bytes.items, run->bytes.count);
        }
        for (uint32_t r = 0; r < variable->relocations.count; r++) {
            const struct relocation *relocation = &variable->relocations.items[r];
            uint64_t address = symbol_address(relocation->target, loaded->addresses) >> relocation->shift;
            memcpy(host + relocation->offset, &address, relocation->bytes);
        }
    }
}

static void list_kernels(struct loaded_module *loaded)
{
    struct module *module = loaded->module;
    loaded->kernels = ARENA_NEW(&module->arena, struct kernel *, module->functions.count);
    loaded->names = ARENA_NEW(&module->arena, const char *, module->functions.count);
    for (uint32_t f = 0; f < module->functions.count; f++) {
        const struct function *function = module->functions.items[f];
        if (!function->is_kernel || !function->is_defined)
            continue;
        struct text symbol = {function->name, strlen(function->name)};
        char *name = arena_alloc(&module->arena, 2 * symbol.length + 1);
        plain_name(function->name, name);
        loaded->names[loaded->entries.count] = name;
        table_put(&module->arena, &loaded->entry_by_symbol, symbol, 0, loaded->entries.count);
        *LIST_ADD(&module->arena, loaded->entries) = f;
    }
}

static void install(void *context)
{
    allocate_variables(context);
    initialise_variables(context);
    list_kernels(context);
}

struct loaded_module *device_load(struct device *device, const char *name, const char *ptx, size_t size,
                                  struct diag *diag)
{
    if (size > MAX_PTX_BYTES) {
        diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = name}, "a PTX file may have at most %d MiB",
                     MAX_PTX_BYTES >> 20);
        return NULL;
    }
    struct loaded_module *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        diag_no_memory(diag);
        return NULL;
    }
    *loaded = (struct loaded_module){
        .next = device->modules, .device = device, .module = module_parse(name, ptx, size, diag)};
    if (loaded->next)
        loaded->next->previous = loaded;
    device->modules = loaded;
    if (loaded->module && arena_run(&loaded->module->arena, diag, install, loaded))
        return loaded;
    device_unload(device, loaded);
    return NULL;
}

void device_unload(struct device *device, struct loaded_module *module)
{
    *(module->previous ? &module->previous->next : &device->modules) = module->next;
    if (module->next)
        module->next->previous = module->previous;
    for (uint32_t v = module->addresses ? module->module->variables.count : 0; v-- > 0;)
        if (module->addresses[v])
            memory_free(&device->memory, memory_find(&device->memory, module->addresses[v]));
    for (uint32_t f = 0; module->kernels && f < module->module->functions.count; f++)
        if (module->kernels[f])
            jit_forget(module->kernels[f]->translations);
    module_free(module->module);
    free(module);
}

size_t module_kernel_count(const struct loaded_module *module)
{
    return module->entries.count;
}

const char *module_kernel_symbol(const struct loaded_module *module, size_t index)
{
    return module->module->functions.items[module->entries.items[index]]->name;
}

bool module_variable(struct loaded_module *module, const char *name, uint64_t *address, uint64_t *size,
                     struct diag *diag)
{
    for (uint32_t v = 0; v < module->module->variables.count; v++) {
        const struct variable *variable = module->module->variables.items[v];
        if (module->addresses[v] && !strcmp(variable->name, name)) {
            *address = module->addresses[v];
            *size = variable->size;
            return true;
        }
    }
    return diag_fail(diag, DIAG_NOT_FOUND, "%s has no .global or .const variable '%s'", module->module->name, name);
}

static uint64_t bytes_in(const struct loaded_module *module, enum space space)
{
    uint64_t bytes = 0;
    for (uint32_t v = 0; v < module->module->variables.count; v++)
        if (module->module->variables.items[v]->space == space)
            bytes += module->module->variables.items[v]->size;
    return bytes;
}

uint64_t module_constant_bytes(const struct loaded_module *module)
{
    return bytes_in(module, SPACE_CONST);
}

uint64_t module_global_bytes(const struct loaded_module *module)
{
    return bytes_in(module, SPACE_GLOBAL);
}
