/* Convolutions by cuDNN and cuBLAS. cuDNN's two algorithms here take NHWC, and are exact sums in a fixed order. */
#include "backends/cuda/module/conv.h"

static const float ONE = 1, ZERO = 0;

static size_t packed_bytes(const sk_card *card, const sk_gpu_conv *conv)
{
    return (size_t)conv->to.pitch * conv->window.rows * conv->window.columns * conv->from.pitch *
           sk_card_value_bytes(card);
}

static void pack(const sk_card *card, const sk_gpu_conv *conv)
{
    sk_gpu_pack_weights(card->stream, conv->weights, card->precision == SK_FP16, conv->packed);
}

/* cuBLAS reads by columns, so it sees each matrix transposed, and computes the transposed product. */
bool sk_gpu_multiply(sk_card *card, sk_gpu_conv *conv, int count, int rows, const void *from, void *to)
{
    cudaDataType type = card->precision == SK_FP16 ? CUDA_R_16F : CUDA_R_32F;
    cublasComputeType_t sums = card->precision == SK_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    int inputs = conv->from.pitch, filters = conv->to.pitch;
    cublasStatus_t status = cublasGemmStridedBatchedEx(
        card->cublas, CUBLAS_OP_T, CUBLAS_OP_N, filters, rows, inputs, &ONE, conv->packed, type, inputs,
        (long long)filters * inputs, from, type, inputs, (long long)rows * inputs, &ZERO, to, type, filters,
        (long long)rows * filters, count, sums, CUBLAS_GEMM_DEFAULT);
    conv->suited = status != CUBLAS_STATUS_NOT_SUPPORTED;
    return sk_cublas_ok(card, status, "cublasGemmStridedBatchedEx");
}

static bool plan_product(sk_card *card, sk_gpu_conv *conv)
{
    sk_gpu_window window = conv->window;
    conv->suited = window.rows * window.columns * window.stride == 1 && !window.top && !window.left;
    conv->packed_bytes = packed_bytes(card, conv);
    return true;
}

static bool run_product(sk_card *card, sk_gpu_conv *conv, sk_gpu_map from, sk_gpu_finish finish G_GNUC_UNUSED,
                        sk_gpu_map to, void *scratch G_GNUC_UNUSED)
{
    return sk_gpu_multiply(card, conv, 1, from.images * from.height * from.width, from.data, to.data);
}

static bool describe_map(sk_card *card, cudnnTensorDescriptor_t *descriptor, cudnnDataType_t type, sk_gpu_map map)
{
    return SK_CUDNN(card, cudnnCreateTensorDescriptor, descriptor) &&
           SK_CUDNN(card, cudnnSetTensor4dDescriptor, *descriptor, CUDNN_TENSOR_NHWC, type, map.images, map.pitch,
                    map.height, map.width);
}

/* cuDNN's default math would use tf32 on the cards that have it. */
static bool describe_for_cudnn(sk_card *card, sk_gpu_conv *conv)
{
    static const cudnnMathType_t math[] = {
        [SK_FP32] = CUDNN_FMA_MATH, [SK_TF32] = CUDNN_DEFAULT_MATH, [SK_FP16] = CUDNN_TENSOR_OP_MATH};
    cudnnDataType_t type = card->precision == SK_FP16 ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;
    sk_gpu_window window = conv->window;
    return describe_map(card, &conv->from_descriptor, type, conv->from) &&
           describe_map(card, &conv->to_descriptor, type, conv->to) &&
           SK_CUDNN(card, cudnnCreateFilterDescriptor, &conv->filter_descriptor) &&
           SK_CUDNN(card, cudnnSetFilter4dDescriptor, conv->filter_descriptor, type, CUDNN_TENSOR_NHWC, conv->to.pitch,
                    conv->from.pitch, window.rows, window.columns) &&
           SK_CUDNN(card, cudnnCreateConvolutionDescriptor, &conv->descriptor) &&
           SK_CUDNN(card, cudnnSetConvolution2dDescriptor, conv->descriptor, window.top, window.left, window.stride,
                    window.stride, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT) &&
           SK_CUDNN(card, cudnnSetConvolutionMathType, conv->descriptor, math[card->precision]);
}

static cudnnConvolutionFwdAlgo_t algorithm_of(const sk_gpu_conv *conv)
{
    return conv->method == &sk_by_cudnn ? CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM
                                        : CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
}

static bool is_refusal(cudnnStatus_t status)
{
    return CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED;
}

static bool plan_cudnn(sk_card *card, sk_gpu_conv *conv)
{
    if (!describe_for_cudnn(card, conv))
        return false;
    cudnnStatus_t status = cudnnGetConvolutionForwardWorkspaceSize(
        card->cudnn, conv->from_descriptor, conv->filter_descriptor, conv->descriptor, conv->to_descriptor,
        algorithm_of(conv), &conv->scratch_bytes);
    conv->suited = !is_refusal(status);
    conv->packed_bytes = packed_bytes(card, conv);
    return !conv->suited || sk_cudnn_ok(card, status, "cudnnGetConvolutionForwardWorkspaceSize");
}

static bool run_cudnn(sk_card *card, sk_gpu_conv *conv, sk_gpu_map from, sk_gpu_finish finish G_GNUC_UNUSED,
                      sk_gpu_map to, void *scratch)
{
    cudnnStatus_t status = cudnnConvolutionForward(
        card->cudnn, &ONE, conv->from_descriptor, from.data, conv->filter_descriptor, conv->packed, conv->descriptor,
        algorithm_of(conv), scratch, conv->scratch_bytes, &ZERO, conv->to_descriptor, to.data);
    conv->suited = !is_refusal(status);
    return sk_cudnn_ok(card, status, "cudnnConvolutionForward");
}

const sk_gpu_method sk_by_cublas = {"cublas", .plan = plan_product, pack, run_product};
const sk_gpu_method sk_by_cudnn = {"cudnn", .plan = plan_cudnn, pack, run_cudnn};
const sk_gpu_method sk_by_plain_cudnn = {"plain_cudnn", .last_resort = true, plan_cudnn, pack, run_cudnn};
