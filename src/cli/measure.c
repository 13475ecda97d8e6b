#include <stdio.h>

#include "base/csv.h"
#include "base/outfile.h"
#include "cli/commands.h"
#include "set/properties.h"

static void append_names(GString *csv, sk_property count)
{
    for (sk_property i = 0; i < count; i++)
        sk_csv_text(csv, sk_property_names[i]);
    sk_csv_end_row(csv);
}

static void append_properties(GString *csv, const sk_properties *properties, sk_property count)
{
    for (sk_property i = 0; i < count; i++)
        sk_csv_number(csv, properties->of[i], 7);
    sk_csv_end_row(csv);
}

static bool tabulate_files(const cli_arguments *arguments, GString *csv, sk_error *error)
{
    const char *const *paths = (const char *const *)arguments->operands;
    const size_t count = arguments->operand_count;
    for (size_t i = 0; i < count; i++)
        if (g_file_test(paths[i], G_FILE_TEST_IS_DIR))
            return sk_bad_input(error, "%s is a folder. Give either one set or image files", paths[i]);
    g_autofree sk_properties *all = sk_file_properties(paths, count, arguments->threads, error);
    if (!all)
        return false;
    sk_csv_text(csv, "image");
    sk_csv_text(csv, "mean");
    sk_csv_text(csv, "sd");
    append_names(csv, SK_PROPERTY_OBJECT_SIZE);
    for (size_t i = 0; i < count; i++) {
        sk_csv_text(csv, paths[i]);
        sk_csv_number(csv, all[i].moments.mean, 8);
        sk_csv_number(csv, all[i].moments.sd, 8);
        append_properties(csv, &all[i], SK_PROPERTY_OBJECT_SIZE);
    }
    return true;
}

static bool tabulate_set(const char *path, int threads, GString *csv, sk_error *error)
{
    sk_set *set = sk_set_open(path, error);
    g_autofree sk_properties *all =
        set && sk_set_verify(set, threads, error) ? sk_set_properties(set, threads, error) : NULL;
    sk_csv_text(csv, "id");
    append_names(csv, SK_PROPERTY_COUNT);
    for (size_t i = 0; all && i < set->stimulus_count; i++) {
        sk_csv_text(csv, set->stimuli[i].id);
        append_properties(csv, &all[i], SK_PROPERTY_COUNT);
    }
    sk_set_close(set);
    return all != NULL;
}

static bool is_table_of_measures(const char *start, size_t size G_GNUC_UNUSED)
{
    g_autoptr(GString) of_files = g_string_new("image,mean,sd,"), of_set = g_string_new("id,");
    append_names(of_files, SK_PROPERTY_OBJECT_SIZE);
    append_names(of_set, SK_PROPERTY_COUNT);
    return g_str_has_prefix(start, of_files->str) || g_str_has_prefix(start, of_set->str);
}

static bool check_output(const char *path, sk_error *error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (!g_str_has_suffix(lower, ".csv"))
        return sk_bad_input(error, "the table is CSV, so its name must end in .csv, which %s does not", path);
    return sk_outfile_check(path, "table of measures", is_table_of_measures, error);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *output = cli_value(arguments, "output"), *first = arguments->operands[0];
    const bool is_set = arguments->operand_count == 1 && g_file_test(first, G_FILE_TEST_IS_DIR);
    g_autoptr(GString) csv = g_string_new(NULL);
    if ((output && !check_output(output, error)) ||
        !(is_set ? tabulate_set(first, arguments->threads, csv, error) : tabulate_files(arguments, csv, error)))
        return false;
    if (output)
        return sk_file_supersede(output, csv, error);
    fputs(csv->str, stdout);
    return true;
}

static const cli_option options[] = {
    {"output", "TABLE.csv", "the file to write (default: standard output)"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_measure = {
    "measure", "SET|IMAGE...", "Tabulate contrast, blur, clutter, and the object's size and eccentricity.",
    1,         G_MAXINT,       options,
    run};
