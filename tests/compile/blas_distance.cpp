/* How far two cuBLAS libraries are apart on random inputs. Built with nvcc -lcublas, and run on a GPU:
 *     ./blas_distance FILE     with one library, writes its results
 *     ./blas_distance FILE     again, with the other, compares its own with them
 * A difference is given in units of epsilon times the sum of the terms' sizes, which is what bounds a sum's error. */
#include <cmath>
#include <cublas_v2.h>
#include <vector>

#include "check.h"

static const int SIDE = 512, COUNT = SIDE * SIDE;
static const double TOLERANCE = 16;
static const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
static FILE *theirs, *ours;

/* Runs a routine on the inputs' sizes, for the bound, and on the inputs themselves. */
template <class E, class Routine> static void compare(const char *name, double epsilon, int results, Routine routine)
{
    E *a = (E *)managed(3 * COUNT * sizeof(E)), *b = a + COUNT, *c = b + COUNT;
    std::vector<double> inputs(3 * COUNT), outputs[2], other(results);
    for (double &input : inputs)
        input = 2 * uniform() - 1;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        for (int i = 0; i < 3 * COUNT; i++)
            a[i] = E(is_signed ? inputs[i] : fabs(inputs[i]));
        EXPECT(routine(a, b, c) == CUBLAS_STATUS_SUCCESS, "%s", name);
        finish_kernels();
        for (int i = 0; i < results; i++)
            outputs[is_signed].push_back((double)c[i]);
    }
    cudaFree(a);
    if (ours) {
        fwrite(outputs[1].data(), sizeof(double), results, ours);
        return;
    }
    EXPECT(fread(other.data(), sizeof(double), results, theirs) == (size_t)results, "%s", name);
    double largest = 0;
    for (int i = 0; i < results; i++) {
        double distance = fabs(outputs[1][i] - other[i]) / (epsilon * outputs[0][i]);
        largest = distance <= largest ? largest : distance;
    }
    printf("%-8s %.3g\n", name, largest);
    EXPECT(largest <= TOLERANCE, "%s", name);
}

#define COMPARE(routine, results, ...) \
    compare<E>(#routine, epsilon, results, [&](E *a, E *b, E *c) { return cublas##routine(handle, __VA_ARGS__); })
#define GEMM(P) COMPARE(P##gemm, COUNT, N, T, SIDE, SIDE, SIDE, &alpha, a, SIDE, b, SIDE, &beta, c, SIDE)
#define ALL(P)                                                                            \
    COMPARE(P##axpy, COUNT, COUNT, &alpha, a, 1, c, 1);                                   \
    COMPARE(P##dot, 1, COUNT, a, 1, b, 1, c);                                             \
    COMPARE(P##asum, 1, COUNT, a, 1, c);                                                  \
    COMPARE(P##nrm2, 1, COUNT, a, 1, c);                                                  \
    COMPARE(P##gemv, SIDE, N, SIDE, SIDE, &alpha, a, SIDE, b, 1, &beta, c, 1);            \
    COMPARE(P##ger, COUNT, SIDE, SIDE, &alpha, a, 1, b, 1, c, SIDE);                      \
    COMPARE(P##geam, COUNT, N, T, SIDE, SIDE, &alpha, a, SIDE, &beta, b, SIDE, c, SIDE); \
    GEMM(P)
#define WITH(Element, bits, routines)              \
    {                                              \
        typedef Element E;                         \
        const E alpha = E(0.7), beta = E(1.3);     \
        const double epsilon = ldexp(1, 1 - bits); \
        routines;                                  \
    }

int main(int argc, char **argv)
{
    cublasHandle_t handle;
    if (argc != 2 || !((theirs = fopen(argv[1], "rb")) || (ours = fopen(argv[1], "wb"))) || cublasCreate(&handle))
        return 2;
    WITH(float, 24, ALL(S))
    WITH(double, 53, ALL(D))
    WITH(half, 11, GEMM(H))
    return verdict();
}
