/* cuDNN's calls that need a device. The real library holds the descriptors, and works out the output's shape. */
#include <cblas.h>
#include <cudnn.h>
#include <glib.h>
#include <string.h>

#include "simulator.h"

enum { WORKSPACE_BYTES = 4096 };

struct cudnnContext {
    cudaStream_t stream;
};

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
    *handle = g_new0(struct cudnnContext, 1);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle)
{
    g_free(handle);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId)
{
    handle->stream = streamId;
    return CUDNN_STATUS_SUCCESS;
}

typedef struct {
    int n, c, h, w;
    cudnnDataType_t type;
} tensor;

typedef struct {
    tensor x, w, y;
    int top, left, down, across;
    number_format format;
    size_t value_bytes;
    const char *input, *weights;
    char *output, *workspace;
} convolution;

static size_t values_in_one(tensor t)
{
    return (size_t)t.c * t.h * t.w;
}

static tensor read_map(cudnnTensorDescriptor_t descriptor)
{
    tensor t, step;
    require(
        !cudnnGetTensor4dDescriptor(descriptor, &t.type, &t.n, &t.c, &t.h, &t.w, &step.n, &step.c, &step.h, &step.w),
        "a map's descriptor is valid");
    require(step.c == 1 && step.w == t.c && step.h == t.w * t.c && step.n == t.h * step.h, "maps are packed NHWC");
    require(t.n * values_in_one(t) <= INT32_MAX, "a map has under 2^31 values");
    return t;
}

static convolution read_descriptors(cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
                                    cudnnConvolutionDescriptor_t conv, cudnnTensorDescriptor_t y)
{
    convolution c = {.x = read_map(x), .y = read_map(y)};
    tensor wanted = {.type = c.x.type};
    cudnnTensorFormat_t order = 0;
    cudnnConvolutionMode_t mode = 0;
    cudnnDataType_t sums = 0;
    cudnnMathType_t math = 0;
    int dilation[2] = {0};
    require(!cudnnGetFilter4dDescriptor(w, &c.w.type, &order, &c.w.n, &c.w.c, &c.w.h, &c.w.w) &&
                !cudnnGetConvolution2dDescriptor(conv, &c.top, &c.left, &c.down, &c.across, &dilation[0], &dilation[1],
                                                 &mode, &sums) &&
                !cudnnGetConvolutionMathType(conv, &math) &&
                !cudnnGetConvolution2dForwardOutputDim(conv, x, w, &wanted.n, &wanted.c, &wanted.h, &wanted.w),
            "cuDNN accepts the descriptors");
    require(!memcmp(&wanted, &c.y, sizeof wanted) && c.w.c == c.x.c && c.w.type == c.x.type, "shapes and types agree");
    require(order == CUDNN_TENSOR_NHWC && mode == CUDNN_CROSS_CORRELATION && sums == CUDNN_DATA_FLOAT &&
                dilation[0] * dilation[1] == 1,
            "the simulator covers the convolution");
    c.format = c.x.type == CUDNN_DATA_HALF ? AS_HALF : math == CUDNN_FMA_MATH ? AS_FLOAT : AS_TF32;
    c.value_bytes = c.format == AS_HALF ? 2 : 4;
    return c;
}

static bool refuses(cudnnConvolutionFwdAlgo_t algo, int when)
{
    return algo == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM ? simulated("refuse", 0) == when
                                                                    : algo != CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t handle G_GNUC_UNUSED, cudnnTensorDescriptor_t xDesc,
                                                      cudnnFilterDescriptor_t wDesc,
                                                      cudnnConvolutionDescriptor_t convDesc,
                                                      cudnnTensorDescriptor_t yDesc, cudnnConvolutionFwdAlgo_t algo,
                                                      size_t *sizeInBytes)
{
    read_descriptors(xDesc, wDesc, convDesc, yDesc);
    *sizeInBytes = WORKSPACE_BYTES;
    return refuses(algo, 1) ? CUDNN_STATUS_NOT_SUPPORTED_SHAPE : CUDNN_STATUS_SUCCESS;
}

/* The inputs under each window of one image, a row for each output pixel. The padding is left as it is. */
static void unfold(const convolution *c, const char *image, float *rows)
{
    for (int pixel = 0; pixel < c->y.h * c->y.w; pixel++)
        for (int tap = 0; tap < c->w.h * c->w.w; tap++, rows += c->x.c) {
            int y = pixel / c->y.w * c->down - c->top + tap / c->w.w;
            int x = pixel % c->y.w * c->across - c->left + tap % c->w.w;
            if (y >= 0 && y < c->x.h && x >= 0 && x < c->x.w)
                read_numbers(image + (size_t)(y * c->x.w + x) * c->x.c * c->value_bytes, c->format, c->x.c, rows);
        }
}

static void convolve(const void *arguments)
{
    const convolution *c = arguments;
    int pixels = c->y.h * c->y.w, length = (int)values_in_one(c->w);
    g_autofree float *weights = g_new(float, (size_t)c->w.n *length), *rows = g_new0(float, (size_t)pixels *length);
    g_autofree float *sums = g_new(float, values_in_one(c->y));
    read_numbers(c->weights, c->format, (size_t)c->w.n * length, weights);
    memset(c->workspace, 0xFF, WORKSPACE_BYTES);
    for (int n = 0; n < c->x.n; n++) {
        unfold(c, c->input + n * values_in_one(c->x) * c->value_bytes, rows);
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, pixels, c->w.n, length, 1, rows, length, weights, length,
                    0, sums, c->w.n);
        sums[0] += n == c->x.n - 1 ? (float)simulated("skew", 0) : 0;
        write_numbers(sums, c->format, values_in_one(c->y), c->output + n * values_in_one(c->y) * c->value_bytes);
    }
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t xDesc,
                                      const void *x, cudnnFilterDescriptor_t wDesc, const void *w,
                                      cudnnConvolutionDescriptor_t convDesc, cudnnConvolutionFwdAlgo_t algo,
                                      void *workSpace, size_t workSpaceSizeInBytes, const void *beta,
                                      cudnnTensorDescriptor_t yDesc, void *y)
{
    if (refuses(algo, 2))
        return CUDNN_STATUS_NOT_SUPPORTED;
    size_t free_bytes = 0, all_bytes = 0;
    cudaMemGetInfo(&free_bytes, &all_bytes);
    if ((double)free_bytes < simulated("code_mb", 0) * 1e6)
        return CUDNN_STATUS_EXECUTION_FAILED_CUDART;
    convolution c = read_descriptors(xDesc, wDesc, convDesc, yDesc);
    require(*(const float *)alpha == 1 && *(const float *)beta == 0 && workSpaceSizeInBytes >= WORKSPACE_BYTES,
            "the factors and the workspace are as planned");
    const void *starts[] = {x, w, y, workSpace};
    size_t bytes[] = {c.x.n * values_in_one(c.x) * c.value_bytes, c.w.n * values_in_one(c.w) * c.value_bytes,
                      c.y.n * values_in_one(c.y) * c.value_bytes, workSpaceSizeInBytes};
    for (int i = 0; i < 4; i++) {
        require_on_device(starts[i], bytes[i], 16);
        for (int other = 0; other < i; other++)
            require(!overlap(starts[i], bytes[i], starts[other], bytes[other]), "cuDNN's arguments do not overlap");
    }
    c.input = x;
    c.weights = w;
    c.output = y;
    c.workspace = workSpace;
    enqueue(handle->stream, convolve, &c, sizeof c);
    return CUDNN_STATUS_SUCCESS;
}
