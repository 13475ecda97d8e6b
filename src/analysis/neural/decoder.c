#include "analysis/neural/decoder.h"

#include <math.h>
#include <string.h>

#include "analysis/neural/i1.h"
#include "base/parallel.h"
#include "stats/svm.h"

typedef struct {
    const sk_decoder *decoder;
    sk_decoder_input *input;
    const void *context;
    size_t first;
    const sk_decoding *decoding;
} job;

bool sk_decoding_start(sk_decoding *decoding, const sk_images *images, size_t moments, sk_error *error)
{
    return sk_matrix_zeros(&decoding->scores, moments * images->count, images->categories->texts->len, error) &&
           sk_matrix_zeros(&decoding->hit_rates, moments, images->count, error) &&
           sk_matrix_zeros(&decoding->costs, moments, images->fold_count, error) &&
           sk_matrix_zeros(&decoding->i1, moments, images->count, error);
}

void sk_decoding_clear(sk_decoding *decoding)
{
    sk_matrix_clear(&decoding->scores);
    sk_matrix_clear(&decoding->hit_rates);
    sk_matrix_clear(&decoding->i1);
    sk_matrix_clear(&decoding->costs);
}

static double hit_rate(const double *scores, size_t categories, size_t truth)
{
    double sum = 0;
    for (size_t c = 0; c < categories; c++)
        sum += c == truth ? 0 : sk_two_choice(scores[truth], scores[c]);
    return sum / (double)(categories - 1);
}

static bool decode_fold(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const job *self = context;
    const sk_images *images = self->decoder->images;
    const size_t moment = self->first + index / images->fold_count, categories = images->categories->texts->len;
    g_auto(sk_split) split = sk_images_split(images, images->fold_count, index % images->fold_count);
    g_auto(sk_matrix) train = {0}, test = {0}, scores = {0};
    g_autofree size_t *labels = g_new(size_t, split.train_count), *tuning_folds = g_new(size_t, split.train_count);
    for (size_t i = 0; i < split.train_count; i++) {
        labels[i] = images->all[split.train[i]].category;
        tuning_folds[i] = images->all[split.train[i]].tuning_fold;
    }
    double *cost = sk_matrix_at(&self->decoding->costs, moment) + index % images->fold_count;
    *cost = self->decoder->cost;
    const sk_svm_training training = {&train, labels, categories, *cost ? NULL : tuning_folds};
    if (!self->input(self->context, moment, &split, &train, &test, error) ||
        !sk_svm_scores(&training, cost, &test, &scores, error))
        return false;
    for (size_t i = 0; i < split.test_count; i++) {
        const size_t image = split.test[i];
        memcpy(sk_matrix_at(&self->decoding->scores, moment * images->count + image), sk_matrix_at(&scores, i),
               categories * sizeof(double));
        sk_matrix_at(&self->decoding->hit_rates, moment)[image] =
            hit_rate(sk_matrix_at(&scores, i), categories, images->all[image].category);
    }
    return true;
}

bool sk_decode(const sk_decoder *decoder, sk_decoder_input *input, const void *context, size_t first, size_t count,
               const sk_decoding *decoding, sk_error *error)
{
    const sk_images *images = decoder->images;
    const double training = (double)images->count * (1 - 1 / (double)images->fold_count);
    const int threads = sk_threads_that_fit(decoder->threads, 12.25 * training * training);
    job self = {decoder, input, context, first, decoding};
    if (!sk_parallel_for("Decoding", count * images->fold_count, threads, decode_fold, &self, error))
        return false;
    for (size_t moment = first; moment < first + count; moment++)
        sk_i1(images, sk_matrix_at(&decoding->hit_rates, moment), sk_matrix_at(&decoding->i1, moment));
    return true;
}
