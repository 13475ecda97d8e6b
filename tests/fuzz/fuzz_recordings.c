/* Recordings and the tables beside them, through every analysis to the page. The first byte says what they are:

   c  CSV: recordings or solution times. After a form feed, a table of the images' I1, groups and properties.
   s  safetensors, without the length of its header: that is a line of its own. It is read as features too, if it can
   be. */
#include <math.h>

#include "report/neural/parts.h"
#include "sound_page.h"

static const char *write_safetensors(const uint8_t *bytes, size_t size)
{
    const uint8_t *line_end = memchr(bytes, '\n', size);
    const size_t header = line_end ? (size_t)(line_end - bytes) + 1 : size;
    const uint64_t length = GUINT64_TO_LE(header);
    g_autoptr(GString) file = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_len(file, (const char *)bytes, size);
    return fuzz_file("recordings.safetensors", file->str, file->len);
}

static void check_decoding(const sk_decoding *decoding)
{
    for (size_t i = 0; i < decoding->i1.rows * decoding->i1.columns; i++) {
        fuzz_require(decoding->hit_rates.values[i] >= 0 && decoding->hit_rates.values[i] <= 1);
        fuzz_require(!(fabs(decoding->i1.values[i]) > 5));
    }
}

static void check_responses(const sk_findings *findings)
{
    const sk_responses *responses = findings->responses;
    const double first_ms = responses->times_ms[responses->evoked.first];
    const double last_ms = responses->times_ms[responses->bin_count - 1];
    for (size_t bin = 1; bin < responses->bin_count; bin++)
        fuzz_require(responses->times_ms[bin] > responses->times_ms[bin - 1]);
    for (const sk_site *site = responses->sites; site < responses->sites + responses->site_count; site++)
        fuzz_require(site->images <= site->trials && site->trials <= findings->recordings->most_trials);
    for (size_t i = 0; i < findings->images->count; i++)
        fuzz_require(!(findings->ost_ms[i] < first_ms || findings->ost_ms[i] > last_ms * (1 + 1e-9)));
    check_decoding(&findings->decoding);
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    if (!size)
        return sk_bad_input(error, "empty");
    const char *features[2] = {NULL}, *properties[2] = {NULL};
    sk_neural_options options = {.features = features, .properties = properties, .splits = 3, .threads = 1};
    const uint8_t *rest = bytes + 1, *end = bytes + size, *feed = memchr(rest, '\f', size - 1);
    if (*bytes == 's') {
        options.recordings = write_safetensors(rest, size - 1);
        features[0] = memmem(rest, size - 1, "step_", strlen("step_")) ? options.recordings : NULL;
    } else {
        options.recordings = fuzz_file("recordings.csv", rest, (feed ? feed : end) - rest);
        if (feed)
            options.behaviour = options.groups = properties[0] = fuzz_file("images.csv", feed + 1, end - feed - 1);
    }
    g_autoptr(sk_findings) findings = sk_findings_make(&options, false, error);
    if (!findings)
        return false;
    for (size_t i = 0; i < findings->images->count; i++)
        fuzz_require(findings->images->all[i].fold < findings->images->fold_count);
    if (findings->responses)
        check_responses(findings);
    for (size_t i = 0; i < findings->layer_count; i++)
        check_decoding(&findings->layers[i].decoding);
    g_autoptr(sk_page) page = sk_neural_page(findings);
    require_sound_page(page);
    return true;
}
