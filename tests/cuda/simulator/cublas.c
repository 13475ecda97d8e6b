/* Simulated cuBLAS. OpenBLAS takes the same column-major arguments, and checks them. */
#include <cblas.h>
#include <cublas_v2.h>
#include <glib.h>

#include "simulator.h"

struct cublasContext {
    cudaStream_t stream;
    void *workspace;
};

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    *handle = g_new0(struct cublasContext, 1);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    g_free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
    *handle = (struct cublasContext){streamId};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t workspaceSizeInBytes)
{
    require_on_device(workspace, workspaceSizeInBytes, 256);
    handle->workspace = workspace;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle G_GNUC_UNUSED, cublasMath_t mode)
{
    require(mode == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, "cuBLAS's mode lowers no precision");
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status G_GNUC_UNUSED)
{
    return "a simulated failure";
}

typedef struct {
    const char *data;
    int rows, columns, leading; /* as stored */
    long long step;
    bool transposed;
} matrix;

typedef struct {
    matrix a, b, c;
    int count;
    float alpha;
    number_format format;
    size_t value_bytes;
} product;

static size_t values_in(matrix m)
{
    return (size_t)m.leading * (m.columns - 1) + m.rows;
}

static size_t bytes_of(const product *p, matrix m)
{
    return (m.step * (p->count - 1) + values_in(m)) * p->value_bytes;
}

static void multiply(const void *arguments)
{
    const product *p = arguments;
    g_autofree float *a = g_new(float, values_in(p->a)), *b = g_new(float, values_in(p->b));
    g_autofree float *c = g_new(float, values_in(p->c));
    for (int i = 0; i < p->count; i++) {
        read_numbers(p->a.data + i * p->a.step * p->value_bytes, p->format, values_in(p->a), a);
        read_numbers(p->b.data + i * p->b.step * p->value_bytes, p->format, values_in(p->b), b);
        cblas_sgemm(CblasColMajor, p->a.transposed ? CblasTrans : CblasNoTrans,
                    p->b.transposed ? CblasTrans : CblasNoTrans, p->c.rows, p->c.columns,
                    p->a.transposed ? p->a.rows : p->a.columns, p->alpha, a, p->a.leading, b, p->b.leading, 0, c,
                    p->c.leading);
        write_numbers(c, p->format, values_in(p->c), (char *)p->c.data + i * p->c.step * p->value_bytes);
    }
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                          int m, int n, int k, const void *alpha, const void *A, cudaDataType Atype,
                                          int lda, long long strideA, const void *B, cudaDataType Btype, int ldb,
                                          long long strideB, const void *beta, void *C, cudaDataType Ctype, int ldc,
                                          long long strideC, int batchCount, cublasComputeType_t computeType,
                                          cublasGemmAlgo_t algo G_GNUC_UNUSED)
{
    if (simulated("refuse", 0) == 3)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    bool half = Atype == CUDA_R_16F, tf32 = computeType == CUBLAS_COMPUTE_32F_FAST_TF32;
    require(Atype == Btype && Btype == Ctype && (half ? !tf32 : Atype == CUDA_R_32F) &&
                (tf32 || computeType == CUBLAS_COMPUTE_32F),
            "cuBLAS supports the types");
    require(handle->workspace && *(const float *)beta == 0 && ldc == m, "the simulator covers the call");
    product p = {{A, transa ? k : m, transa ? m : k, lda, strideA, transa},
                 {B, transb ? n : k, transb ? k : n, ldb, strideB, transb},
                 {C, m, n, ldc, strideC},
                 batchCount,
                 *(const float *)alpha,
                 half   ? AS_HALF
                 : tf32 ? AS_TF32
                        : AS_FLOAT,
                 half ? 2 : 4};
    const matrix all[] = {p.a, p.b, p.c};
    for (int i = 0; i < 3; i++) {
        require(all[i].leading >= all[i].rows, "a leading dimension spans the rows");
        require_on_device(all[i].data, bytes_of(&p, all[i]), 16);
        require(i == 2 || !overlap(all[i].data, bytes_of(&p, all[i]), C, bytes_of(&p, p.c)),
                "a product overlaps no factor");
    }
    enqueue(handle->stream, multiply, &p, sizeof p);
    return CUBLAS_STATUS_SUCCESS;
}
