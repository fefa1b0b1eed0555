/* math_constants.h: the commoner of CUDA's named numbers. */
#ifndef SIMTLAB_MATH_CONSTANTS_H
#define SIMTLAB_MATH_CONSTANTS_H

#define CUDART_INF __builtin_inf()
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI 3.14159265358979323846
#define CUDART_PIO2 (CUDART_PI / 2)
#define CUDART_PIO4 (CUDART_PI / 4)
#define CUDART_SQRT_TWO 1.41421356237309504880
#define CUDART_SQRT_HALF (CUDART_SQRT_TWO / 2)
#define CUDART_L2E 1.44269504088896340736
#define CUDART_LN2 0.69314718055994530942

#define CUDART_INF_F ((float)CUDART_INF)
#define CUDART_NAN_F ((float)CUDART_NAN)
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_PIO2_F ((float)CUDART_PIO2)
#define CUDART_PIO4_F ((float)CUDART_PIO4)
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_SQRT_HALF_F ((float)CUDART_SQRT_HALF)
#define CUDART_L2E_F ((float)CUDART_L2E)
#define CUDART_LN2_F ((float)CUDART_LN2)
#define CUDART_MAX_NORMAL_F __FLT_MAX__
#define CUDART_ZERO_F 0.0f
#define CUDART_ONE_F 1.0f

#endif
