/* The OpenCL API: what its specification says of buffers, events, programs and errors. */
#include <sched.h>
#include <stdatomic.h>

#include "tests/opencl/support.h"

static struct host host;

static cl_event append(cl_command_queue queue, cl_mem log, cl_int digit, cl_event after)
{
    cl_event event;
    cl_kernel kernel = BIND(&host, "append", log);
    SET_ARGUMENT(kernel, 1, digit);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, after != NULL, after ? &after : NULL,
                              &event));
    OK(clReleaseKernel(kernel));
    return event;
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static cl_int read_int(cl_mem buffer)
{
    cl_int value;
    host_read(&host, buffer, sizeof value, &value);
    return value;
}

TEST(rectangles_and_sub_buffers)
{
    uint8_t grid[4][8][16], got[2][3][5], all[sizeof grid];
    for (size_t i = 0; i < sizeof grid; i++)
        ((uint8_t *)grid)[i] = i % 251;
    cl_mem whole = host_buffer(&host, sizeof grid, grid);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 384}, NULL);
    const size_t zero[3] = {0}, origin[] = {7, 2, 1}, region[] = {5, 3, 2};
    OK(clEnqueueReadBufferRect(host.queue, part, CL_TRUE, origin, zero, region, 16, 128, 0, 0, got, 0, NULL, NULL));
    for (int row = 0; row < 6; row++)
        assert_memory_equal(got[row / 3][row % 3], &grid[2 + row / 3][2 + row % 3][7], 5);
    assert_int_equal(clEnqueueCopyBufferRect(host.queue, whole, whole, origin, (size_t[]){3, 4, 2}, region, 16, 128, 16,
                                             128, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
    OK(clEnqueueCopyBufferRect(host.queue, whole, whole, origin, (size_t[]){2, 2, 1}, region, 16, 128, 16, 128, 0, NULL,
                               NULL));
    host_read(&host, whole, sizeof all, all);
    assert_memory_equal(&all[2 * 128 + 4 * 16 + 2], &grid[2][4][7], 5);
    assert_int_equal(clEnqueueReadBuffer(host.queue, part, CL_TRUE, SIZE_MAX, 2, all, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBuffer(host.queue, part, CL_TRUE, 1, 384, all, 0, NULL, NULL), CL_INVALID_VALUE);
}

TEST(mapping_brings_the_hosts_memory_up_to_date)
{
    cl_int own = 4;
    cl_mem log = clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, sizeof own, &own, NULL);
    append(host.queue, log, 5, NULL);
    assert_ptr_equal(
        clEnqueueMapBuffer(host.queue, log, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, sizeof own, 0, NULL, NULL, NULL),
        &own);
    assert_int_equal(own++, 45);
    OK(clEnqueueUnmapMemObject(host.queue, log, &own, 0, NULL, NULL));
    assert_int_equal(clEnqueueUnmapMemObject(host.queue, log, &own, 0, NULL, NULL), CL_INVALID_VALUE);
    append(host.queue, log, 7, NULL);
    assert_int_equal(read_int(log), 467);
}

TEST(an_out_of_order_queue_passes_what_waits)
{
    cl_command_queue queue = clCreateCommandQueueWithProperties(
        host.context, host.device,
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0}, NULL);
    cl_mem log = host_buffer(&host, sizeof(cl_int), &(cl_int){0});
    cl_event gate = clCreateUserEvent(host.context, NULL), held = append(queue, log, 2, gate),
             first = append(queue, log, 1, NULL);
    OK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    append(queue, log, 3, NULL);
    OK(clWaitForEvents(1, &first));
    assert_int_equal(status_of(held), CL_SUBMITTED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    OK(clFinish(queue));
    assert_int_equal(read_int(log), 123);
}

static void note_status(cl_event event, cl_int status, void *place)
{
    atomic_store((atomic_int *)place, status_of(event) == status ? status : CL_RUNNING);
}

TEST(a_failed_event_ends_what_waits_for_it)
{
    atomic_int heard = CL_QUEUED;
    cl_mem log = host_buffer(&host, sizeof(cl_int), &(cl_int){0});
    cl_event gate = clCreateUserEvent(host.context, NULL), doomed = append(host.queue, log, 1, gate);
    OK(clSetEventCallback(doomed, CL_COMPLETE, note_status, &heard));
    OK(clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &doomed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    while (atomic_load(&heard) == CL_QUEUED)
        sched_yield();
    assert_true(heard < 0);
    assert_int_equal(read_int(log), 0);
}

static void note_destruction(cl_mem memory, void *flag)
{
    (void)memory;
    *(bool *)flag = true;
}

TEST(a_command_keeps_its_objects)
{
    bool is_gone = false;
    cl_mem log = host_buffer(&host, sizeof(cl_int), &(cl_int){0});
    cl_kernel stale = BIND(&host, "append", log);
    OK(clSetKernelArg(stale, 1, sizeof(cl_int), &(cl_int){0}));
    cl_event gate = clCreateUserEvent(host.context, NULL);
    append(host.queue, log, 1, gate);
    OK(clSetMemObjectDestructorCallback(log, note_destruction, &is_gone));
    OK(clReleaseMemObject(log));
    assert_false(is_gone);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(host.queue));
    assert_true(is_gone);
    assert_int_equal(clReleaseMemObject(log), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clEnqueueNDRangeKernel(host.queue, stale, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL),
                     CL_INVALID_MEM_OBJECT);
}

TEST(a_fault_is_returned_once)
{
    cl_event event = append(host.queue, host_buffer(&host, 1, NULL), 1, NULL);
    assert_int_equal(clFinish(host.queue), CL_OUT_OF_RESOURCES);
    assert_int_equal(status_of(event), CL_OUT_OF_RESOURCES);
    OK(clFinish(host.queue));
}

TEST(a_copy_is_free_only_where_memory_is_shared)
{
    static char bytes[1 << 20];
    cl_bool is_shared;
    cl_event event;
    cl_ulong start, end;
    OK(clGetDeviceInfo(host.device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_shared, &is_shared, NULL));
    OK(clEnqueueWriteBuffer(host.queue, host_buffer(&host, sizeof bytes, NULL), CL_TRUE, 0, sizeof bytes, bytes, 0,
                            NULL, &event));
    OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    /* A link carries between 1 and 64 bytes in a nanosecond. */
    assert_in_range(end - start, is_shared ? 0 : sizeof bytes / 64, is_shared ? 0 : sizeof bytes);
}

TEST(arguments_of_every_kind)
{
    char text[100];
    cl_long sum = 0;
    cl_mem out = host_buffer(&host, sizeof sum, &sum), table = host_buffer(&host, 4, (cl_short[]){10, 300});
    cl_kernel kernel = BIND(&host, "mix", out);
    OK(clSetKernelArg(kernel, 1, sizeof(cl_char3), &(cl_char3){{1, 2, -3}}));
    SET_ARGUMENT(kernel, 2, table);
    assert_int_equal(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, (size_t[]){2}, NULL, 0, NULL, NULL),
                     CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(kernel, 3, 1 << 20, NULL));
    assert_int_equal(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, (size_t[]){2}, NULL, 0, NULL, NULL),
                     CL_OUT_OF_RESOURCES);
    OK(clSetKernelArg(kernel, 3, 2 * sizeof(double), NULL));
    assert_int_equal(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, (size_t[]){4}, (size_t[]){4}, 0, NULL, NULL),
                     CL_INVALID_WORK_GROUP_SIZE);
    run_line(&host, kernel, 2, 2);
    host_read(&host, out, sizeof sum, &sum);
    assert_int_equal(sum, -930 * ((cl_long)1 << 32));
    OK(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    assert_string_equal(text, "reqd_work_group_size(2,1,1) vec_type_hint(uint4)");
}

static cl_program from_source(const char *source)
{
    return clCreateProgramWithSource(host.context, 1, &source, NULL, NULL);
}

static cl_program through_binary(cl_program program)
{
    size_t size;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program =
        clCreateProgramWithBinary(host.context, 1, &host.device, &size, (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    return program;
}

static cl_int run_k(cl_program program)
{
    struct host own = {host.device, host.context, host.queue, program};
    cl_mem out = host_buffer(&host, sizeof(cl_int), NULL);
    run_line(&own, BIND(&own, "k", out), 1, 1);
    return read_int(out);
}

static void assert_log_has(cl_program program, const char *part)
{
    char log[2000];
    OK(clGetProgramBuildInfo(program, host.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    if (!strstr(log, part))
        fail_msg("'%s' is not in: %s", part, log);
}

TEST(parts_link_through_a_library_and_binaries)
{
    cl_program header = from_source("int twice(int);\nkernel void store(global int *, int);\n");
    cl_program caller =
        from_source("#include <our/parts.h>\nkernel void k(global int *out) { store(out, twice(BASE)); }");
    cl_program part = from_source("int twice(int x) { return 2 * x; }\n"
                                  "__attribute__((noinline)) kernel void store(global int *out, int x) { *out = x; }");
    OK(clCompileProgram(caller, 0, NULL, "-D \"BASE=(20 + 1)\" -cl-kernel-arg-info", 1, &header,
                        (const char *[]){"our/parts.h"}, NULL, NULL));
    OK(clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_int code;
    assert_log_has(clLinkProgram(host.context, 0, NULL, NULL, 1, &caller, NULL, NULL, &code), "'twice' is used");
    assert_int_equal(code, CL_LINK_PROGRAM_FAILURE);
    cl_program library =
        through_binary(clLinkProgram(host.context, 0, NULL, "-create-library", 1, &part, NULL, NULL, NULL));
    cl_program linked =
        clLinkProgram(host.context, 0, NULL, NULL, 2, (cl_program[]){caller, library}, NULL, NULL, NULL);
    char name[8];
    OK(clGetKernelArgInfo(clCreateKernel(linked, "k", NULL), 0, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "out");
    cl_program loaded = through_binary(linked);
    OK(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(run_k(loaded), 42);
}

TEST(a_log_says_what_is_wrong)
{
    cl_program program = from_source("kernel void k(global int *out)\n{ *out = nothing; }");
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_log_has(program, "program.cl:2:10: error: use of undeclared identifier 'nothing'");
    assert_int_equal(clBuildProgram(program, 0, NULL, "-o elsewhere", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    assert_log_has(program, "'-o'");
    /* The second build comes from the cache. */
    for (int i = 0; i < 2; i++) {
        OK(clBuildProgram(program, 0, NULL, "-Dnothing=2.5", NULL, NULL));
        assert_log_has(program, "warning");
    }
    assert_int_equal(run_k(program), 2);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
}

TEST(opencl_c_1_needs_even_groups)
{
    cl_program program = from_source("inline int one(void) { return 1; }\n"
                                     "kernel void k(global int *out) { *out = one(); }");
    OK(clBuildProgram(program, 0, NULL, "-cl-opt-disable", NULL, NULL));
    assert_int_equal(run_k(program), 1);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    assert_int_equal(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, (size_t[]){5}, (size_t[]){2}, 0, NULL, NULL),
                     CL_INVALID_WORK_GROUP_SIZE);
}

/* They were written by this format's first version. */
TEST(stored_binaries_still_load)
{
    static const char *const names[] = {"opencl-object-1.ll", "opencl-executable-1.ptx"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        static unsigned char binary[1 << 14];
        char path[4096];
        snprintf(path, sizeof path, "%s/tests/data/%s", getenv("SIMTLAB_SOURCE"), names[i]);
        FILE *file = fopen(path, "r");
        assert_non_null(file);
        size_t size = fread(binary, 1, sizeof binary, file);
        fclose(file);
        for (int is_whole = 0; is_whole < 2; is_whole++) {
            cl_program program =
                clCreateProgramWithBinary(host.context, 1, &host.device, (size_t[]){is_whole ? size : size / 2},
                                          (const unsigned char *[]){binary}, NULL, NULL);
            assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS, is_whole);
            assert_true(!is_whole || run_k(program) == 7);
        }
    }
}

TEST(a_missing_call_is_an_error)
{
    assert_int_equal(clEnqueueNativeKernel(host.queue, NULL, NULL, 0, 0, NULL, NULL, 0, NULL, NULL),
                     CL_INVALID_OPERATION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rectangles_and_sub_buffers),
        cmocka_unit_test(mapping_brings_the_hosts_memory_up_to_date),
        cmocka_unit_test(an_out_of_order_queue_passes_what_waits),
        cmocka_unit_test(a_failed_event_ends_what_waits_for_it),
        cmocka_unit_test(a_command_keeps_its_objects),
        cmocka_unit_test(a_fault_is_returned_once),
        cmocka_unit_test(a_copy_is_free_only_where_memory_is_shared),
        cmocka_unit_test(arguments_of_every_kind),
        cmocka_unit_test(parts_link_through_a_library_and_binaries),
        cmocka_unit_test(a_log_says_what_is_wrong),
        cmocka_unit_test(opencl_c_1_needs_even_groups),
        cmocka_unit_test(stored_binaries_still_load),
        cmocka_unit_test(a_missing_call_is_an_error),
    };
    host = host_open(KERNELS("runtime.cl"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
