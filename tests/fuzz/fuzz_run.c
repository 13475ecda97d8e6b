/* A run, as `report` and `neural` read it. The input is run.json and then the other files, each after a SEPARATOR. In
   run.json, @files@ and @set@ become the right sizes and hashes, so that damage reaches what they guard. */
#include <string.h>

#include "analysis/neural/layers.h"
#include "eval/run.h"
#include "fuzz.h"
#include "image/codec.h"
#include "stimkiln/build.h"
#include "stimkiln/report.h"

#define SEPARATOR "\n~~~\n"

static const char *const NAMES[] = {SK_RUN_OUTPUTS, SK_RUN_TRIALS, SK_RUN_FEATURES "IT.safetensors"};

/* Packs two images beside the run, once. */
static const char *set_hash(void)
{
    static sk_hash hash;
    if (*hash.text)
        return hash.text;
    static const char table[] = "path,id,category,condition\n0.png,s0,ant,control\n1.png,s1,bee,control\n";
    sk_error error = {0};
    for (uint8_t i = 0; i < 2; i++) {
        g_autoptr(GString) png =
            sk_png_encode(&(sk_image){.width = 1, .height = 1, .channels = 1, .pixels = &i}, &error);
        fuzz_file(i ? "1.png" : "0.png", png->str, png->len);
    }
    g_autofree char *set = g_build_filename(fuzz_folder(), "set", NULL), *index = g_strconcat(set, "/set.json", NULL);
    fuzz_require(sk_pack(fuzz_file("table.csv", table, strlen(table)), NULL, NULL, set, 1, &error) &&
                 sk_hash_file(index, &hash, &error));
    return hash.text;
}

static const uint8_t *end_of_part(const uint8_t *from, const uint8_t *end)
{
    const uint8_t *separator = memmem(from, end - from, SEPARATOR, strlen(SEPARATOR));
    return separator ? separator : end;
}

static char *write_run(const uint8_t *bytes, const uint8_t *end)
{
    const uint8_t *at = end_of_part(bytes, end);
    g_autoptr(GString) index = g_string_new_len((const char *)bytes, at - bytes), files = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES) && at < end; i++) {
        const uint8_t *start = at + strlen(SEPARATOR);
        at = end_of_part(start, end);
        g_autofree char *name = g_strconcat("run/", NAMES[i], NULL);
        fuzz_file(name, start, at - start);
        g_string_append_printf(files, "%s\"%s\": {\"bytes\": %td, \"xxh128\": \"%s\"}", i ? ", " : "", NAMES[i],
                               at - start, sk_hash_bytes(start, at - start).text);
    }
    g_string_replace(index, "@files@", files->str, 1);
    g_string_replace(index, "@set@", set_hash(), 1);
    return g_path_get_dirname(fuzz_file("run/" SK_RUN_INDEX, index->str, index->len));
}

static bool read_layers(const char *path, sk_error *error)
{
    g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func(sk_saved_layer_free);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    sk_layer_list list = {.layers = layers, .notes = notes};
    bool ok = sk_layers_add(&list, path, error);
    const sk_saved_layer *layer = ok ? layers->pdata[0] : NULL;
    for (size_t step = 0; ok && step < layer->steps->len; step++) {
        sk_points points = {0};
        ok = sk_layer_points(layer, step, list.images, 1, &points, error);
        sk_matrix_clear(&points.matrix);
    }
    g_clear_pointer(&list.images, sk_images_free);
    g_clear_pointer(&list.set, sk_set_close);
    return ok;
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    g_autofree char *path = write_run(bytes, bytes + size), *report = g_build_filename(fuzz_folder(), "report", NULL);
    g_autoptr(sk_run) run = sk_run_open(path, error);
    if (!run)
        return false;
    fuzz_require(run->category_count <= run->classes->len && run->time.mask_step < run->time.steps);
    fuzz_require(run->time.threshold >= 0 && run->time.threshold <= 1 && run->crop >= 0 && run->crop <= 1);
    return read_layers(path, error) &&
           sk_report(&(sk_report_options){(const char *[]){path}, 1, report, .threads = 1}, error);
}
