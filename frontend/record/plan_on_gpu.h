/* plan_on_gpu.h: records a launch file's launches on a CUDA driver. */
#ifndef FRONTEND_RECORD_PLAN_ON_GPU_H
#define FRONTEND_RECORD_PLAN_ON_GPU_H

#include "frontend/launch/job.h"
#include "frontend/record/gpu.h"

/* Does for a bound job what job_run does, with the GPU in place of its device; that only holds the buffers for the
 * host. */
bool job_record(struct job *job, struct gpu *gpu, struct diag *diag);

#endif
