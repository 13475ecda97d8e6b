/* All that a study would make must have a place of its own within its folder, and come after what it needs. */
#include "confined.h"
#include "study/study.h"

static const sk_command_option eval_options[] = {{"model"}, {"readout"}, {"steps"}, {"mask-step"}, {"device"}, {0}};
static const sk_command_option report_options[] = {{"output"},        {"human", true, true}, {"models", false, true},
                                                   {"exclude", true}, {"min-accuracy"},      {0}};

static void check_products(const sk_study *study)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    static GRegex *plain;
    plain = plain ? plain : g_regex_new("^out(/[a-zA-Z][a-zA-Z0-9_-]{0,200})+(\\.safetensors)?\\z", 0, 0, NULL);
    for (guint i = 0; i < study->products->len; i++) {
        sk_product *product = sk_product_at(study->products, i);
        for (guint j = 0; j < product->needs->len; j++)
            fuzz_require(!sk_product_at(product->needs, j)->name ||
                         g_hash_table_contains(earlier, product->needs->pdata[j]));
        g_hash_table_add(earlier, product);
        if (!product->name)
            continue;
        fuzz_require(g_regex_match(plain, product->path, 0, NULL));
        fuzz_require(g_hash_table_add(places, g_ascii_strdown(product->path, -1)));
        fuzz_require(product->part >= 0 && product->part < product->job->part_count);
    }
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    g_auto(confinement) input = {0};
    if (!confine(&input, bytes, size, error))
        return false;
    const sk_study_options options = {.path = CONFINED_INPUT,
                                      .overrides = (const char *const *)input.overrides->pdata,
                                      .override_count = input.overrides->len,
                                      .folder = "out",
                                      .program = "list.txt",
                                      .eval_options = eval_options,
                                      .report_options = report_options};
    g_autoptr(sk_study) study = sk_study_read(&options, error);
    if (!study)
        return false;
    check_products(study);
    fuzz_require(*sk_study_fingerprint(study).text);
    return true;
}
