/* The file of the GPU's fastest methods. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/cuda/verdicts.h"
#include "base/files.h"

static void two_tunings_at_once_both_last(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "new/verdicts", NULL);
    g_autoptr(GKeyFile) first = sk_verdicts_read(path), second = sk_verdicts_read(path);
    g_key_file_set_string(first, "card", "3x3", "winograd");
    g_key_file_set_string(second, "card", "1x1", "cublas");
    sk_verdicts_add(path, first);
    sk_verdicts_add(path, second);
    g_autoptr(GKeyFile) kept = sk_verdicts_read(path);
    sk_remove_tree(folder);
    g_autofree char *text = g_key_file_to_data(kept, NULL, NULL);
    assert_string_equal(text, "[card]\n3x3=winograd\n1x1=cublas\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_tunings_at_once_both_last)};
    return cmocka_run_group_tests_name("verdicts", tests, NULL, NULL);
}
