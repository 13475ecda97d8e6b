/* YAML for a target whose reader opens the files that it names. */
#ifndef TESTS_CONFINED_H
#define TESTS_CONFINED_H

#include <fcntl.h>
#include <string.h>

#include "base/files.h"
#include "fuzz.h"
#include "recipe/tree.h"

#define CONFINED_INPUT "input.yaml"

typedef struct {
    GPtrArray *overrides; /* from the input's first lines, each "#set KEY=VALUE" */
    sk_fd former_folder;
} confinement;

static bool has_path(const sk_yaml *node)
{
    bool found = strchr(node->text, '/');
    for (guint i = 0; !found && i < node->children->len; i++)
        found = has_path(sk_yaml_at(node, i));
    return found;
}

/* Goes to a folder with the input, base.yaml and list.txt. No value may have a slash, so no file elsewhere is opened.
 */
static bool confine(confinement *self, const uint8_t *bytes, size_t size, sk_error *error)
{
    static const char base[] = "objects: {from: [{coco: list.txt, images: .}], size: 100}\n"
                               "scenes: {from: .}\n"
                               "conditions: {control: [], soft: [{blur: {sd_deg: 0.1}}]}\n"
                               "draws: {soft: 2}\n";
    static const char list[] = "object,category\n\"cat 1\",cat\ndog_2 # poor\n";
    static char *folder;
    if (!folder) {
        fuzz_file("confined/list.txt", list, strlen(list));
        folder = g_path_get_dirname(fuzz_file("confined/base.yaml", base, strlen(base)));
    }
    fuzz_file("confined/" CONFINED_INPUT, bytes, size);
    *self = (confinement){g_ptr_array_new_with_free_func(g_free), open(".", O_PATH)};
    fuzz_require(!chdir(folder));
    g_autofree char *text = sk_file_read_text(CONFINED_INPUT, size, error);
    sk_tree *tree = sk_tree_new();
    const sk_yaml *root = text ? sk_tree_parse(tree, text, CONFINED_INPUT, CONFINED_INPUT, error) : NULL;
    bool ok = root && (!has_path(root) || sk_bad_input(error, "a value has a slash"));
    sk_tree_free(tree);
    for (const char *line = text; ok && g_str_has_prefix(line, "#set "); line += *line != '\0') {
        char *override = g_strndup(line + 5, strcspn(line + 5, "\n"));
        g_ptr_array_add(self->overrides, override);
        ok = !strpbrk(override, "/\\") || sk_bad_input(error, "an override has a slash or an escape");
        line = strchrnul(line, '\n');
    }
    return ok;
}

static void release(confinement *self)
{
    fuzz_require(!fchdir(self->former_folder) && !close(self->former_folder));
    g_ptr_array_unref(self->overrides);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(confinement, release)

#endif
