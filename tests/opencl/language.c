/* The features of OpenCL C 2.0, each against a computation on the host. */
#include <math.h>
#include <sched.h>
#include <stdatomic.h>

#include "tests/opencl/support.h"

enum { CLK_INVALID_NDRANGE = -160, CLK_DEVICE_QUEUE_FULL = -161 };

static struct host host;

static cl_uint pack(const size_t *v)
{
    return v[0] | v[1] << 8 | v[2] << 16;
}

TEST(uneven_groups_with_an_offset)
{
    enum { ITEMS = 21 * 7 * 5 };
    const size_t offset[] = {3, 0, 9}, size[] = {21, 7, 5}, group[] = {16, 4, 3};
    static cl_uint got[ITEMS][8];
    cl_mem out = host_buffer(&host, sizeof got, NULL);
    OK(clEnqueueNDRangeKernel(host.queue, BIND(&host, "who", out), 3, offset, size, group, 0, NULL, NULL));
    host_read(&host, out, sizeof got, got);
    for (size_t i = 0; i < ITEMS; i++) {
        size_t at[] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}, id[3], own[3], number[3], place[3],
               corner[3];
        for (int axis = 0; axis < 3; axis++) {
            id[axis] = at[axis] + offset[axis];
            number[axis] = at[axis] / group[axis];
            place[axis] = at[axis] % group[axis];
            own[axis] = min_u64(group[axis], size[axis] - number[axis] * group[axis]);
            corner[axis] = id[axis] - place[axis] + (axis == 1 ? 0 : own[axis] - 1);
        }
        const cl_uint expected[] = {pack(id),
                                    pack(own),
                                    pack(number),
                                    pack(size) | 3 << 24,
                                    (place[2] * own[1] + place[1]) * own[0] + place[0],
                                    own[0] * own[1] * own[2],
                                    pack((size_t[]){16, 2, 9}),
                                    pack(corner)};
        assert_memory_equal(got[i], expected, sizeof expected);
    }
}

static void expect_collectives(const cl_long *in, size_t count, size_t own, const cl_long *got)
{
    cl_long expected[8] = {0, 0, INT32_MIN, INT64_MAX, 0, in[count - 1], 0, 1};
    for (size_t i = 0; i < count; i++) {
        expected[0] += in[i];
        expected[1] += i <= own ? in[i] : 0;
        expected[2] = i < own && in[i] >> 32 > expected[2] ? in[i] >> 32 : expected[2];
        expected[3] = in[i] >> 40 < expected[3] ? in[i] >> 40 : expected[3];
        expected[4] += i < own ? in[i] >> 32 : 0;
        expected[6] |= in[i] % 61 == 0;
    }
    expected[7] = !expected[6];
    assert_memory_equal(got, expected, sizeof expected);
}

static void check_groups(const char *name, bool of_sub_groups, size_t group)
{
    enum { ITEMS = 1024 + 101 };
    static cl_long in[ITEMS], got[ITEMS][9];
    uint32_t random = 5;
    for (size_t i = 0; i < ITEMS; i++)
        in[i] = ((cl_long)next_random(&random) - (1 << 23)) * (1 << 29) + (cl_long)i;
    cl_mem out = host_buffer(&host, sizeof got, NULL);
    cl_kernel kernel = BIND(&host, name, host_buffer(&host, sizeof in, in), out);
    size_t width = 0;
    OK(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof width, &width,
                                NULL));
    run_line(&host, kernel, ITEMS, group);
    host_read(&host, out, sizeof got, got);
    for (size_t i = 0; i < ITEMS; i++) {
        size_t place = i % group, size = min_u64(group, ITEMS - (i - place));
        size_t lane = place % width, lanes = min_u64(width, size - (place - lane)), own = of_sub_groups ? lane : place;
        expect_collectives(in + i - own, of_sub_groups ? lanes : size, own, got[i]);
        assert_int_equal(got[i][8], place / width << 16 | lane << 8 | lanes);
    }
}

TEST(work_group_functions)
{
    check_groups("work_group_functions", false, 1024);
    check_groups("work_group_functions", false, 75);
}

TEST(sub_group_functions)
{
    check_groups("sub_group_functions", true, 1024);
    check_groups("sub_group_functions", true, 75);
}

TEST(generic_pointers)
{
    cl_int got[6];
    cl_mem out = host_buffer(&host, sizeof got, NULL);
    run_line(&host, BIND(&host, "generic_pointers", out), 1, 1);
    host_read(&host, out, sizeof got, got);
    assert_memory_equal(got, ((cl_int[]){11, 12, 13, 1, 4, 4}), sizeof got);
}

TEST(variables_outlast_a_launch)
{
    cl_int got[2];
    cl_mem out = host_buffer(&host, sizeof got, NULL);
    run_line(&host, BIND(&host, "count_calls", out), 1, 1);
    run_line(&host, BIND(&host, "count_calls", out), 1, 1);
    host_read(&host, out, sizeof got, got);
    assert_memory_equal(got, ((cl_int[]){42, 40 * 40 + 41 * 41}), sizeof got);
}

TEST(c11_atomics)
{
    enum { ITEMS = 96, GROUP = 48 };
    struct {
        cl_long sum;
        cl_int least;
        cl_uint bits;
        float halves;
        cl_int lock, guarded, ticket_sum;
    } got = {0}, expected = {0, 8 - ITEMS, 0, ITEMS / 2.0F, 0, ITEMS, 0};
    for (cl_uint id = 0; id < ITEMS; id++) {
        expected.sum -= (cl_long)id << 32;
        expected.bits ^= id * 2654435761U;
        expected.ticket_sum += id % GROUP;
    }
    cl_mem totals = host_buffer(&host, sizeof got, &got);
    run_line(&host, BIND(&host, "c11_atomics", totals), ITEMS, GROUP);
    host_read(&host, totals, sizeof got, &got);
    assert_memory_equal(&got, &expected, sizeof got);
}

TEST(host_and_kernel_take_turns)
{
    cl_int rounds = 4, expected = 0;
    atomic_int *turn = clSVMAlloc(host.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 2 * sizeof *turn, 0);
    cl_int *ball = (cl_int *)(turn + 1);
    atomic_init(turn, *ball = 0);
    cl_kernel kernel = host_kernel(&host, "answer_host");
    OK(clSetKernelArgSVMPointer(kernel, 0, turn));
    OK(clSetKernelArgSVMPointer(kernel, 1, ball));
    SET_ARGUMENT(kernel, 2, rounds);
    OK(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL));
    OK(clFlush(host.queue));
    for (int round = 0; round < rounds; round++) {
        *ball += 1;
        atomic_fetch_add(turn, 1);
        while (atomic_load(turn) != 2 * round + 2)
            sched_yield();
        assert_int_equal(*ball, expected = 3 * (expected + 1));
    }
    OK(clFinish(host.queue));
    clSVMFree(host.context, turn);
}

TEST(coarse_shared_memory)
{
    enum { COUNT = 40 };
    cl_int *values = clSVMAlloc(host.context, 0, COUNT * sizeof *values, 0), got[COUNT];
    cl_int **pointers = clSVMAlloc(host.context, CL_MEM_READ_ONLY, COUNT * sizeof *pointers, 4096);
    assert_int_equal((uintptr_t)pointers % 4096, 0);
    OK(clEnqueueSVMMemFill(host.queue, values, &(cl_int){100}, sizeof *values, sizeof got, 0, NULL, NULL));
    OK(clEnqueueSVMMap(host.queue, CL_TRUE, CL_MAP_WRITE, pointers, COUNT * sizeof *pointers, 0, NULL, NULL));
    for (int i = 0; i < COUNT; i++)
        pointers[i] = &values[COUNT - 1 - i];
    OK(clEnqueueSVMUnmap(host.queue, pointers, 0, NULL, NULL));
    cl_mem alias = clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, COUNT * sizeof *pointers, pointers, NULL);
    run_line(&host, BIND(&host, "follow", alias), COUNT, 8);
    OK(clReleaseMemObject(alias));
    OK(clEnqueueSVMMemcpy(host.queue, CL_FALSE, got, values, sizeof got, 0, NULL, NULL));
    OK(clEnqueueSVMFree(host.queue, 2, (void *[]){values, pointers}, NULL, NULL, 0, NULL, NULL));
    OK(clFinish(host.queue));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(got[i], 100 + COUNT - 1 - i);
    assert_int_equal(clSetKernelArgSVMPointer(host_kernel(&host, "follow"), 0, got), CL_INVALID_ARG_VALUE);
}

/* The second round wraps past the end of the pipe's storage. */
TEST(pipes_keep_reservations_whole)
{
    enum { GROUP = 40, CAPACITY = 100, FITTING = 2 * GROUP };
    cl_short3 got[FITTING + 2];
    cl_mem packets = clCreatePipe(host.context, 0, sizeof *got, CAPACITY, NULL, NULL);
    for (int round = 0; round < 2; round++) {
        cl_int refused = 0;
        cl_mem refusals = host_buffer(&host, sizeof refused, &refused), out = host_buffer(&host, sizeof got, NULL);
        run_line(&host, BIND(&host, "send", packets, refusals), 3 * GROUP, GROUP);
        run_line(&host, BIND(&host, "receive", packets, out), 1, 1);
        host_read(&host, refusals, sizeof refused, &refused);
        host_read(&host, out, sizeof got, got);
        assert_int_equal(refused, GROUP);
        for (int i = 0; i < FITTING; i++)
            assert_memory_equal(got[i].s, ((cl_short[]){got[i - i % GROUP].s[0], i % GROUP, CAPACITY}),
                                3 * sizeof(cl_short));
        assert_int_not_equal(got[0].s[0], got[GROUP].s[0]);
        assert_int_equal(got[FITTING].s[0], -7);
    }
}

static cl_command_queue create_device_queue(cl_command_queue_properties more, cl_uint size)
{
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES,
                                              CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | more,
                                              CL_QUEUE_SIZE, size, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(host.context, host.device, properties, NULL);
    assert_non_null(queue);
    return queue;
}

TEST(children_follow_their_events)
{
    cl_command_queue queue = create_device_queue(CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE, 4096);
    assert_ptr_equal(create_device_queue(CL_QUEUE_ON_DEVICE_DEFAULT, 4096), queue);
    cl_int log = 0;
    cl_ulong times[2];
    cl_mem out = host_buffer(&host, sizeof log, &log), timing = host_buffer(&host, sizeof times, NULL);
    run_line(&host, BIND(&host, "order_children", out, timing), 1, 1);
    host_read(&host, out, sizeof log, &log);
    host_read(&host, timing, sizeof times, times);
    assert_int_equal(log, 12345);
    assert_in_range(times[0], 1, times[1] - 1);
    OK(clEnqueueNDRangeKernel(host.queue, host_kernel(&host, "wait_for_ever"), 1, NULL, (size_t[]){1}, NULL, 0, NULL,
                              NULL));
    assert_int_equal(clFinish(host.queue), CL_OUT_OF_RESOURCES);
}

TEST(children_have_ranges_and_local_memory)
{
    cl_command_queue queue = create_device_queue(0, 1024);
    cl_int got[32] = {0};
    for (int i = 8; i < 32; i++)
        got[i] = i;
    cl_mem data = host_buffer(&host, sizeof got, got);
    cl_kernel kernel = BIND(&host, "reverse_in_child", data);
    SET_ARGUMENT(kernel, 1, queue);
    run_line(&host, kernel, 1, 1);
    host_read(&host, data, sizeof got, got);
    assert_memory_equal(got, ((cl_int[]){CL_SUCCESS, CLK_INVALID_NDRANGE, CLK_DEVICE_QUEUE_FULL}), 3 * sizeof *got);
    for (int i = 8; i < 32; i++)
        assert_int_equal(got[i], i ^ 7);
}

TEST(native_functions)
{
    const float x = 0.7F, expected[] = {sinf(x), tanf(x), expf(x), powf(10, x), logf(x), log10f(x), x * x * x, 2 / x};
    float got[8] = {x};
    cl_mem data = host_buffer(&host, sizeof got, got);
    run_line(&host, BIND(&host, "native_functions", data), 1, 1);
    host_read(&host, data, sizeof got, got);
    for (int i = 0; i < 8; i++)
        assert_true(fabsf(got[i] - expected[i]) < 1e-5F);
}

TEST(a_short_group_copies_everything)
{
    cl_int3 got[150];
    for (int i = 0; i < 150; i++)
        got[i] = (cl_int3){{i, -i, 2 * i}};
    cl_mem data = host_buffer(&host, sizeof got, got);
    cl_kernel kernel = BIND(&host, "copy_together", data);
    OK(clSetKernelArg(kernel, 1, 50 * sizeof *got, NULL));
    run_line(&host, kernel, 20, 64);
    host_read(&host, data, sizeof got, got);
    for (int i = 0; i < 50; i++)
        assert_memory_equal(&got[100 + i], &got[2 * i], 3 * sizeof(cl_int));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_groups_with_an_offset),
        cmocka_unit_test(work_group_functions),
        cmocka_unit_test(sub_group_functions),
        cmocka_unit_test(generic_pointers),
        cmocka_unit_test(variables_outlast_a_launch),
        cmocka_unit_test(c11_atomics),
        cmocka_unit_test(host_and_kernel_take_turns),
        cmocka_unit_test(coarse_shared_memory),
        cmocka_unit_test(pipes_keep_reservations_whole),
        cmocka_unit_test(children_follow_their_events),
        cmocka_unit_test(children_have_ranges_and_local_memory),
        cmocka_unit_test(native_functions),
        cmocka_unit_test(a_short_group_copies_everything),
    };
    host = host_open(KERNELS("language.cl"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
