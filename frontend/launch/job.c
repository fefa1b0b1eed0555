#include "frontend/launch/job.h"

#include <inttypes.h>

#include "frontend/launch/arguments.h"

bool job_open(struct job *job, const struct plan *plan, const struct run_settings *settings,
              const struct run_hooks *hooks, struct diag *diag)
{
    job->plan = plan;
    if (!runner_open(&job->runner, settings, hooks, diag))
        return false;
    job->module = device_load(job->runner.device, plan->program_path, plan->ptx, plan->ptx_size, diag);
    return job->module != NULL;
}

static bool find_variable(struct job *job, struct contents *contents, struct diag *diag)
{
    const struct buffer *buffer = contents->buffer;
    uint64_t size = 0, width = type_bytes(buffer->type);
    if (!module_variable(job->module, buffer->name, &contents->address, &size, diag))
        return blame_node(diag, buffer->key);
    contents->count = buffer->count ? buffer->count : size / width;
    if (buffer->count ? buffer->count * width > size : !size || size % width)
        return fail_at_node(diag, buffer->key, "'%s' has %" PRIu64 " bytes in %s; its type or count does not fit that",
                            buffer->name, size, job->plan->program_path);
    return buffer_check_count(buffer, contents->count, diag);
}

static bool place_buffer(struct job *job, const struct buffer *buffer, struct contents *contents, struct diag *diag)
{
    struct device *device = job->runner.device;
    uint64_t width = type_bytes(buffer->type);
    *contents = (struct contents){.buffer = buffer, .count = buffer->count};
    if (buffer->is_variable && !find_variable(job, contents, diag))
        return false;
    if (!buffer->is_variable && !device_alloc(device, buffer->name, buffer->count * width, &contents->address, diag))
        return blame_node(diag, buffer->key);
    contents->bytes = device_map(device, contents->address, contents->count * width, diag);
    return contents->bytes || blame_node(diag, buffer->key);
}

bool job_resolve(struct job *job, const struct planned_launch *planned, struct launch *launch, struct diag *diag)
{
    *launch = (struct launch){.grid = planned->grid, .dynamic_shared_bytes = planned->shared_bytes};
    launch->kernel = module_kernel(job->module, planned->kernel ? planned->kernel->text : NULL, false, diag);
    if (!launch->kernel)
        return diag->kind == DIAG_NOT_FOUND && blame_node(diag, planned->kernel ? planned->kernel : planned->node);
    launch->block = planned->block.x ? planned->block : kernel_info(launch->kernel)->required_block;
    return launch->block.x ||
           fail_at_node(diag, planned->node, "this launch needs %s: how many threads, such as 256 or 16x16",
                        planned->node->at.line ? "a 'block'" : "--block");
}

static bool bind_launch(struct job *job, const struct planned_launch *planned, struct launch *launch, struct diag *diag)
{
    if (!job_resolve(job, planned, launch, diag))
        return false;
    const struct kernel_info *info = kernel_info(launch->kernel);
    const struct argument_scope scope = {job->contents, job->plan->buffer_count, launch};
    uint8_t *params = pool_array(&job->pool, info->param_bytes, 1, diag);
    launch->params = params;
    struct launch_result unused;
    return params && arguments_pack(&scope, info, planned->node, planned->args, params, diag) &&
           (device_plan(job->runner.device, launch, &unused, diag) || blame_node(diag, planned->node));
}

bool job_bind(struct job *job, struct diag *diag)
{
    const struct plan *plan = job->plan;
    job->contents = pool_array(&job->pool, plan->buffer_count, sizeof *job->contents, diag);
    job->launches = pool_array(&job->pool, plan->launch_count, sizeof *job->launches, diag);
    bool ok = job->contents && job->launches;
    for (size_t i = 0; ok && i < plan->buffer_count; i++)
        ok = place_buffer(job, &plan->buffers[i], &job->contents[i], diag);
    for (size_t i = 0; ok && i < plan->launch_count; i++)
        ok = bind_launch(job, &plan->launches[i], &job->launches[i], diag);
    return ok;
}

bool job_run(struct job *job, struct diag *diag)
{
    const struct plan *plan = job->plan;
    for (const struct contents *contents = job->contents; contents < job->contents + plan->buffer_count; contents++) {
        contents_fill(contents);
        if (contents->buffer->fill != FILL_NONE)
            device_note_written(job->runner.device, contents->address,
                                contents->count * type_bytes(contents->buffer->type));
    }
    runner_keep_interrupts();
    for (size_t i = 0; i < plan->launch_count; i++)
        if (!runner_launch(&job->runner, &job->launches[i], plan->launches[i].repeat, diag))
            return false;
    return job_deliver(job, diag);
}

bool job_deliver(const struct job *job, struct diag *diag)
{
    const struct plan *plan = job->plan;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].print)
            contents_print(&job->contents[i], stdout);
        fflush(stdout);
        if (plan->buffers[i].save_path && !contents_save(&job->contents[i], diag))
            return false;
    }
    return true;
}

bool job_check(const struct job *job)
{
    bool all_match = true;
    for (size_t i = 0; i < job->plan->buffer_count; i++) {
        const struct contents *contents = &job->contents[i];
        struct diag mismatch;
        if (!contents_match(contents, &mismatch)) {
            fprintf(stderr, "%s\n", mismatch.message);
            all_match = false;
        } else if (contents->buffer->expected.bytes && job->runner.settings.reports) {
            fprintf(stderr, "%s: as expected (%" PRIu64 " element%s)\n", contents->buffer->name, contents->count,
                    contents->count == 1 ? "" : "s");
        }
    }
    return all_match;
}

void job_close(struct job *job)
{
    if (job->module)
        device_unload(job->runner.device, job->module);
    runner_close(&job->runner);
    pool_free(&job->pool);
    *job = (struct job){0};
}
