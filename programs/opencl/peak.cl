/* FETCHES and STEPS are as in peak.c. */
#define FETCHES 16
#define STEPS 1024

#define READ(type, name, total)                                                   \
    kernel void name(global const type *input, global float *output)              \
    {                                                                             \
        input += get_group_id(0) * get_local_size(0) * FETCHES + get_local_id(0); \
        type sum = 0;                                                             \
        for (int i = 0; i < FETCHES; i++)                                         \
            sum += input[i * get_local_size(0)];                                  \
        output[get_global_id(0)] = total;                                         \
    }
READ(float, read_float, sum)
READ(float4, read_float4, sum.x + sum.y + sum.z + sum.w)

/* Each step is two multiply-adds, and each of those needs the one before. */
#define MULTIPLY_ADD(type, name)                                      \
    kernel void name(global const float *input, global float *output) \
    {                                                                 \
        type x = *input, y = get_local_id(0);                         \
        _Pragma("unroll 64") for (int i = 0; i < STEPS; i++)          \
        {                                                             \
            x = y * x + y;                                            \
            y = x * y + x;                                            \
        }                                                             \
        output[get_global_id(0)] = y;                                 \
    }
MULTIPLY_ADD(float, multiply_add_float)
MULTIPLY_ADD(double, multiply_add_double)
MULTIPLY_ADD(uint, multiply_add_int)
