/* The kernels, for C. Each call only queues work on the stream; cudaGetLastError tells whether that failed. */
#ifndef SK_CUDA_KERNELS_H
#define SK_CUDA_KERNELS_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* [image, row, column, channel]. Channels from `channels` up to `pitch`, a multiple of 4, hold zeros. A whole batch has
   fewer than 2^31 values. */
typedef struct {
    void *data;
    bool half;
    int images, height, width, channels, pitch;
    size_t image_step; /* in values; 0 if one copy serves all images */
} sk_gpu_map;

/* What is done to a value before it is stored, in this order. All zeros do nothing. */
typedef struct {
    const float *means, *inverse_sds; /* [image, pitch] */
    const float *scale, *shift;       /* [pitch], or [pixel, pitch] if `by_position` */
    bool by_position, relu_before_add;
    sk_gpu_map addend;
    bool relu;
} sk_gpu_finish;

typedef struct {
    int rows, columns, stride, top, left; /* the last two are the padding */
} sk_gpu_window;

/* Output i is the sum over t < length of weights[i * length + t] x input[first[i] + t], in fixed point. */
typedef struct {
    const int *first;
    const int32_t *weights;
    int length, bits; /* a length of 0 copies */
} sk_gpu_taps;

typedef struct {
    uint8_t *data;
    int images, height, width, channels;
} sk_gpu_bytes;

void sk_gpu_resize_across(cudaStream_t stream, sk_gpu_bytes from, sk_gpu_taps taps, sk_gpu_bytes to);
/* Resizes down the columns, then gives byte x gain + offset. Grey becomes three channels. */
void sk_gpu_normalise(cudaStream_t stream, sk_gpu_bytes from, sk_gpu_taps taps, const float gain[3],
                      const float offset[3], sk_gpu_map to);

/* `from` may be `to`. If it has half the side, it holds each 2 x 2 block of `to` in one pixel, as four runs of
 * channels. */
void sk_gpu_apply(cudaStream_t stream, sk_gpu_map from, sk_gpu_finish finish, sk_gpu_map to);

typedef enum { SK_GPU_MAXIMUM, SK_GPU_AVERAGE, SK_GPU_AVERAGE_WITH_PADDING } sk_gpu_pooling;
/* `finish`, which has no addend, is done to each value as it is read. */
void sk_gpu_pool(cudaStream_t stream, sk_gpu_map from, sk_gpu_finish finish, sk_gpu_window window, sk_gpu_pooling kind,
                 sk_gpu_map to);

void sk_gpu_channel_mean(cudaStream_t stream, sk_gpu_map from, sk_gpu_map to);
/* Into the channels of `to` from `first` on, repeating pixels if it is larger. The last part clears the padding. */
void sk_gpu_place(cudaStream_t stream, sk_gpu_map from, int first, sk_gpu_map to);
/* `to` has one pixel, and gets [channel, row, column]. */
void sk_gpu_flatten(cudaStream_t stream, sk_gpu_map from, sk_gpu_map to);

size_t sk_gpu_measure_scratch_bytes(sk_gpu_map map);
/* Sets the means and inverse SDs of `finish`, which then point into `scratch`, for groups of adjacent channels. */
void sk_gpu_measure(cudaStream_t stream, sk_gpu_map map, int groups, double epsilon, void *scratch,
                    sk_gpu_finish *finish);

/* A layer's weights on the device, in PyTorch's order, and the convolution that is made of them. A transposed one of
   5 x 5 becomes a plain one of 3 x 3, with a run of filters for each pixel of a 2 x 2 block. */
typedef struct {
    const float *values;
    bool transposed;
    int layer_inputs, first_input;
    int inputs, input_pitch, outputs, output_pitch;
    int filters, rows, columns;
} sk_gpu_weights;

/* To [filter, row, column, input pitch]. */
void sk_gpu_pack_weights(cudaStream_t stream, sk_gpu_weights weights, bool half, void *to);

enum { SK_GPU_MOST_POINTS = 9 };

/* Winograd's method, in float. A tile of `points` squared inputs gives `outputs` squared values. */
typedef struct {
    int points, outputs;
    float input[SK_GPU_MOST_POINTS][SK_GPU_MOST_POINTS], output[SK_GPU_MOST_POINTS][SK_GPU_MOST_POINTS];
    float filter[SK_GPU_MOST_POINTS][SK_GPU_MOST_POINTS];
    sk_gpu_window window;
    int tiles_down, tiles_across;
} sk_gpu_tiling;

/* To [point, filter, input pitch]. */
void sk_gpu_winograd_weights(cudaStream_t stream, const sk_gpu_tiling *tiling, sk_gpu_weights weights, float *to);
/* To [point, tile, pitch], and back. */
void sk_gpu_winograd_input(cudaStream_t stream, const sk_gpu_tiling *tiling, sk_gpu_map from, float *to);
void sk_gpu_winograd_output(cudaStream_t stream, const sk_gpu_tiling *tiling, const float *from, sk_gpu_finish finish,
                            sk_gpu_map to);

#ifdef __cplusplus
}
#endif

#endif
