/* Winograd's transforms of maps. A thread has one channel of one tile, in registers. */
#include "backends/cuda/kernels/values.cuh"

namespace
{

struct tiled {
    sk_gpu_tiling tiling;
    sk_gpu_map map;

    size_t threads() const
    {
        return (size_t)map.images * tiling.tiles_down * tiling.tiles_across * map.pitch;
    }

    SK_DEVICE place tile_of(unsigned index) const
    {
        return place_of(index, tiling.tiles_down, tiling.tiles_across, map.pitch);
    }
};

template <int POINTS> SK_DEVICE float dot(const float *factors, const float (&values)[POINTS])
{
    float sum = 0;
    SK_UNROLLED
    for (int i = 0; i < POINTS; i++)
        sum += factors[i] * values[i];
    return sum;
}

template <int POINTS> struct to_points : tiled {
    float *to;
    size_t point_step;

    SK_DEVICE void operator()(unsigned index) const
    {
        place tile = tile_of(index);
        int step = tiling.outputs * tiling.window.stride;
        int top = tile.y * step - tiling.window.top, left = tile.x * step - tiling.window.left;
        float columns[POINTS][POINTS];
        SK_UNROLLED
        for (int i = 0; i < POINTS; i++) {
            float row[POINTS];
            SK_UNROLLED
            for (int j = 0; j < POINTS; j++) {
                place where = {tile.image, top + i, left + j, tile.channel};
                bool inside = where.y >= 0 && where.y < map.height && where.x >= 0 && where.x < map.width;
                row[j] =
                    inside ? ((const float *)map.data)[where.image * map.image_step + offset_in_image(map, where)] : 0;
            }
            SK_UNROLLED
            for (int j = 0; j < POINTS; j++)
                columns[j][i] = dot(tiling.input[j], row);
        }
        SK_UNROLLED
        for (int i = 0; i < POINTS; i++) {
            SK_UNROLLED
            for (int j = 0; j < POINTS; j++)
                to[(i * POINTS + j) * point_step + index] = dot(tiling.input[i], columns[j]);
        }
    }
};

template <int POINTS> struct from_points : tiled {
    static constexpr int MOST_OUTPUTS = POINTS - 2; /* for a filter of three taps */
    const float *from;
    size_t point_step;
    sk_gpu_finish finish;

    SK_DEVICE void operator()(unsigned index) const
    {
        /* Lets the compiler drop the code for halves, whose branches would keep the reads apart. */
        sk_gpu_map to = map;
        sk_gpu_finish in_float = finish;
        to.half = in_float.addend.half = false;
        place tile = tile_of(index);
        int top = tile.y * tiling.outputs, left = tile.x * tiling.outputs;
        int across = tiling.outputs < map.width - left ? tiling.outputs : map.width - left;
        float columns[POINTS][POINTS];
        SK_UNROLLED
        for (int i = 0; i < POINTS; i++) {
            SK_UNROLLED
            for (int j = 0; j < POINTS; j++)
                columns[j][i] = from[(i * POINTS + j) * point_step + index];
        }
        for (int y = 0; y < tiling.outputs && top + y < map.height; y++) {
            floats<1> addends[MOST_OUTPUTS] = {};
            SK_UNROLLED
            for (int x = 0; x < MOST_OUTPUTS; x++)
                if (x < across)
                    addends[x] = addend_at<1>(in_float, {tile.image, top + y, left + x, tile.channel});
            float row[POINTS];
            SK_UNROLLED
            for (int j = 0; j < POINTS; j++)
                row[j] = dot(tiling.output[y], columns[j]);
            SK_UNROLLED
            for (int x = 0; x < MOST_OUTPUTS; x++) {
                place where = {tile.image, top + y, left + x, tile.channel};
                if (x < across)
                    write(to, where, finished<1>({{dot(tiling.output[x], row)}}, addends[x], in_float, to, where));
            }
        }
    }
};

template <template <int> class Kernel, class... Rest>
void launch_for_points(cudaStream_t stream, const tiled &tiles, Rest... rest)
{
    if (tiles.tiling.points == 6)
        launch(stream, tiles.threads(), Kernel<6>{tiles, rest...});
    else if (tiles.tiling.points == 8)
        launch(stream, tiles.threads(), Kernel<8>{tiles, rest...});
    else
        launch(stream, tiles.threads(), Kernel<9>{tiles, rest...});
}

} // namespace

void sk_gpu_winograd_input(cudaStream_t stream, const sk_gpu_tiling *tiling, sk_gpu_map from, float *to)
{
    tiled tiles = {*tiling, from};
    launch_for_points<to_points>(stream, tiles, to, tiles.threads());
}

void sk_gpu_winograd_output(cudaStream_t stream, const sk_gpu_tiling *tiling, const float *from, sk_gpu_finish finish,
                            sk_gpu_map to)
{
    tiled tiles = {*tiling, to};
    launch_for_points<from_points>(stream, tiles, from, tiles.threads(), finish);
}
