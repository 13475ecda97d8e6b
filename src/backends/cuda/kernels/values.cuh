/* Reading, finishing and writing the values of a map, a few adjacent channels at a time. */
#pragma once

#include <cuda_fp16.h>
#include <math.h>

#include "backends/cuda/kernels/kernels.h"
#include "backends/cuda/kernels/launch.cuh"

constexpr int QUAD = 4;

/* The alignment lets one instruction move them all. */
template <class Value, int COUNT> struct alignas(COUNT * sizeof(Value)) run_of {
    Value at[COUNT];
};
template <int COUNT> using floats = run_of<float, COUNT>;

template <int COUNT> SK_DEVICE floats<COUNT> load(const void *data, bool half, size_t index)
{
    if (!half)
        return *(const floats<COUNT> *)((const float *)data + index);
    auto halves = *(const run_of<__half, COUNT> *)((const __half *)data + index);
    floats<COUNT> values;
    for (int i = 0; i < COUNT; i++)
        values.at[i] = __half2float(halves.at[i]);
    return values;
}

template <int COUNT> SK_DEVICE void store(void *data, bool half, size_t index, floats<COUNT> values)
{
    if (!half) {
        *(floats<COUNT> *)((float *)data + index) = values;
        return;
    }
    run_of<__half, COUNT> halves;
    for (int i = 0; i < COUNT; i++)
        halves.at[i] = __float2half(values.at[i]);
    *(run_of<__half, COUNT> *)((__half *)data + index) = halves;
}

struct place {
    int image, y, x, channel;
};

/* Channels come fastest, so that neighbouring threads touch neighbouring memory. */
SK_DEVICE place place_of(unsigned index, unsigned height, unsigned width, unsigned channels)
{
    unsigned pixel = index / channels, row = pixel / width;
    return {(int)(row / height), (int)(row % height), (int)(pixel % width), (int)(index % channels)};
}

SK_DEVICE place quad_of(unsigned index, const sk_gpu_map &map)
{
    return place_of(index * QUAD, map.height, map.width, map.pitch);
}

inline size_t pixels_in(const sk_gpu_map &map)
{
    return (size_t)map.images * map.height * map.width;
}

inline size_t quads_in(const sk_gpu_map &map)
{
    return pixels_in(map) * map.pitch / QUAD;
}

SK_DEVICE int offset_in_image(const sk_gpu_map &map, place where)
{
    return (where.y * map.width + where.x) * map.pitch + where.channel;
}

template <int COUNT> SK_DEVICE floats<COUNT> read(const sk_gpu_map &map, place where)
{
    return load<COUNT>(map.data, map.half, where.image * map.image_step + offset_in_image(map, where));
}

template <int COUNT> SK_DEVICE void write(const sk_gpu_map &map, place where, floats<COUNT> values)
{
    store(map.data, map.half, where.image * map.image_step + offset_in_image(map, where), values);
}

/* Not fmaxf, which would hide a NaN, and an overflow to minus infinity. */
template <int COUNT> SK_DEVICE void rectify(floats<COUNT> &values)
{
    for (float &value : values.at)
        value = value < 0 ? value - value : value;
}

/* Read before the work that needs it, so that a thread's waits for memory overlap. */
template <int COUNT> SK_DEVICE floats<COUNT> addend_at(const sk_gpu_finish &finish, place where)
{
    return finish.addend.data ? read<COUNT>(finish.addend, where) : floats<COUNT>{};
}

template <int COUNT>
SK_DEVICE floats<COUNT> finished(floats<COUNT> values, floats<COUNT> addend, const sk_gpu_finish &finish,
                                 const sk_gpu_map &map, place where)
{
    if (finish.means) {
        int own = where.image * map.pitch + where.channel;
        auto means = load<COUNT>(finish.means, false, own), inverse_sds = load<COUNT>(finish.inverse_sds, false, own);
        for (int i = 0; i < COUNT; i++)
            values.at[i] = (values.at[i] - means.at[i]) * inverse_sds.at[i];
    }
    if (finish.scale) {
        int own = finish.by_position ? offset_in_image(map, where) : where.channel;
        auto scale = load<COUNT>(finish.scale, false, own), shift = load<COUNT>(finish.shift, false, own);
        for (int i = 0; i < COUNT; i++)
            values.at[i] = values.at[i] * scale.at[i] + shift.at[i];
    }
    if (finish.relu_before_add)
        rectify(values);
    for (int i = 0; i < COUNT; i++)
        values.at[i] += addend.at[i];
    if (finish.relu)
        rectify(values);
    return values;
}
