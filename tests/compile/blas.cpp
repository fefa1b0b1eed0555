/* cuBLAS against loops on the host. Elements are small integers, so every order of summing gives the same bits; and
 * whole buffers are compared, so a write into the gaps of a strided vector or a matrix shows too. */
#include <cmath>
#include <cublas_v2.h>
#include <vector>

#include "check.h"

static cublasHandle_t handle;
static const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;

#define CALL(call) EXPECT((call) == CUBLAS_STATUS_SUCCESS)

/* An array on the device, and what it should hold. */
template <class E> struct Twin {
    std::vector<double> want;
    E *device;

    explicit Twin(int count, double fill = 0) : want(count), device((E *)managed((count + 1) * sizeof(E)))
    {
        for (int i = 0; i < count; i++)
            device[i] = E((float)(want[i] = fill ? fill : floor(uniform() * 7) - 3));
    }
    ~Twin()
    {
        cudaFree(device);
    }
    double &element(int i, int n, int step)
    {
        return want[step < 0 ? (i - n + 1) * step : i * step];
    }
    double &entry(cublasOperation_t operation, int row, int column, int leading, int start = 0)
    {
        return want[start + (operation == N ? row + column * leading : column + row * leading)];
    }
    bool matches()
    {
        finish_kernels();
        for (size_t i = 0; i < want.size(); i++)
            if ((float)device[i] != (float)want[i] && (want[i] == want[i] || !std::isnan((float)device[i])))
                return false;
        return true;
    }
};

/* A scalar or a result, where the pointer mode wants it. */
template <class E> static E *placed(double value)
{
    static E on_host[8], *on_device = NULL;
    static unsigned next;
    if (!on_device)
        cudaMalloc(&on_device, sizeof on_host);
    cublasPointerMode_t mode;
    cublasGetPointerMode(handle, &mode);
    unsigned slot = next++ % 8;
    on_host[slot] = E((float)value);
    cudaMemcpy(on_device + slot, on_host + slot, sizeof(E), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    return (mode == CUBLAS_POINTER_MODE_HOST ? on_host : on_device) + slot;
}

template <class E> static E fetch(const E *result)
{
    E value;
    finish_kernels();
    cudaMemcpy(&value, result, sizeof value, cudaMemcpyDefault);
    return value;
}

template <class Single, class Double> static Single pick(float, Single single, Double)
{
    return single;
}

template <class Single, class Double> static Double pick(double, Single, Double twice)
{
    return twice;
}

#define BLAS(name) pick(E(), cublasS##name, cublasD##name)

template <class E> static void check_maps(int n, int incx, int incy)
{
    Twin<E> x(n * abs(incx)), y(n * abs(incy)), z(n * abs(incy));
    CALL(BLAS(copy)(handle, n, x.device, incx, z.device, incy));
    CALL(BLAS(axpy)(handle, n, placed<E>(2), x.device, incx, y.device, incy));
    CALL(BLAS(rot)(handle, n, x.device, incx, y.device, incy, placed<E>(0.5), placed<E>(3)));
    CALL(BLAS(swap)(handle, n, x.device, incx, y.device, incy));
    CALL(BLAS(scal)(handle, n, placed<E>(-4), x.device, incx));
    for (int i = 0; i < n; i++) {
        double a = z.element(i, n, incy) = x.element(i, n, incx), b = y.element(i, n, incy) + 2 * a;
        x.element(i, n, incx) = (0.5 * b - 3 * a) * (incx > 0 ? -4 : 1);
        y.element(i, n, incy) = 0.5 * a + 3 * b;
    }
    EXPECT(x.matches() && y.matches() && z.matches(), "n %d, steps %d and %d", n, incx, incy);
}

template <class E> static void check_reductions(int n, int incx, int incy)
{
    Twin<E> x(n * abs(incx)), y(n * abs(incy));
    if (n > 1)
        x.device[n / 2 * abs(incx)] = x.want[n / 2 * abs(incx)] = -9;
    double dot = 0, sum = 0, squares = 0;
    int largest = 0, smallest = 0;
    for (int i = 0; i < n; i++) {
        double size = fabs(x.element(i, n, incx));
        dot += x.element(i, n, incx) * y.element(i, n, incy);
        if (incx < 0)
            continue;
        sum += size;
        squares += size * size;
        largest = !largest || size > fabs(x.element(largest - 1, n, incx)) ? i + 1 : largest;
        smallest = !smallest || size < fabs(x.element(smallest - 1, n, incx)) ? i + 1 : smallest;
    }
    E *got[] = {placed<E>(7), placed<E>(7), placed<E>(7)};
    int *places[] = {placed<int>(7), placed<int>(7)};
    CALL(BLAS(dot)(handle, n, x.device, incx, y.device, incy, got[0]));
    CALL(BLAS(asum)(handle, n, x.device, incx, got[1]));
    CALL(BLAS(nrm2)(handle, n, x.device, incx, got[2]));
    CALL(pick(E(), cublasIsamax, cublasIdamax)(handle, n, x.device, incx, places[0]));
    CALL(pick(E(), cublasIsamin, cublasIdamin)(handle, n, x.device, incx, places[1]));
    EXPECT(fetch(got[0]) == dot && fetch(got[1]) == sum, "n %d, step %d", n, incx);
    EXPECT(fabs(fetch(got[2]) - sqrt(squares)) <= 1e-6 * sqrt(squares), "n %d, step %d", n, incx);
    EXPECT(fetch(places[0]) == largest && fetch(places[1]) == smallest, "n %d, step %d", n, incx);
}

/* The squares of these elements are out of range. */
template <class E> static void check_norm(int exponent)
{
    Twin<E> x(2);
    x.device[0] = ldexp(3, exponent);
    x.device[1] = ldexp(-4, exponent);
    E *norm = placed<E>(0);
    CALL(BLAS(nrm2)(handle, 2, x.device, 1, norm));
    EXPECT(fabs(ldexp(fetch(norm), -exponent) - 5) < 1e-5, "exponent %d", exponent);
}

template <class E> static void check_level_2(cublasOperation_t trans, int m, int n, int incx, int incy, double beta)
{
    const int lda = m + 3, outputs = trans == N ? m : n, terms = m + n - outputs;
    Twin<E> a(lda * n), x(terms * abs(incx)), y(outputs * abs(incy), beta ? 0 : NAN);
    CALL(BLAS(gemv)(handle, trans, m, n, placed<E>(2), a.device, lda, x.device, incx, placed<E>(beta), y.device, incy));
    for (int i = 0; i < outputs; i++) {
        double &out = y.element(i, outputs, incy);
        out = beta ? beta * out : 0;
        for (int j = 0; j < terms; j++)
            out += 2 * a.entry(trans, i, j, lda) * x.element(j, terms, incx);
    }
    EXPECT(y.matches(), "gemv %d, %d by %d", trans, m, n);
    if (trans == N)
        return;
    CALL(BLAS(ger)(handle, m, n, placed<E>(-2), x.device, incx, y.device, incy, a.device, lda));
    for (int i = 0; i < m * n; i++)
        a.entry(N, i % m, i / m, lda) -= 2 * x.element(i % m, m, incx) * y.element(i / m, n, incy);
    EXPECT(a.matches(), "ger %d by %d", m, n);
}

template <class E> static void check_geam(cublasOperation_t transa, cublasOperation_t transb, double beta)
{
    const int m = 37, n = 70, ld = 73;
    Twin<E> a(ld * ld), b(ld * ld, beta ? 0 : NAN), c(ld * n);
    CALL(BLAS(geam)(handle, transa, transb, m, n, placed<E>(2), a.device, ld, placed<E>(beta), b.device, ld, c.device,
                    ld));
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            c.entry(N, i, j, ld) = 2 * a.entry(transa, i, j, ld) + (beta ? beta * b.entry(transb, i, j, ld) : 0);
    EXPECT(c.matches(), "geam %d %d", transa, transb);
}

/* A batch of products and what it should give. Leading dimensions are a multiple of 4, as 8-bit types need. */
template <class In, class Out> struct Product {
    int m, n, k, lda, ldb, ldc, stride_a, stride_b, stride_c;
    Twin<In> a, b;
    Twin<Out> c;

    Product(cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, double beta, int count = 1)
        : m(m), n(n), k(k), lda((transa == N ? m : k) / 4 * 4 + 4), ldb((transb == N ? k : n) / 4 * 4 + 8),
          ldc(m / 4 * 4 + 12), stride_a(lda * (transa == N ? k : m)), stride_b(ldb * (transb == N ? n : k)),
          stride_c(ldc * n), a(count * stride_a), b(count * stride_b), c(count * stride_c, beta ? 0 : NAN)
    {
        for (int index = 0; index < count * m * n; index++) {
            int i = index % m, j = index / m % n, batch = index / m / n;
            double &out = c.entry(N, i, j, ldc, batch * stride_c);
            out = beta ? beta * out : 0;
            for (int l = 0; l < k; l++)
                out += 2 * a.entry(transa, i, l, lda, batch * stride_a) * b.entry(transb, l, j, ldb, batch * stride_b);
        }
    }
};

template <class E>
static void check_gemm(cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, double beta)
{
    Product<E, E> p(transa, transb, m, n, k, beta);
    CALL(BLAS(gemm)(handle, transa, transb, m, n, k, placed<E>(2), p.a.device, p.lda, p.b.device, p.ldb,
                    placed<E>(beta), p.c.device, p.ldc));
    EXPECT(p.c.matches(), "gemm %d %d, %d by %d by %d", transa, transb, m, n, k);
}

template <class E> static void check_batches()
{
    Product<E, E> p(T, N, 9, 5, 11, 3, 3), q(N, T, 9, 5, 11, 3, 3);
    CALL(BLAS(gemmStridedBatched)(handle, T, N, p.m, p.n, p.k, placed<E>(2), p.a.device, p.lda, p.stride_a, p.b.device,
                                  p.ldb, p.stride_b, placed<E>(3), p.c.device, p.ldc, p.stride_c, 3));
    E **lists = (E **)managed(9 * sizeof(E *));
    for (int i = 0; i < 3; i++) {
        lists[2 - i] = q.a.device + i * q.stride_a;
        lists[5 - i] = q.b.device + i * q.stride_b;
        lists[8 - i] = q.c.device + i * q.stride_c;
    }
    CALL(BLAS(gemmBatched)(handle, N, T, q.m, q.n, q.k, placed<E>(2), lists, q.lda, lists + 3, q.ldb, placed<E>(3),
                           lists + 6, q.ldc, 3));
    EXPECT(p.c.matches() && q.c.matches());
}

template <class In, class Out, class Scalar>
static void check_mixture(cudaDataType in, cudaDataType out, cublasComputeType_t compute)
{
    Product<In, Out> p(T, N, 20, 8, 12, -1), q(T, N, 20, 8, 12, -1, 2);
    CALL(cublasGemmEx(handle, T, N, p.m, p.n, p.k, placed<Scalar>(2), p.a.device, in, p.lda, p.b.device, in, p.ldb,
                      placed<Scalar>(-1), p.c.device, out, p.ldc, compute, CUBLAS_GEMM_DEFAULT));
    CALL(cublasGemmStridedBatchedEx(handle, T, N, q.m, q.n, q.k, placed<Scalar>(2), q.a.device, in, q.lda, q.stride_a,
                                    q.b.device, in, q.ldb, q.stride_b, placed<Scalar>(-1), q.c.device, out, q.ldc,
                                    q.stride_c, 2, compute, CUBLAS_GEMM_DEFAULT));
    EXPECT(p.c.matches() && q.c.matches(), "types %d and %d, arithmetic %d", in, out, compute);
}

template <class E> static void check_precision()
{
    const int vectors[][3] = {{0, 1, 1}, {1, 1, 1}, {300, 2, -3}, {77, -1, 2}, {5000, 1, 1}};
    for (const int *v : vectors) {
        check_maps<E>(v[0], v[1], v[2]);
        check_reductions<E>(v[0], v[1], v[2]);
    }
    check_norm<E>(sizeof(E) == sizeof(float) ? 100 : 900);
    check_norm<E>(sizeof(E) == sizeof(float) ? -100 : -900);
    for (cublasOperation_t first : {N, T}) {
        check_level_2<E>(first, 45, 70, 1, 1, 0);
        check_level_2<E>(first, 33, 3, -2, -3, 3);
        for (cublasOperation_t second : {N, T}) {
            check_geam<E>(first, second, first == second ? -3 : 0);
            check_gemm<E>(first, second, 67, 70, 19, first == second ? 0 : 3);
        }
    }
    check_gemm<E>(N, N, 1, 1, 1, 1);
    check_gemm<E>(N, N, 5, 3, 0, 3);
    check_batches<E>();
}

static void check_copies()
{
    Twin<float> matrix(12);
    float host[] = {1, 2, 3, 4, 5, 6}, back[6] = {0};
    CALL(cublasSetMatrix(2, 2, sizeof(float), host, 3, matrix.device, 4));
    CALL(cublasSetVector(2, sizeof(float), host + 2, 3, matrix.device + 8, 2));
    matrix.want[0] = 1, matrix.want[1] = 2, matrix.want[4] = 4, matrix.want[5] = 5, matrix.want[8] = 3,
    matrix.want[10] = 6;
    EXPECT(matrix.matches());
    CALL(cublasGetVector(3, sizeof(float), matrix.device, 4, back, 1));
    CALL(cublasGetMatrixAsync(2, 1, sizeof(float), matrix.device + 4, 2, back + 3, 2, 0));
    finish_kernels();
    EXPECT(back[0] == 1 && back[1] == 4 && back[2] == 3 && back[3] == 4 && back[4] == 5 && back[5] == 0);
}

static void check_errors()
{
    const cublasStatus_t invalid = CUBLAS_STATUS_INVALID_VALUE;
    Twin<float> a(64);
    float *one = placed<float>(1), *p = a.device;
    EXPECT(cublasSgemm(NULL, N, N, 4, 4, 4, one, p, 4, p, 4, one, p, 4) == CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT(cublasSgemm(handle, N, N, -1, 4, 4, one, p, 4, p, 4, one, p, 4) == invalid);
    EXPECT(cublasSgemm(handle, T, N, 2, 4, 4, one, p, 3, p, 4, one, p, 4) == invalid);
    EXPECT(cublasSgemm(handle, N, N, 4, 4, 4, one, p, 4, p, 4, one, p, 3) == invalid);
    EXPECT(cublasSgemv(handle, N, 4, 4, one, p, 3, p, 1, one, p, 1) == invalid);
    EXPECT(cublasSgeam(handle, T, N, 4, 4, one, p, 4, one, p + 16, 4, p, 4) == invalid);
    EXPECT(cublasSetVector(1, sizeof(float), one, 0, p, 1) == invalid);
    EXPECT(cublasGemmEx(handle, N, N, 4, 4, 4, one, p, CUDA_R_32F, 4, p, CUDA_R_16F, 4, one, p, CUDA_R_32F, 4,
                        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
    CALL(cublasSgemm(handle, N, N, 0, 4, 4, one, NULL, 1, NULL, 4, one, NULL, 1));
    EXPECT(a.matches());
}

int main()
{
    if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS)
        return 1;
    check_copies();
    check_errors();
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (cublasPointerMode_t mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
        CALL(cublasSetPointerMode(handle, mode));
        check_precision<float>();
        check_precision<double>();
        check_mixture<half, half, half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
        check_mixture<half, half, float>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
        check_mixture<half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
        check_mixture<nv_bfloat16, nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
        check_mixture<nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
        check_mixture<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
        check_mixture<int8_t, float, float>(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F);
        check_mixture<int8_t, int32_t, int32_t>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
        CALL(cublasSetStream(handle, stream));
    }
    CALL(cublasDestroy(handle));
    return verdict();
}
