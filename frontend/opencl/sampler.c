/* Samplers. */
#include "frontend/opencl/memory.h"

uint64_t sampler_bits(cl_sampler sampler)
{
    return (sampler->is_normalized ? SAMPLER_NORMALIZED : 0) |
           (sampler->addressing - CL_ADDRESS_NONE) << SAMPLER_ADDRESSING_SHIFT |
           (sampler->filter == CL_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST);
}

cl_sampler clCreateSampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *code_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, code_out);
    if (is_normalized > CL_TRUE || addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT ||
        (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
        return refuse(CL_INVALID_VALUE, code_out);
    cl_sampler sampler = object_create(OBJECT_SAMPLER, sizeof *sampler, context, NULL);
    if (sampler)
        *sampler = (struct _cl_sampler){sampler->object, is_normalized, addressing, filter};
    return conclude(sampler, CL_SUCCESS, code_out);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *list, cl_int *code_out)
{
    static const cl_ulong names[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE};
    cl_ulong values[] = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    if (!read_properties(list, names, values, COUNT_OF(names)))
        return refuse(CL_INVALID_VALUE, code_out);
    return clCreateSampler(context, values[0], values[1], values[2], code_out);
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return object_retain(sampler, OBJECT_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return object_release(sampler, OBJECT_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(sampler, OBJECT_SAMPLER))
        return CL_INVALID_SAMPLER;
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return ANSWER(query, cl_uint, object_references(&sampler->object));
    case CL_SAMPLER_CONTEXT: return ANSWER(query, cl_context, sampler->object.context);
    case CL_SAMPLER_NORMALIZED_COORDS: return ANSWER(query, cl_bool, sampler->is_normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return ANSWER(query, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return ANSWER(query, cl_filter_mode, sampler->filter);
    default: return CL_INVALID_VALUE;
    }
}
