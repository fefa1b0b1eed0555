// What the programs in this folder share. Each prints what the runtime does, and NAME.h100.txt holds an H100's output:
//     nvcc -arch=sm_90 NAME.cu -o NAME && ./NAME > NAME.h100.txt
// linked.cu also needs -rdc=true and linked_part.cu.
#include <cstdio>
#include <cstring>

#define SHOW(call)                                           \
    do {                                                     \
        printf("%s -> %s\n", #call, cudaGetErrorName(call)); \
        cudaGetLastError();                                  \
    } while (0)
#define MUST(call)                                                      \
    do {                                                                \
        if (cudaError_t error = (call))                                 \
            printf("line %d: %s\n", __LINE__, cudaGetErrorName(error)); \
    } while (0)
#define VALUE(expression) printf("%s = %lld\n", #expression, (long long)(expression))

static int fetch(const int *device)
{
    int value = -1;
    MUST(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault));
    return value;
}
