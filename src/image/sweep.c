/* A sweep is a banded matrix. Edges and changes of rate are in its weights, so the kernel knows of neither. */
#include "image/sweep.h"

#include <math.h>
#include <string.h>

#include "image/sweep_kernels.h"

struct sk_sweep {
    const sk_sweep_kernels *kernels;
    int outputs;
    sk_sweep_block *blocks;
    GArray *weights;
};

float *sk_floats_alloc(int width, int height, size_t count, sk_error *error)
{
    const size_t bytes = sk_floats_room(width, height) * sizeof(float);
    float *planes = sk_alloc(count, bytes, error);
    return planes ? memset(planes, 0, count * bytes) : NULL;
}

const double *sk_gaussian(double *weights, int reach, double sd, double centre, double gain)
{
    double sum = 0;
    for (int i = 0; i <= 2 * reach; i++)
        sum += weights[i] = exp(-pow((i - reach - centre) / sd, 2) / 2);
    for (int i = 0; i <= 2 * reach; i++)
        weights[i] *= gain / sum;
    return weights;
}

int sk_mirrored(int position, int count)
{
    if (position >= 0 && position < count)
        return position;
    const int period = MAX(2 * count - 2, 1), within = abs(position) % period;
    return MIN(within, period - within);
}

typedef struct {
    const sk_stage *stages;
    int inputs, lanes, lane;
    float *weights;  /* for every input, one for each output of the block */
    int first, last; /* of the inputs that have any */
} gathering;

static void add_to_input(gathering *block, int input, double weight)
{
    block->weights[input * block->lanes + block->lane] += (float)weight;
    block->first = MIN(block->first, input);
    block->last = MAX(block->last, input);
}

static double rescaling(const sk_stage *stage, int centre, int length)
{
    double all = 0, inside = 0;
    for (int t = -stage->reach; t <= stage->reach; t++) {
        all += stage->weights[t + stage->reach];
        inside += centre + t >= 0 && centre + t < length ? stage->weights[t + stage->reach] : 0;
    }
    return all / inside;
}

/* Hands the weight of one output of a stage back to the inputs of the first. */
static void spread(gathering *block, int number, int output, double weight)
{
    const sk_stage *stage = &block->stages[number];
    const int up = stage->up, length = up * (number ? stage[-1].outputs : block->inputs);
    const int centre = stage->start + output * stage->down, least = centre - stage->reach;
    const int most = centre + stage->reach;
    const bool inside = least >= 0 && most < length, rescales = !inside && stage->edge == SK_EDGE_RESCALE;
    weight *= rescales ? rescaling(stage, centre, length) : 1;
    if (inside && !number) {
        for (int input = (least + up - 1) / up; input * up <= most; input++)
            add_to_input(block, input, weight * stage->weights[input * up - least]);
        return;
    }
    for (int at = least; at <= most; at++) {
        const int position = sk_mirrored(at, length);
        if ((rescales && position != at) || position % up)
            continue;
        const double share = stage->edge == SK_EDGE_ZERO && position != at ? 0 : weight * stage->weights[at - least];
        if (number)
            spread(block, number - 1, position / up, share);
        else
            add_to_input(block, position / up, share);
    }
}

sk_sweep *sk_sweep_new(int inputs, const sk_stage *stages, int stage_count)
{
    const sk_sweep_kernels *kernels = SK_ISA_PICK(sk_sweeping);
    const int lanes = kernels->lanes, outputs = stages[stage_count - 1].outputs;
    sk_sweep *sweep = g_new(sk_sweep, 1);
    *sweep = (sk_sweep){kernels, outputs, g_new(sk_sweep_block, outputs / lanes + 1),
                        g_array_new(FALSE, FALSE, sizeof(float))};
    g_autofree float *weights = g_new0(float, inputs *lanes);
    for (int first = 0; first < outputs; first += lanes) {
        gathering block = {stages, inputs, lanes, 0, weights, inputs - 1, 0};
        for (; block.lane < MIN(lanes, outputs - first); block.lane++)
            spread(&block, stage_count - 1, first + block.lane, 1);
        const int count = block.last - block.first + 1;
        sweep->blocks[first / lanes] = (sk_sweep_block){block.first, count, sweep->weights->len};
        g_array_append_vals(sweep->weights, weights + block.first * lanes, (guint)(count * lanes));
        memset(weights + block.first * lanes, 0, (size_t)(count * lanes) * sizeof *weights);
    }
    return sweep;
}

void sk_sweep_free(sk_sweep *sweep)
{
    g_free(sweep->blocks);
    g_array_unref(sweep->weights);
    g_free(sweep);
}

static sk_floats run(const sk_sweep *sweep, sk_floats from, float *values)
{
    const sk_floats to = {sweep->outputs, from.width, values};
    sweep->kernels->sweep(sweep->blocks, (const float *)sweep->weights->data, from, to);
    return to;
}

sk_floats sk_sweep_both(const sk_sweep *across, const sk_sweep *down, sk_floats from, float *scratch, float *to)
{
    return run(across, run(down, from, scratch), to);
}
