/* CUresult codes: their names, and which one each of our errors becomes. */
#include "frontend/cuda/driver/driver.h"

static const struct result_text {
    CUresult value;
    const char *name, *meaning;
} result_texts[] = {
#define CUDA_CODE(value, name, runtime_name, meaning) {name, #name, meaning},
#define CUDA_RUNTIME_CODE(...)
#include "frontend/cuda/include/cuda_errors.def"
};

static const struct result_text *find_text(CUresult result)
{
    for (size_t i = 0; i < COUNT_OF(result_texts); i++)
        if (result_texts[i].value == result)
            return &result_texts[i];
    return NULL;
}

CUresult cuGetErrorName(CUresult result, const char **name)
{
    const struct result_text *text = find_text(result);
    if (name)
        *name = text ? text->name : NULL;
    return name && text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    const struct result_text *found = find_text(result);
    if (text)
        *text = found ? found->meaning : NULL;
    return text && found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult report_failure(const struct diag *diag, CUresult for_bad_input)
{
    fprintf(stderr, "simtlab: %s\n", diag->message);
    switch (diag->kind) {
    case DIAG_BAD_INPUT: return for_bad_input;
    case DIAG_UNSUPPORTED: return CUDA_ERROR_NOT_SUPPORTED;
    case DIAG_NOT_FOUND: return CUDA_ERROR_NOT_FOUND;
    case DIAG_NO_MEMORY: return CUDA_ERROR_OUT_OF_MEMORY;
    case DIAG_BAD_LAUNCH: return CUDA_ERROR_INVALID_VALUE;
    case DIAG_BAD_ADDRESS: return CUDA_ERROR_ILLEGAL_ADDRESS;
    case DIAG_MISALIGNED: return CUDA_ERROR_MISALIGNED_ADDRESS;
    case DIAG_STACK_OVERFLOW: return CUDA_ERROR_HARDWARE_STACK_ERROR;
    case DIAG_ILLEGAL_INSTRUCTION: return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case DIAG_ASSERT: return CUDA_ERROR_ASSERT;
    case DIAG_TRAP:
    case DIAG_INTERRUPTED: return CUDA_ERROR_LAUNCH_FAILED;
    case DIAG_DEADLOCK:
    case DIAG_INSTRUCTION_LIMIT: return CUDA_ERROR_LAUNCH_TIMEOUT;
    case DIAG_NONE: break;
    }
    return CUDA_ERROR_UNKNOWN;
}
