/* From a shard's bytes to the network's input. Resizing gives the same bytes as src/image/resize.c. */
#include "backends/cuda/kernels/values.cuh"

namespace
{

/* `line` is the first byte of a row or a column, whose bytes are `step` apart. */
SK_DEVICE int resample(const uint8_t *line, int step, const sk_gpu_taps &taps, int output)
{
    if (!taps.length)
        return line[output * step];
    int sum = 1 << (taps.bits - 1);
    for (int tap = 0; tap < taps.length; tap++)
        sum += taps.weights[output * taps.length + tap] * line[(taps.first[output] + tap) * step];
    sum >>= taps.bits;
    return sum > UINT8_MAX ? UINT8_MAX : sum;
}

struct resize_across {
    sk_gpu_bytes from, to;
    sk_gpu_taps taps;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = place_of(index, to.height, to.width, to.channels);
        size_t row = (size_t)where.image * from.height + where.y;
        to.data[index] = (uint8_t)resample(from.data + row * from.width * from.channels + where.channel, from.channels,
                                           taps, where.x);
    }
};

struct normalise {
    sk_gpu_bytes from;
    sk_gpu_taps taps;
    float gain[3], offset[3];
    sk_gpu_map to;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = quad_of(index, to);
        const uint8_t *column = from.data + ((size_t)where.image * from.height * from.width + where.x) * from.channels;
        floats<QUAD> values = {};
        int byte = 0;
        SK_UNROLLED
        for (int c = 0; c < 3; c++) {
            if (c < from.channels)
                byte = resample(column + c, from.width * from.channels, taps, where.y);
            values.at[c] = (float)byte * gain[c] + offset[c];
        }
        write(to, where, values);
    }
};

} // namespace

void sk_gpu_resize_across(cudaStream_t stream, sk_gpu_bytes from, sk_gpu_taps taps, sk_gpu_bytes to)
{
    launch(stream, (size_t)to.images * to.height * to.width * to.channels, resize_across{from, to, taps});
}

void sk_gpu_normalise(cudaStream_t stream, sk_gpu_bytes from, sk_gpu_taps taps, const float gain[3],
                      const float offset[3], sk_gpu_map to)
{
    launch(stream, quads_in(to),
           normalise{from, taps, {gain[0], gain[1], gain[2]}, {offset[0], offset[1], offset[2]}, to});
}
