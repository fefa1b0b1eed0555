/* What the device says of itself: the config's figures, and the limits of this driver. */
#include "frontend/opencl/driver.h"

enum {
    MAX_DEPTH_ITEMS = 64,       /* of a block */
    MAX_PARAMETER_BYTES = 4096, /* as on NVIDIA's chips */
    MAX_ARGUMENTS = MAX_PARAMETER_BYTES / sizeof(uint64_t),
    CONSTANT_BUFFER_BYTES = 64 << 10,
    PRINTF_BUFFER_BYTES = 1 << 20,
    MIN_ALLOCATION_BYTES = 128 << 20,
};

#define ROUNDINGS (CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF)
#define QUEUE_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

uint64_t max_allocation_bytes(void)
{
    return min_u64(chip()->dram_size, max_u64(chip()->dram_size / 4, MIN_ALLOCATION_BYTES));
}

uint32_t max_work_items_along(uint32_t axis)
{
    return axis == 2 ? min_u64(chip()->max_block_threads, MAX_DEPTH_ITEMS) : chip()->max_block_threads;
}

/* The answers that are the same on every chip. */
#define FACT(name, type, value)               \
    {                                         \
        CL_DEVICE_##name, sizeof(type), value \
    }
#define WIDTHS(name, value) \
    FACT(PREFERRED_VECTOR_WIDTH_##name, cl_uint, value), FACT(NATIVE_VECTOR_WIDTH_##name, cl_uint, value)
static const struct fact {
    cl_device_info name;
    size_t size;
    uint64_t value;
} facts[] = {
    FACT(TYPE, cl_device_type, CL_DEVICE_TYPE_GPU),
    FACT(VENDOR_ID, cl_uint, 0),
    FACT(AVAILABLE, cl_bool, CL_TRUE),
    FACT(COMPILER_AVAILABLE, cl_bool, CL_TRUE),
    FACT(LINKER_AVAILABLE, cl_bool, CL_TRUE),
    FACT(ENDIAN_LITTLE, cl_bool, CL_TRUE),
    FACT(ADDRESS_BITS, cl_uint, 64),
    FACT(MAX_WORK_ITEM_DIMENSIONS, cl_uint, 3),
    FACT(EXECUTION_CAPABILITIES, cl_device_exec_capabilities, CL_EXEC_KERNEL),
    WIDTHS(CHAR, 1),
    WIDTHS(SHORT, 1),
    WIDTHS(INT, 1),
    WIDTHS(LONG, 1),
    WIDTHS(FLOAT, 1),
    WIDTHS(DOUBLE, 1),
    WIDTHS(HALF, 0),
    /* libclc's functions of a float may flush subnormals, though the instructions do not. */
    FACT(SINGLE_FP_CONFIG, cl_device_fp_config,
         ROUNDINGS | CL_FP_INF_NAN | CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
    FACT(DOUBLE_FP_CONFIG, cl_device_fp_config, ROUNDINGS | CL_FP_INF_NAN | CL_FP_FMA | CL_FP_DENORM),
    FACT(HALF_FP_CONFIG, cl_device_fp_config, 0),
    FACT(MAX_PARAMETER_SIZE, size_t, MAX_PARAMETER_BYTES),
    FACT(MEM_BASE_ADDR_ALIGN, cl_uint, 8 * BUFFER_ALIGNMENT),
    FACT(MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, BUFFER_ALIGNMENT),
    FACT(GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type, CL_READ_WRITE_CACHE),
    FACT(LOCAL_MEM_TYPE, cl_device_local_mem_type, CL_LOCAL),
    FACT(MAX_CONSTANT_BUFFER_SIZE, cl_ulong, CONSTANT_BUFFER_BYTES),
    FACT(MAX_CONSTANT_ARGS, cl_uint, MAX_ARGUMENTS),
    FACT(PROFILING_TIMER_RESOLUTION, size_t, 1),
    FACT(PRINTF_BUFFER_SIZE, size_t, PRINTF_BUFFER_BYTES),
    FACT(PREFERRED_INTEROP_USER_SYNC, cl_bool, CL_TRUE),
    FACT(REFERENCE_COUNT, cl_uint, 1),
    FACT(PARENT_DEVICE, cl_device_id, 0),
    FACT(PARTITION_MAX_SUB_DEVICES, cl_uint, 0),
    FACT(PARTITION_PROPERTIES, cl_device_partition_property, 0),
    FACT(PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain, 0),
    FACT(PARTITION_TYPE, cl_device_partition_property, 0),
    FACT(IMAGE_SUPPORT, cl_bool, CL_TRUE),
    FACT(MAX_READ_IMAGE_ARGS, cl_uint, MAX_ARGUMENTS),
    FACT(MAX_WRITE_IMAGE_ARGS, cl_uint, MAX_ARGUMENTS),
    FACT(MAX_READ_WRITE_IMAGE_ARGS, cl_uint, MAX_ARGUMENTS),
    FACT(MAX_SAMPLERS, cl_uint, MAX_ARGUMENTS),
    FACT(IMAGE2D_MAX_WIDTH, size_t, MAX_IMAGE_SIDE),
    FACT(IMAGE2D_MAX_HEIGHT, size_t, MAX_IMAGE_SIDE),
    FACT(IMAGE3D_MAX_WIDTH, size_t, MAX_VOLUME_SIDE),
    FACT(IMAGE3D_MAX_HEIGHT, size_t, MAX_VOLUME_SIDE),
    FACT(IMAGE3D_MAX_DEPTH, size_t, MAX_VOLUME_SIDE),
    FACT(IMAGE_MAX_ARRAY_SIZE, size_t, MAX_VOLUME_SIDE),
    FACT(IMAGE_MAX_BUFFER_SIZE, size_t, MAX_BUFFER_TEXELS),
    FACT(IMAGE_PITCH_ALIGNMENT, cl_uint, 1),
    FACT(IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint, 1),
    FACT(QUEUE_ON_HOST_PROPERTIES, cl_command_queue_properties, QUEUE_PROPERTIES),
    FACT(QUEUE_ON_DEVICE_PROPERTIES, cl_command_queue_properties, QUEUE_PROPERTIES),
    FACT(QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint, USUAL_DEVICE_QUEUE_BYTES),
    FACT(QUEUE_ON_DEVICE_MAX_SIZE, cl_uint, MAX_DEVICE_QUEUE_BYTES),
    FACT(MAX_ON_DEVICE_QUEUES, cl_uint, MAX_DEVICE_QUEUES),
    FACT(MAX_ON_DEVICE_EVENTS, cl_uint, MAX_DEVICE_EVENTS),
    FACT(SVM_CAPABILITIES, cl_device_svm_capabilities,
         CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS),
    FACT(MAX_PIPE_ARGS, cl_uint, MAX_ARGUMENTS),
    FACT(PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint, INT32_MAX),
    FACT(PIPE_MAX_PACKET_SIZE, cl_uint, MAX_PACKET_BYTES),
    FACT(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl_uint, 0),
    FACT(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl_uint, 0),
    FACT(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl_uint, 0),
};

static cl_int answer_fact(struct query query, cl_device_info name)
{
    for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++)
        if (fact->name == name)
            return fact->size == sizeof(cl_uint) ? ANSWER(query, cl_uint, fact->value)
                                                 : ANSWER(query, cl_ulong, fact->value);
    return CL_INVALID_VALUE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (device != &driver.device)
        return CL_INVALID_DEVICE;
    switch (name) {
    case CL_DEVICE_PLATFORM: return ANSWER(query, cl_platform_id, &driver.platform);
    case CL_DEVICE_NAME: return answer_text(query, *chip()->description ? chip()->description : chip()->name);
    case CL_DEVICE_VENDOR: return answer_text(query, "simtlab");
    case CL_DRIVER_VERSION: return answer_text(query, PACKAGE_VERSION);
    case CL_DEVICE_PROFILE: return answer_text(query, DRIVER_PROFILE);
    case CL_DEVICE_VERSION: return answer_text(query, DRIVER_VERSION);
    case CL_DEVICE_OPENCL_C_VERSION: return answer_text(query, "OpenCL C 2.0 simtlab");
    case CL_DEVICE_EXTENSIONS: return answer_text(query, OPENCL_EXTENSIONS " cl_khr_icd");
    case CL_DEVICE_BUILT_IN_KERNELS: return answer_text(query, "");
    case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(query, cl_uint, chip()->sm_count);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return ANSWER(query, cl_uint, chip()->core_mhz * chip()->alu_clock_ratio);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(query, size_t, chip()->max_block_threads);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(query, size_t, max_work_items_along(0), max_work_items_along(1), max_work_items_along(2));
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(query, cl_ulong, chip()->dram_size);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return ANSWER(query, cl_ulong, max_allocation_bytes());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return ANSWER(query, cl_ulong, chip()->l2_size);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return ANSWER(query, cl_uint, chip()->l2_line);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(query, cl_ulong, config_block_shared_limit(chip()));
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return ANSWER(query, cl_bool, chip()->dram_ecc);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return ANSWER(query, cl_bool, chip()->host_shares_memory);
    default: return answer_fact(query, name);
    }
}
