/* environment.h: what a driver tells a launch through %envreg0 to %envreg15. All zero describes a plain CUDA grid.
 * Also read by OpenCL C, so it holds nothing but the numbers. */
#ifndef SIM_DEVICE_ENVIRONMENT_H
#define SIM_DEVICE_ENVIRONMENT_H

enum environment_register {
    ENV_COOPERATION_HIGH = 1, /* the address of a cooperative launch's workspace */
    ENV_COOPERATION_LOW = 2,
    ENV_OFFSET_LOW = 3, /* x, y and z of an NDRange's global offset */
    ENV_OFFSET_HIGH = 6,
    ENV_SHORTFALL = 9,   /* x, y and z: the last block along each axis has this many threads fewer than %ntid */
    ENV_DIMENSIONS = 12, /* of an NDRange */
    ENV_WARP_SIZE = 13,  /* filled in by the device */
    ENV_QUEUES_LOW = 14, /* the address of what enqueue_kernel needs */
    ENV_QUEUES_HIGH = 15,
    ENV_COUNT
};

#endif
