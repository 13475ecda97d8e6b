/* The web page. Its data are scripts and not JSON files, so that it also opens from a disk. */
#include "experiment/kit.h"

__asm__(".pushsection .rodata\n"
        "sk_page_script: .incbin \"src/experiment/page/experiment.js\"\n.byte 0\n"
        "sk_trial_script: .incbin \"src/experiment/page/trial.js\"\n.byte 0\n"
        "sk_page_style: .incbin \"src/experiment/page/experiment.css\"\n.byte 0\n.popsection");
extern const char sk_page_script[] __attribute__((visibility("hidden")));
extern const char sk_trial_script[] __attribute__((visibility("hidden")));
extern const char sk_page_style[] __attribute__((visibility("hidden")));

typedef struct {
    const char *name, *version, *extension;
} library;

static const library libraries[] = {
    {"jspsych", "8.3.0", "css"},
    {"jspsych", "8.3.0", "js"},
    {"plugin-fullscreen", "2.1.0", "js"},
    {"plugin-html-button-response", "2.1.0", "js"},
    {"plugin-html-keyboard-response", "2.2.0", "js"},
    {"plugin-preload", "2.1.0", "js"},
    {"plugin-virtual-chinrest", "3.1.0", "js"},
};

static bool copy_in(const sk_kit *kit, const char *path, const char *name, sk_error *error)
{
    GString content = {0};
    g_autofree char *bytes = content.str = sk_file_read(path, 100000000, &content.len, error);
    return bytes && sk_export_write(kit->job, name, &content, error);
}

/* The file's address as the page gives it. jsPsych's own archive has no versions in its names. */
static const char *provide(const sk_kit *kit, const library *file, sk_error *error)
{
    const char *folder = kit->options->jspsych;
    if (!folder)
        return sk_export_keep(kit->job, "https://unpkg.com/%s%s@%s%s", *file->name == 'p' ? "@jspsych/" : "",
                              file->name, file->version, *file->extension == 'c' ? "/css/jspsych.css" : "");
    const char *pinned = sk_export_keep(kit->job, "%s/%s-%s.%s", folder, file->name, file->version, file->extension);
    const char *plain = sk_export_keep(kit->job, "%s/%s.%s", folder, file->name, file->extension);
    const char *name = sk_export_keep(kit->job, "jspsych/%s.%s", file->name, file->extension);
    if (copy_in(kit, g_file_test(pinned, G_FILE_TEST_EXISTS) ? pinned : plain, name, error))
        return name;
    sk_error_prefix(error, "--jspsych takes a folder with the browser files of jsPsych %s", libraries->version);
    return NULL;
}

static bool write_page(const sk_kit *kit, sk_error *error)
{
    g_autoptr(GString) page = g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                                           "<title>Experiment</title>\n<link rel=\"icon\" href=\"data:,\">\n");
    for (const library *file = libraries; file < libraries + G_N_ELEMENTS(libraries); file++) {
        const char *address = provide(kit, file, error);
        if (!address)
            return false;
        g_string_append_printf(page,
                               *file->extension == 'c' ? "<link rel=\"stylesheet\" href=\"%s\">\n"
                                                       : "<script src=\"%s\"></script>\n",
                               address);
    }
    g_string_append(page, "<link rel=\"stylesheet\" href=\"page/experiment.css\">\n</head>\n<body>\n"
                          "<noscript>This experiment needs JavaScript.</noscript>\n"
                          "<script src=\"page/settings.js\"></script>\n<script src=\"page/trial.js\"></script>\n"
                          "<script src=\"page/experiment.js\"></script>\n</body>\n</html>\n");
    const char *folder = kit->options->jspsych;
    const char *licence = folder ? sk_export_keep(kit->job, "%s/LICENSE.txt", folder) : "";
    return sk_export_write(kit->job, "index.html", page, error) &&
           (!g_file_test(licence, G_FILE_TEST_EXISTS) || copy_in(kit, licence, "jspsych/LICENSE.txt", error));
}

static bool write_text(const sk_kit *kit, const char *name, const char *text, sk_error *error)
{
    g_autoptr(GString) content = g_string_new(text);
    return sk_export_write(kit->job, name, content, error);
}

static bool write_data(const sk_kit *kit, const char *name, const char *constant, const sk_json_writer *json,
                       sk_error *error)
{
    g_autofree char *script = g_strconcat("const ", constant, " = ", sk_json_written(json)->str, ";\n", NULL);
    return write_text(kit, name, script, error);
}

static bool write_settings(const sk_kit *kit, sk_error *error)
{
    const sk_design *design = kit->design;
    g_autoptr(sk_json_writer) json = sk_json_writer_new(true);
    sk_json_open_object(json, NULL);
    sk_experiment_write(design->settings, json, "design");
    sk_json_text(json, "set_hash", design->set->hash);
    sk_json_integer(json, "width", design->set->width);
    sk_json_integer(json, "height", design->set->height);
    sk_json_integer(json, "lists", (int64_t)design->list_count);
    sk_json_close_object(json);
    return write_data(kit, "page/settings.js", "SETTINGS", json, error);
}

static bool write_lists(const sk_kit *kit, sk_error *error)
{
    const sk_design *design = kit->design;
    const sk_list *lists = (const sk_list *)design->lists->data;
    for (const sk_list *list = lists + design->group_count; list < lists + design->lists->len; list++) {
        g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
        sk_json_open_object(json, NULL);
        sk_list_json(kit, &lists[list->group - design->groups], json, "practice");
        sk_list_json(kit, list, json, "main");
        sk_json_close_object(json);
        if (!sk_keep_going(error) ||
            !write_data(kit, sk_export_keep(kit->job, "page/list_%zu.js", list->number), "LIST", json, error))
            return false;
    }
    return true;
}

bool sk_write_jspsych(const sk_kit *kit, sk_error *error)
{
    g_string_append_printf(kit->summary, "Open or host %s/index.html?list=1&participant=NAME. Results are %s.\n",
                           kit->options->folder,
                           kit->design->settings->post_to ? "posted to experiment.post_to" : "saved as a download");
    return write_page(kit, error) && write_settings(kit, error) && write_lists(kit, error) &&
           write_text(kit, "page/experiment.js", sk_page_script, error) &&
           write_text(kit, "page/trial.js", sk_trial_script, error) &&
           write_text(kit, "page/experiment.css", sk_page_style, error);
}
