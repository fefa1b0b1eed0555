// Trains a two-layer network to tell the direction of a line in a noisy 8x8 picture. The products are cuBLAS's; the
// rest are the kernels below. Every step draws new pictures, so the loss is always that of unseen data.
//
//     simtlab run --functional train.cu [-- STEPS]
//
// Matrices are column-major, with a column for each picture. Multiply-adds are written out as fmaf, so that the bits do
// not depend on what a compiler chooses to fuse.
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int SIDE = 8, PIXELS = SIDE * SIDE, HIDDEN = 32, CLASSES = 4, BATCH = 32, THREADS = 128;
constexpr float RATE = 0.25f, MOMENTUM = 0.9f, NOISE = 0.75f;

// The parameters, their gradients and their velocities each have this shape.
struct Layers {
    float w1[HIDDEN * PIXELS], b1[HIDDEN], w2[CLASSES * HIDDEN], b2[CLASSES];
};
constexpr int PARAMETERS = sizeof(Layers) / sizeof(float);

struct Score {
    float loss;
    int right;
};

__device__ unsigned mix(unsigned x)
{
    x = (x ^ x >> 16) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x85ebca77u;
    return x ^ x >> 16;
}

// One of 256 values from -0.5 up to 0.5.
__device__ float uniform(unsigned seed)
{
    return ((int)(mix(seed) >> 24) - 128) / 256.0f;
}

__global__ void initialise(float *parameters)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < PARAMETERS)
        parameters[i] = uniform(~i) / 2;
}

// Lines wrap round the edges, so each class lights every pixel equally often, and no plane separates the classes.
__global__ void draw_pictures(int step, float *pictures, int *labels)
{
    unsigned picture = step * BATCH + blockIdx.x, choice = mix(picture + 0x40000000), label = choice % CLASSES;
    unsigned x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;
    unsigned across = label == 0 ? y : label == 1 ? x : label == 2 ? x + y : x - y;
    float ink = (across + choice / CLASSES) % SIDE == 0;
    pictures[blockIdx.x * PIXELS + threadIdx.x] = fmaf(NOISE, uniform(picture * PIXELS + threadIdx.x), ink);
    if (threadIdx.x == 0)
        labels[blockIdx.x] = label;
}

__global__ void add_bias_and_rectify(float *hidden, const float *bias)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    hidden[i] = fmaxf(hidden[i] + bias[i % HIDDEN], 0);
}

// One warp, with a picture for each lane. Replaces the logits with the mean loss's gradient.
__global__ void softmax_loss(float *logits, const float *bias, const int *labels, Score *score)
{
    float *own = logits + threadIdx.x * CLASSES, z[CLASSES], top = -INFINITY, sum = 0, labelled = 0;
    int label = labels[threadIdx.x];
    for (int c = 0; c < CLASSES; c++)
        top = fmaxf(top, z[c] = own[c] + bias[c]);
    for (int c = 0; c < CLASSES; c++) {
        labelled = c == label ? z[c] - top : labelled;
        sum += z[c] = __expf(z[c] - top);
    }
    for (int c = 0; c < CLASSES; c++)
        own[c] = (z[c] / sum - (c == label)) / BATCH;
    float loss = fmaf(__log2f(sum), 0.69314718f, -labelled);
    for (int distance = BATCH / 2; distance; distance /= 2)
        loss += __shfl_down_sync(~0u, loss, distance);
    int right = __popc(__ballot_sync(~0u, labelled == 0));
    if (threadIdx.x == 0)
        *score = {loss / BATCH, right};
}

__global__ void rectify_backwards(float *gradient, const float *hidden)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    gradient[i] = hidden[i] > 0 ? gradient[i] : 0;
}

// A thread for each row.
__global__ void sum_over_batch(const float *matrix, float *sums)
{
    float sum = 0;
    for (int picture = 0; picture < BATCH; picture++)
        sum += matrix[picture * blockDim.x + threadIdx.x];
    sums[threadIdx.x] = sum;
}

__global__ void descend(float *parameters, float *velocities, const float *gradients)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < PARAMETERS) {
        velocities[i] = fmaf(MOMENTUM, velocities[i], gradients[i]);
        parameters[i] = fmaf(-RATE, velocities[i], parameters[i]);
    }
}

#define MUST(call) must(call, #call)

static void must(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(1);
    }
}

template <typename T> static T *zeros(size_t count)
{
    T *memory;
    MUST(cudaMalloc(&memory, count * sizeof(T)));
    MUST(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

struct Network {
    cublasHandle_t blas;
    Layers *parameters = zeros<Layers>(1), *gradients = zeros<Layers>(1), *velocities = zeros<Layers>(1);
    float *pictures = zeros<float>(PIXELS * BATCH), *logits = zeros<float>(CLASSES * BATCH);
    float *hidden = zeros<float>(HIDDEN * BATCH), *hidden_gradient = zeros<float>(HIDDEN * BATCH);
    int *labels = zeros<int>(BATCH);
    Score *score = zeros<Score>(1);
};

constexpr cublasOperation_t PLAIN = CUBLAS_OP_N, TRANSPOSED = CUBLAS_OP_T;
constexpr int PARAMETER_BLOCKS = (PARAMETERS + THREADS - 1) / THREADS, HIDDEN_BLOCKS = HIDDEN * BATCH / THREADS;

// c, of m rows and n columns, gets sums of k products.
static void multiply(Network &net, int m, int n, int k, cublasOperation_t a_is, const float *a, cublasOperation_t b_is,
                     const float *b, float *c)
{
    const float one = 1, zero = 0;
    int a_rows = a_is == PLAIN ? m : k, b_rows = b_is == PLAIN ? k : n;
    MUST(cublasSgemm(net.blas, a_is, b_is, m, n, k, &one, a, a_rows, b, b_rows, &zero, c, m));
}

static void forwards(Network &net)
{
    multiply(net, HIDDEN, BATCH, PIXELS, PLAIN, net.parameters->w1, PLAIN, net.pictures, net.hidden);
    add_bias_and_rectify<<<HIDDEN_BLOCKS, THREADS>>>(net.hidden, net.parameters->b1);
    multiply(net, CLASSES, BATCH, HIDDEN, PLAIN, net.parameters->w2, PLAIN, net.hidden, net.logits);
    softmax_loss<<<1, BATCH>>>(net.logits, net.parameters->b2, net.labels, net.score);
}

static void backwards(Network &net)
{
    multiply(net, CLASSES, HIDDEN, BATCH, PLAIN, net.logits, TRANSPOSED, net.hidden, net.gradients->w2);
    sum_over_batch<<<1, CLASSES>>>(net.logits, net.gradients->b2);
    multiply(net, HIDDEN, BATCH, CLASSES, TRANSPOSED, net.parameters->w2, PLAIN, net.logits, net.hidden_gradient);
    rectify_backwards<<<HIDDEN_BLOCKS, THREADS>>>(net.hidden_gradient, net.hidden);
    multiply(net, HIDDEN, PIXELS, BATCH, PLAIN, net.hidden_gradient, TRANSPOSED, net.pictures, net.gradients->w1);
    sum_over_batch<<<1, HIDDEN>>>(net.hidden_gradient, net.gradients->b1);
}

static void print_checksum(const Layers *parameters)
{
    static unsigned words[PARAMETERS];
    unsigned checksum = 0;
    MUST(cudaMemcpy(words, parameters, sizeof words, cudaMemcpyDeviceToHost));
    for (unsigned word : words)
        checksum = checksum * 31 + word;
    printf("checksum of the %d parameters: %08x\n", PARAMETERS, checksum);
}

int main(int argc, char **argv)
{
    const int steps = argc > 1 ? atoi(argv[1]) : 100, steps_per_line = steps >= 10 ? steps / 10 : 1;
    if (steps < 1) {
        fprintf(stderr, "the argument is a number of steps, 1 or more\n");
        return 2;
    }
    Network net;
    MUST(cublasCreate(&net.blas));
    initialise<<<PARAMETER_BLOCKS, THREADS>>>((float *)net.parameters);
    Score total = {};
    for (int step = 1; step <= steps; step++) {
        draw_pictures<<<BATCH, PIXELS>>>(step, net.pictures, net.labels);
        forwards(net);
        backwards(net);
        descend<<<PARAMETER_BLOCKS, THREADS>>>((float *)net.parameters, (float *)net.velocities,
                                               (float *)net.gradients);
        Score score;
        MUST(cudaMemcpy(&score, net.score, sizeof score, cudaMemcpyDeviceToHost));
        total = {total.loss + score.loss, total.right + score.right};
        if (step % steps_per_line == 0) {
            printf("step %3d  loss %.4f  right %3d%%\n", step, total.loss / steps_per_line,
                   100 * total.right / (steps_per_line * BATCH));
            total = {};
        }
    }
    print_checksum(net.parameters);
    MUST(cublasDestroy(net.blas));
}
