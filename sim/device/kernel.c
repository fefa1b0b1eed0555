/* Finding a kernel by name, and preparing it: linking, decoding and building its machine form. */
#include <string.h>

#include "sim/device/internal.h"

enum { MAX_KERNELS_LISTED = 12 };

/* Newer compilers declare every scalar as bits, so only its use shows that a parameter is a float. */
static void find_float_parameters(struct arena *arena, const struct function *function, struct kernel_param *params)
{
    uint32_t *parameter_in = ARENA_NEW(arena, uint32_t, function->registers.count); /* plus one */
    for (const struct instruction *instruction = function->code.items;
         instruction < function->code.items + function->code.count; instruction++) {
        if (instruction->op == OP_ld && instruction->operands[0].kind == OPERAND_REGISTER &&
            source_of(instruction, 0)->kind == OPERAND_VARIABLE && function->params.count) {
            /* A kernel's parameters follow each other among the module's variables. */
            uint32_t p = source_of(instruction, 0)->index - function->params.items[0].index;
            if (p < function->params.count)
                parameter_in[instruction->operands[0].index] = p + 1;
        }
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            const struct operand *operand = &instruction->operands[i];
            if (operand->kind == OPERAND_REGISTER && parameter_in[operand->index] && type_is_float(operand->type))
                params[parameter_in[operand->index] - 1].used_as_float = true;
        }
    }
}

static const struct kernel_param *describe_parameters(struct module *module, const struct function *function)
{
    struct kernel_param *params = ARENA_NEW(&module->arena, struct kernel_param, function->params.count);
    for (uint32_t p = 0; p < function->params.count; p++) {
        const struct variable *variable = module->variables.items[function->params.items[p].index];
        params[p] = (struct kernel_param){variable->type, variable->offset, (uint32_t)variable->size,
                                          variable->is_array, type_is_float(variable->type)};
    }
    find_float_parameters(&module->arena, function, params);
    return params;
}

struct preparation {
    struct loaded_module *loaded;
    uint32_t entry;
};

static void prepare(void *context)
{
    const struct preparation *job = context;
    struct loaded_module *loaded = job->loaded;
    struct module *module = loaded->module;
    const struct device *device = loaded->device;
    uint32_t index = loaded->entries.items[job->entry];
    const struct function *function = module->functions.items[index];
    struct program *program = program_link(&module->arena, module, index, !device->options.no_contraction);
    if (device->options.pilot)
        program_allow_stepping(&module->arena, program);
    struct kernel *kernel = ARENA_NEW(&module->arena, struct kernel, 1);
    kernel->module = loaded;
    kernel->function = function;
    kernel->code = code_decode(&module->arena, program, loaded->addresses, device->options.backend);
    kernel->machine = machine_build(&module->arena, program, &device->config, UINT32_MAX);
    kernel->narrower = ARENA_NEW(&module->arena, const struct machine *, kernel->machine->registers);
    kernel->info = (struct kernel_info){
        .symbol = function->name,
        .name = loaded->names[job->entry],
        .params = describe_parameters(module, function),
        .param_count = function->params.count,
        .param_bytes = function->param_bytes,
        .registers = kernel->machine->registers,
        .static_shared_bytes = program->static_shared_bytes,
        .local_bytes = function->frame_bytes,
        .max_threads = function->max_threads,
        .target = function->target,
        .dynamic_shared_offset = program->dynamic_shared_offset,
        .required_block = {function->required_block[0], function->required_block[1], function->required_block[2]},
    };
    loaded->kernels[index] = kernel;
}

static bool answers_to(const struct loaded_module *module, uint32_t entry, const char *name)
{
    const char *own = module->names[entry], *last_part = strrchr(own, ':');
    return !name || !strcmp(own, name) || (last_part && !strcmp(last_part + 1, name));
}

static uint32_t fail_to_find(const struct loaded_module *module, const char *name, uint32_t matches, struct diag *diag)
{
    const char *file = module->module->name;
    if (!module->entries.count)
        diag_fail(diag, DIAG_NOT_FOUND, "%s has no kernel (.entry)", file);
    else if (!name)
        diag_fail(diag, DIAG_NOT_FOUND, "%s has several kernels; name one of:", file);
    else if (matches)
        diag_fail(diag, DIAG_NOT_FOUND, "several kernels in %s are called '%.200s'; give one of the PTX names:", file,
                  name);
    else
        diag_fail(diag, DIAG_NOT_FOUND, "%s has no kernel '%.200s'; its kernels are:", file, name);
    for (uint32_t entry = 0, listed = 0; entry < module->entries.count && listed <= MAX_KERNELS_LISTED; entry++) {
        const char *symbol = module_kernel_symbol(module, entry);
        if (matches && !answers_to(module, entry, name))
            continue;
        if (listed++ == MAX_KERNELS_LISTED)
            diag_append(diag, "\n  and more");
        else if (strcmp(symbol, module->names[entry]) != 0)
            diag_append(diag, "\n  %.80s (%.200s)", module->names[entry], symbol);
        else
            diag_append(diag, "\n  %.200s", symbol);
    }
    return NO_INDEX;
}

static uint32_t find_entry(const struct loaded_module *module, const char *name, bool exact, struct diag *diag)
{
    const uint32_t *known = name ? table_find(&module->entry_by_symbol, (struct text){name, strlen(name)}, 0) : NULL;
    if (known)
        return *known;
    uint32_t matches = 0, found = NO_INDEX;
    for (uint32_t entry = 0; !exact && entry < module->entries.count; entry++) {
        if (answers_to(module, entry, name)) {
            matches++;
            found = entry;
        }
    }
    return matches == 1 ? found : fail_to_find(module, name, matches, diag);
}

struct kernel *module_kernel(struct loaded_module *module, const char *name, bool exact, struct diag *diag)
{
    struct preparation job = {module, find_entry(module, name, exact, diag)};
    if (job.entry == NO_INDEX)
        return NULL;
    struct kernel **kernel = &module->kernels[module->entries.items[job.entry]];
    pthread_mutex_lock(&module->device->lock);
    bool prepared = *kernel || arena_run(&module->module->arena, diag, prepare, &job);
    pthread_mutex_unlock(&module->device->lock);
    return prepared ? *kernel : NULL;
}

struct narrowing {
    const struct kernel *kernel;
    uint32_t registers;
};

static void narrow(void *context)
{
    const struct narrowing *job = context;
    const struct loaded_module *loaded = job->kernel->module;
    job->kernel->narrower[job->registers] =
        machine_build(&loaded->module->arena, job->kernel->code->program, &loaded->device->config, job->registers);
}

/* Our count is an estimate, so it never refuses a launch: a compiler that knew the block's size would spill to fit. */
const struct machine *kernel_machine(const struct kernel *kernel, uint64_t threads, struct diag *diag)
{
    struct device *device = kernel->module->device;
    const struct config *config = &device->config;
    struct narrowing job = {kernel,
                            threads <= config->max_block_threads ? occupancy_register_budget(config, threads, 1) : 0};
    if (!job.registers || job.registers >= kernel->machine->registers)
        return kernel->machine;
    pthread_mutex_lock(&device->lock);
    bool is_built = kernel->narrower[job.registers] || arena_run(&kernel->module->module->arena, diag, narrow, &job);
    pthread_mutex_unlock(&device->lock);
    return is_built ? kernel->narrower[job.registers] : NULL;
}

const struct kernel_info *kernel_info(const struct kernel *kernel)
{
    return &kernel->info;
}

const struct code *kernel_code(const struct kernel *kernel)
{
    return kernel->code;
}

void kernel_disassemble(const struct kernel *kernel, FILE *stream)
{
    const struct kernel_info *info = &kernel->info;
    fprintf(stream, "%s: %u PTX instructions, %u machine instructions, %u registers, %u bytes shared, %u bytes local\n",
            info->name, kernel->code->program->size, kernel->machine->code.count, info->registers,
            info->static_shared_bytes, info->local_bytes);
    machine_print(kernel->machine, stream);
}
