/* From PyTorch's order of weights to those that the convolutions read. */
#include "backends/cuda/kernels/values.cuh"

namespace
{

constexpr int TRANSPOSED_SIDE = 5;

SK_DEVICE float weight_at(const sk_gpu_weights &weights, int filter, int input, int y, int x)
{
    int output = filter % weights.output_pitch, phase = filter / weights.output_pitch;
    if (output >= weights.outputs || input >= weights.inputs)
        return 0;
    if (!weights.transposed) {
        size_t pair = (size_t)output * weights.layer_inputs + weights.first_input + input;
        return weights.values[(pair * weights.rows + y) * weights.columns + x];
    }
    /* Output 2i + a takes input i + y - 1 through tap a + 4 - 2y. */
    int row = phase / 2 + 4 - 2 * y, column = phase % 2 + 4 - 2 * x;
    size_t pair = (size_t)input * weights.outputs + output;
    return row < TRANSPOSED_SIDE && column < TRANSPOSED_SIDE
               ? weights.values[(pair * TRANSPOSED_SIDE + row) * TRANSPOSED_SIDE + column]
               : 0;
}

struct pack {
    sk_gpu_weights weights;
    bool half;
    void *to;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = place_of(index, weights.rows, weights.columns, weights.input_pitch);
        store<1>(to, half, index, {{weight_at(weights, where.image, where.channel, where.y, where.x)}});
    }
};

struct transform {
    sk_gpu_tiling tiling;
    sk_gpu_weights weights;
    float *to;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = place_of(index, 1, weights.filters, weights.input_pitch);
        const float *down = tiling.filter[where.image / tiling.points];
        const float *across = tiling.filter[where.image % tiling.points];
        double sum = 0;
        for (int y = 0; y < weights.rows; y++)
            for (int x = 0; x < weights.columns; x++)
                sum += (double)down[y] * across[x] * weight_at(weights, where.x, where.channel, y, x);
        to[index] = (float)sum;
    }
};

} // namespace

void sk_gpu_pack_weights(cudaStream_t stream, sk_gpu_weights weights, bool half, void *to)
{
    launch(stream, (size_t)weights.filters * weights.rows * weights.columns * weights.input_pitch,
           pack{weights, half, to});
}

void sk_gpu_winograd_weights(cudaStream_t stream, const sk_gpu_tiling *tiling, sk_gpu_weights weights, float *to)
{
    launch(stream, (size_t)tiling->points * tiling->points * weights.filters * weights.input_pitch,
           transform{*tiling, weights, to});
}
