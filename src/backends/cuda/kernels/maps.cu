/* The operations that move or combine a map's values without weights. */
#include "backends/cuda/kernels/values.cuh"

namespace
{

struct apply {
    sk_gpu_map from, to;
    sk_gpu_finish finish;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = quad_of(index, to), source = where;
        if (from.width != to.width)
            source = {where.image, where.y / 2, where.x / 2,
                      (where.y % 2 * 2 + where.x % 2) * to.pitch + where.channel};
        write(to, where, finished(read<QUAD>(from, source), addend_at<QUAD>(finish, where), finish, to, where));
    }
};

struct pool {
    sk_gpu_map from, to;
    sk_gpu_finish finish;
    sk_gpu_window window;
    sk_gpu_pooling kind;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = quad_of(index, to);
        int top = where.y * window.stride - window.top, left = where.x * window.stride - window.left, count = 0;
        float start = kind == SK_GPU_MAXIMUM ? -INFINITY : 0;
        floats<QUAD> result = {{start, start, start, start}};
        for (int y = top < 0 ? 0 : top; y < top + window.rows && y < from.height; y++)
            for (int x = left < 0 ? 0 : left; x < left + window.columns && x < from.width; x++, count++) {
                place tap = {where.image, y, x, where.channel};
                floats<QUAD> values = finished(read<QUAD>(from, tap), {}, finish, from, tap);
                for (int i = 0; i < QUAD; i++)
                    result.at[i] = combined(result.at[i], values.at[i]);
            }
        if (kind != SK_GPU_MAXIMUM)
            for (float &sum : result.at)
                sum /= (float)(kind == SK_GPU_AVERAGE ? count : window.rows * window.columns);
        write(to, where, result);
    }

    SK_DEVICE float combined(float so_far, float value) const
    {
        return kind != SK_GPU_MAXIMUM ? so_far + value : value > so_far || isnan(value) ? value : so_far;
    }
};

struct channel_mean {
    sk_gpu_map from, to;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = quad_of(index, to);
        float sum = 0;
        for (int c = 0; c < from.pitch; c += QUAD) {
            floats<QUAD> values = read<QUAD>(from, {where.image, where.y, where.x, c});
            sum += (values.at[0] + values.at[1]) + (values.at[2] + values.at[3]);
        }
        write(to, where, floats<QUAD>{{sum / (float)from.channels}});
    }
};

struct place_channels {
    sk_gpu_map from, to;
    int first, count, factor;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = place_of(index, to.height, to.width, count);
        floats<1> value = {};
        if (where.channel < from.channels)
            value = read<1>(from, {where.image, where.y / factor, where.x / factor, where.channel});
        where.channel += first;
        write(to, where, value);
    }
};

struct flatten {
    sk_gpu_map from, to;

    SK_DEVICE void operator()(unsigned index) const
    {
        place where = place_of(index, 1, 1, to.pitch);
        int pixels = from.height * from.width, pixel = where.channel % pixels;
        floats<1> value = {};
        if (where.channel < to.channels)
            value = read<1>(from, {where.image, pixel / from.width, pixel % from.width, where.channel / pixels});
        write(to, where, value);
    }
};

} // namespace

void sk_gpu_apply(cudaStream_t stream, sk_gpu_map from, sk_gpu_finish finish, sk_gpu_map to)
{
    bool changes = finish.means || finish.scale || finish.relu_before_add || finish.addend.data || finish.relu;
    if (changes || from.data != to.data)
        launch(stream, quads_in(to), apply{from, to, finish});
}

void sk_gpu_pool(cudaStream_t stream, sk_gpu_map from, sk_gpu_finish finish, sk_gpu_window window, sk_gpu_pooling kind,
                 sk_gpu_map to)
{
    launch(stream, quads_in(to), pool{from, to, finish, window, kind});
}

void sk_gpu_channel_mean(cudaStream_t stream, sk_gpu_map from, sk_gpu_map to)
{
    launch(stream, quads_in(to), channel_mean{from, to});
}

void sk_gpu_place(cudaStream_t stream, sk_gpu_map from, int first, sk_gpu_map to)
{
    int count = first + from.channels == to.channels ? to.pitch - first : from.channels;
    launch(stream, pixels_in(to) * count, place_channels{from, to, first, count, to.width / from.width});
}

void sk_gpu_flatten(cudaStream_t stream, sk_gpu_map from, sk_gpu_map to)
{
    launch(stream, pixels_in(to) * to.pitch, flatten{from, to});
}
