/* device_launch_parameters.h: what programs look for here is in cuda_runtime.h. */
#include "cuda_runtime.h"
