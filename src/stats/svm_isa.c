/* Sequential minimal optimisation, with pairs chosen by their second-order gain (Fan, Chen and Lin 2005). */
#include "base/simd.h"
#include "stats/svm_kernels.h"

/* Two searches run side by side, since each comparison has to wait for the last. */
enum { CHAINS = 2, STRIDE = CHAINS * SK_LANES };

/* The floor under a pair's curvature, for points that coincide. */
#define LEAST_CURVATURE 1e-9F

typedef struct {
    sk_vec values, places;
} leaders;

typedef struct {
    float value;
    size_t place;
} leader;

SK_INLINE void challenge(leaders *best, sk_vec values, int first)
{
    best->places = sk_select(values > best->values, (sk_vec)(first + (sk_ivec){0}), best->places);
    best->values = sk_max(values, best->values);
}

/* A tie goes to the first place, whatever the width of a vector. */
SK_INLINE leader overall(const leaders *chains)
{
    leader best = {-INFINITY, 0};
    for (int chain = 0; chain < CHAINS; chain++)
        for (int lane = 0; lane < SK_LANES; lane++)
            best.value = chains[chain].values[lane] > best.value ? chains[chain].values[lane] : best.value;
    int first = INT32_MAX;
    for (int chain = 0; chain < CHAINS; chain++)
        for (int lane = 0; lane < SK_LANES; lane++) {
            int place =
                chains[chain].values[lane] == best.value ? ((sk_ivec)chains[chain].places)[lane] + lane : INT32_MAX;
            first = place < first ? place : first;
        }
    best.place = (size_t)first;
    return best;
}

/* Brings the slopes up to date with a move, and finds the steepest that can rise. */
SK_INLINE leader apply_move(const sk_svm_part *part, size_t risen, size_t fallen, float amount)
{
    const float *up = part->dots + risen * part->pitch, *down = part->dots + fallen * part->pitch;
    const float *no_rise = part->no_rise;
    float *slopes = part->slopes;
    leaders chains[CHAINS] = {{sk_splat(-INFINITY)}, {sk_splat(-INFINITY)}};
    for (int start = 0, end = (int)part->pitch; start < end; start += STRIDE)
        for (int chain = 0; chain < CHAINS; chain++) {
            const int k = start + chain * SK_LANES;
            sk_vec slope = sk_load(slopes + k) - amount * (sk_load(up + k) - sk_load(down + k));
            sk_store(slopes + k, slope);
            challenge(&chains[chain], slope - sk_load(no_rise + k), k);
        }
    return overall(chains);
}

/* Finds the weight whose fall gains most. Gives false if none is more than `gap` below the riser. */
SK_INLINE bool choose_partner(const sk_svm_part *part, leader riser, float gap, size_t *partner)
{
    const float *dots = part->dots + riser.place * part->pitch, square = part->squares[riser.place];
    leaders chains[CHAINS] = {0};
    sk_ivec beyond = {0};
    for (int start = 0, end = (int)part->pitch; start < end; start += STRIDE)
        for (int chain = 0; chain < CHAINS; chain++) {
            const int k = start + chain * SK_LANES;
            sk_vec lead = sk_max(riser.value - sk_load(part->slopes + k) - sk_load(part->no_fall + k), sk_splat(0));
            sk_vec curvature = square + sk_load(part->squares + k) - 2 * sk_load(dots + k);
            beyond |= lead > gap;
            challenge(&chains[chain], lead * lead / sk_max(curvature, sk_splat(LEAST_CURVATURE)), k);
        }
    int any = 0;
    for (int lane = 0; lane < SK_LANES; lane++)
        any |= beyond[lane];
    *partner = overall(chains).place;
    return any;
}

SK_INLINE void set_weight(const sk_svm_part *part, size_t point, double weight)
{
    part->weights[point] = weight;
    part->no_rise[point] = weight < part->floors[point] + part->cost ? 0 : INFINITY;
    part->no_fall[point] = weight > part->floors[point] ? 0 : INFINITY;
}

static void climb(const sk_svm_part *part, float gap, size_t most_moves)
{
    leader riser = apply_move(part, 0, 0, 0);
    for (size_t moves = 0, j; moves < most_moves && choose_partner(part, riser, gap, &j); moves++) {
        const size_t i = riser.place;
        const float curvature = part->squares[i] + part->squares[j] - 2 * part->dots[i * part->pitch + j];
        const double ceiling = part->floors[i] + part->cost, floor = part->floors[j];
        const double headroom = ceiling - part->weights[i], legroom = part->weights[j] - floor;
        const double best = (riser.value - part->slopes[j]) / MAX(curvature, LEAST_CURVATURE);
        const double room = MIN(headroom, legroom), amount = MIN(best, room);
        set_weight(part, i, amount == headroom ? ceiling : part->weights[i] + amount);
        set_weight(part, j, amount == legroom ? floor : part->weights[j] - amount);
        riser = apply_move(part, i, j, (float)amount);
    }
}

const sk_svm_kernels SK_ISA_NAME(sk_svm_loops) = {climb};
