/* The means and variances of group and layer norms: over slabs of pixels, then channels, then groups. Each sum has a
   fixed order, so results repeat. */
#include "backends/cuda/kernels/values.cuh"

namespace
{

constexpr int SLAB_PIXELS = 64;

struct moments {
    float mean, squares; /* the sum of squares about the mean */
};

/* Moments of parts, merged about the first part's mean so that little cancels. */
struct merger {
    double centre = 0, count = 0, sum = 0, squares = 0;

    SK_DEVICE void add(moments part, int values)
    {
        centre = count > 0 ? centre : part.mean;
        double distance = part.mean - centre;
        count += values;
        sum += values * distance;
        squares += part.squares + values * distance * distance;
    }

    SK_DEVICE moments whole() const
    {
        return {(float)(centre + sum / count), (float)(squares - sum * sum / count)};
    }
};

struct layout {
    sk_gpu_map map;
    int pixels, slabs;
    moments *of_slabs, *of_channels; /* [image, slab, pitch] and [image, pitch] */
    float *means, *inverse_sds;

    SK_DEVICE int pixels_of(int slab) const
    {
        return slab + 1 < slabs ? SLAB_PIXELS : pixels - slab * SLAB_PIXELS;
    }
};

struct measure_slab : layout {
    SK_DEVICE void operator()(unsigned index) const
    {
        place slab = place_of(index * QUAD, 1, slabs, map.pitch);
        floats<QUAD> means = {}, squares = {};
        /* Welford's update. A pixel's number serves as its column. */
        for (int n = 0; n < pixels_of(slab.x); n++) {
            floats<QUAD> values = read<QUAD>(map, {slab.image, 0, slab.x * SLAB_PIXELS + n, slab.channel});
            float share = 1 / (float)(n + 1);
            for (int i = 0; i < QUAD; i++) {
                float distance = values.at[i] - means.at[i];
                means.at[i] += distance * share;
                squares.at[i] += distance * (values.at[i] - means.at[i]);
            }
        }
        for (int i = 0; i < QUAD; i++)
            of_slabs[index * QUAD + i] = {means.at[i], squares.at[i]};
    }
};

struct merge_slabs : layout {
    SK_DEVICE void operator()(unsigned index) const
    {
        place where = place_of(index, 1, 1, map.pitch);
        merger channel;
        for (int slab = 0; slab < slabs; slab++)
            channel.add(of_slabs[(where.image * slabs + slab) * map.pitch + where.channel], pixels_of(slab));
        of_channels[index] = channel.whole();
    }
};

struct merge_channels : layout {
    int groups;
    double epsilon;

    SK_DEVICE void operator()(unsigned index) const
    {
        int size = map.channels / groups, group = (int)index % groups;
        int first = (int)index / groups * map.pitch + group * size;
        merger all;
        for (int c = 0; c < size; c++)
            all.add(of_channels[first + c], pixels);
        moments whole = all.whole();
        /* Squares that overflowed must not turn into a gain of zero. */
        float inverse_sd = isfinite(whole.squares) ? (float)(1 / sqrt(whole.squares / all.count + epsilon)) : NAN;
        int with_padding = group + 1 < groups ? size : size + map.pitch - map.channels;
        for (int c = 0; c < with_padding; c++) {
            means[first + c] = whole.mean;
            inverse_sds[first + c] = inverse_sd;
        }
    }
};

int slabs_in(const sk_gpu_map &map)
{
    return (map.height * map.width + SLAB_PIXELS - 1) / SLAB_PIXELS;
}

} // namespace

size_t sk_gpu_measure_scratch_bytes(sk_gpu_map map)
{
    return (size_t)map.images * map.pitch * ((slabs_in(map) + 1) * sizeof(moments) + 2 * sizeof(float));
}

void sk_gpu_measure(cudaStream_t stream, sk_gpu_map map, int groups, double epsilon, void *scratch,
                    sk_gpu_finish *finish)
{
    size_t channels = (size_t)map.images * map.pitch;
    auto *means = (float *)scratch;
    auto *of_channels = (moments *)(means + 2 * channels);
    layout all = {map,   map.height * map.width, slabs_in(map), of_channels + channels, of_channels,
                  means, means + channels};
    launch(stream, channels * all.slabs / QUAD, measure_slab{all});
    launch(stream, channels, merge_slabs{all});
    launch(stream, (size_t)map.images * groups, merge_channels{all, groups, epsilon});
    finish->means = all.means;
    finish->inverse_sds = all.inverse_sds;
}
