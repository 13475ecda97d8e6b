/* An export as folders of PNG files: <condition or split>/<category>/<object or ID>.png. */
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/parallel.h"
#include "base/text.h"
#include "set/export_job.h"
#include "set/export_names.h"

/* A stimulus's group is its split if it has one, and otherwise its condition. */
static const char *group_of(const sk_set *set, const sk_stimulus *stimulus)
{
    return *stimulus->split ? stimulus->split : set->conditions[stimulus->condition];
}

static char **name_folders(const sk_export_job *job, const char *const *texts, size_t count)
{
    char **names = sk_folder_names(texts, count);
    for (size_t i = 0; i < count; i++)
        job->notes->renamed_folders += !g_str_equal(names[i], texts[i]);
    return names;
}

/* Each stimulus's folder. */
static const char **choose_folders(const sk_export_job *job)
{
    const sk_set *set = job->set;
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_autoptr(GHashTable) group_index = sk_index_names(NULL, 0);
    for (size_t i = 0; i < set->stimulus_count; i++) {
        const char *group = group_of(set, &set->stimuli[i]);
        if (sk_look_up(group_index, group) < 0) {
            sk_index_name(group_index, group, groups->len);
            g_ptr_array_add(groups, (char *)group);
        }
    }
    g_auto(GStrv) outer = name_folders(job, (const char *const *)groups->pdata, groups->len);
    g_auto(GStrv) inner = name_folders(job, set->categories, set->category_count);
    const char **folders = g_new(const char *, set->stimulus_count);
    for (size_t i = 0; i < set->stimulus_count; i++) {
        const sk_stimulus *stimulus = &set->stimuli[i];
        g_autofree char *folder =
            g_strjoin("/", outer[sk_look_up(group_index, group_of(set, stimulus))], inner[stimulus->category], NULL);
        /* In a table, -5dB/cat would get an apostrophe that other readers keep. */
        g_autofree char *listed = g_strconcat(sk_csv_looks_like_formula(folder) ? "./" : "", folder, NULL);
        folders[i] = g_string_chunk_insert_const(job->strings, listed);
    }
    return folders;
}

/* Which stimuli show an object that is shown more than once under their condition. */
static bool *find_repeats(const sk_set *set)
{
    bool *repeats = g_new0(bool, set->stimulus_count);
    g_autofree gint64 *pairs = g_new(gint64, set->stimulus_count);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < set->stimulus_count; i++) {
        pairs[i] = (gint64)(set->stimuli[i].object * set->condition_count + set->stimuli[i].condition);
        const gint64 *earlier = g_hash_table_lookup(seen, &pairs[i]);
        if (earlier)
            repeats[i] = repeats[earlier - pairs] = true;
        else
            g_hash_table_add(seen, &pairs[i]);
    }
    return repeats;
}

static void choose_paths(sk_export_job *job, const char *const *folders)
{
    const sk_set *set = job->set;
    g_autofree bool *repeats = find_repeats(set);
    g_autoptr(GHashTable) taken = sk_taken_names_new();
    for (size_t i = 0; i < job->image_count; i++) {
        bool is_mask = i >= set->stimulus_count, by_id = is_mask || repeats[i] || *sk_export_split(job, i);
        g_autofree char *wanted =
            g_strjoin("/", is_mask ? SK_EXPORT_MASK_FOLDER : folders[i],
                      by_id ? sk_export_id(job, i) : set->objects[set->stimuli[i].object].id, NULL);
        g_autofree char *stem = sk_take_name(taken, wanted);
        job->paths[i] = sk_export_keep(job, "%s.png", stem);
    }
}

/* ImageFolder numbers the folders that it finds in the order of their code points, which is UTF-8's byte order. */
static bool write_classes(const sk_export_job *job, const char *const *folders, sk_error *error)
{
    const sk_set *set = job->set;
    g_autoptr(GHashTable) labels = sk_index_names(NULL, 0);
    for (size_t i = 0; i < set->stimulus_count; i++)
        sk_index_name(labels, folders[i], set->stimuli[i].category);
    guint count = 0;
    g_autofree const char **sorted = (const char **)g_hash_table_get_keys_as_array(labels, &count);
    qsort(sorted, count, sizeof *sorted, sk_compare_strings);
    g_autoptr(GString) csv = g_string_new("category,label,folder,imagefolder_index\n");
    for (ptrdiff_t i = 0, index = 0; i < count; i++) {
        bool same_group = i && !strncmp(sorted[i], sorted[i - 1], strrchr(sorted[i], '/') + 1 - sorted[i]);
        ptrdiff_t label = sk_look_up(labels, sorted[i]);
        index = same_group ? index + 1 : 0;
        job->notes->renumbered_folders += index != label;
        sk_csv_text(csv, set->categories[label]);
        sk_csv_integer(csv, label);
        sk_csv_text(csv, sorted[i]);
        sk_csv_integer(csv, index);
        sk_csv_end_row(csv);
    }
    return sk_export_write(job, SK_EXPORT_CLASSES, csv, error);
}

static bool write_image(void *context, size_t image, int worker G_GNUC_UNUSED, sk_error *error)
{
    const sk_export_job *job = context;
    if (!job->paths[image])
        return true;
    g_autoptr(GString) png = sk_export_encode(job, image, error);
    return png && sk_export_write(job, job->paths[image], png, error);
}

bool sk_export_images(sk_export_job *job, sk_error *error)
{
    return sk_parallel_for("Exporting", job->image_count, job->threads, write_image, job, error);
}

bool sk_export_png(sk_export_job *job, sk_error *error)
{
    g_autofree const char **folders = choose_folders(job);
    choose_paths(job, folders);
    return write_classes(job, folders, error) && sk_export_images(job, error);
}
