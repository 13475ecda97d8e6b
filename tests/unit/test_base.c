#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <utime.h>
#include <xxhash.h>

#include "base/csv.h"
#include "base/csv_stream.h"
#include "base/marker.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/safetensors.h"
#include "base/stream.h"

static int make_file(void **path)
{
    return close(g_file_open_tmp(NULL, (char **)path, NULL));
}

static int remove_file(void **path)
{
    g_autofree char *owned = *path;
    return unlink(owned);
}

static void random_streams_are_splitmix64(void **state G_GNUC_UNUSED)
{
    sk_random random = {0};
    assert_int_equal(sk_random_next(&random), 0xE220A8397B1DCDAFU);
    assert_int_equal(sk_random_next(&random), 0x6E789E6AA1B965F4U);
}

static void csv_keeps_text_as_text_and_reads_it_back(void **path)
{
    static const char *const texts[] = {"=1+1", "-5", "'@a", "a,\"b\"\nc", " padded ", "it's"};
    sk_error error;
    g_autoptr(GString) csv = g_string_new("text,number\n");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        sk_csv_text(csv, texts[i]);
        sk_csv_number(csv, i ? NAN : 0.25, 6);
        sk_csv_end_row(csv);
    }
    assert_string_equal(csv->str, "text,number\n'=1+1,0.25\n-5,\n''@a,\n\"a,\"\"b\"\"\nc\",\n\" padded \",\nit's,\n");
    assert_true(sk_file_write(*path, csv->str, csv->len, &error));
    g_autoptr(sk_table) table = sk_table_read(*path, (const char *[]){"text", NULL}, &error);
    assert_non_null(table);
    assert_int_equal(table->rows, G_N_ELEMENTS(texts));
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_string_equal(sk_table_cell(table, i, 0), texts[i]);
    assert_int_equal(sk_table_line(table, 5), 8);
}

static void a_stream_holds_its_pieces_whatever_their_sizes(void **path)
{
    static const size_t sizes[] = {1, 4090, 4096, 0, 10000, 3};
    sk_error error;
    sk_random random = {1};
    g_autoptr(GString) expected = g_string_new("start");
    g_autoptr(sk_stream) stream = sk_stream_open(*path, expected, 18195, &error);
    assert_non_null(stream);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree uint8_t *room = g_malloc(sk_stream_room(sizes[i]));
        uint8_t *placed = sk_stream_place(room, expected->len);
        for (size_t j = 0; j < sizes[i]; j++)
            placed[j] = (uint8_t)sk_random_next(&random);
        g_string_append_len(expected, (char *)placed, (gssize)sizes[i]);
        assert_true(sk_stream_write(stream, placed, sizes[i], &error));
    }
    sk_hash hash;
    size_t size = 0;
    assert_true(sk_stream_finish(stream, &hash, &error));
    g_autofree char *written = sk_file_read(*path, 1 << 20, &size, &error);
    assert_int_equal(size, expected->len);
    assert_memory_equal(written, expected->str, size);
    XXH128_hash_t reference = XXH3_128bits(written, size);
    assert_int_equal(g_ascii_strtoull(hash.text + 16, NULL, 16), reference.low64);
}

static void a_tensor_past_4_gib_reads_back(void **path)
{
    const uint64_t gap = 5ULL << 30;
    sk_error error;
    g_autoptr(GString) header = sk_safetensors_header((sk_tensor[]){{"gap", "U8", 1, {gap}}, {"far", "U8", 1, {3}}}, 2);
    g_auto(sk_fd) fd = open(*path, O_WRONLY);
    assert_true(sk_file_append(fd, *path, header->str, header->len, &error));
    assert_int_equal(pwrite(fd, "end", 3, (off_t)(header->len + gap)), 3);
    g_autoptr(sk_safetensors) file = sk_safetensors_open(*path, &error);
    char bytes[3];
    assert_non_null(file);
    assert_true(sk_file_read_at(file->fd, *path, sk_safetensors_find(file, "far")->offset, bytes, 3, &error));
    assert_memory_equal(bytes, "end", 3);
}

static void false_safetensors_headers_are_refused(void **path)
{
    g_autofree char *deep = g_strnfill(100000, '[');
    const char *const headers[] = {"{\"a\":{\"dtype\":\"F32\",\"shape\":[4611686018427387905],\"data_offsets\":[0,4]}}",
                                   "{\"a\":{\"dtype\":\"U8\",\"shape\":[4],\"data_offsets\":[4,8]}}",
                                   "{\"a\":{\"dtype\":\"U8\",\"shape\":[5],\"data_offsets\":[0,5]}}",
                                   "{\"a\":{\"dtype\":\"U8\",\"shape\":[-4],\"data_offsets\":[0,4]}}",
                                   "{\"a\":3}",
                                   "[]",
                                   deep};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        sk_error error;
        g_autoptr(GString) file = g_string_new_len((char *)&(uint64_t){strlen(headers[i])}, 8);
        g_string_append_printf(file, "%sdata", headers[i]);
        assert_true(sk_file_write(*path, file->str, file->len, &error));
        assert_null(sk_safetensors_open(*path, &error));
        assert_int_equal(error.status, SK_BAD_INPUT);
    }
}

static bool fail_from_40(void *context G_GNUC_UNUSED, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    if (index == 40)
        g_usleep(20000);
    return index < 40 || sk_fail(error, "%zu", index);
}

static void the_parallel_loop_reports_the_first_failure(void **state G_GNUC_UNUSED)
{
    sk_error error;
    assert_false(sk_parallel_for(NULL, 100, 7, fail_from_40, NULL, &error));
    assert_string_equal(error.message, "40");
}

static bool describe_cells(void *text, const sk_csv_batch *batch, sk_error *error G_GNUC_UNUSED)
{
    for (size_t i = 0; i < batch->rows * batch->width; i++)
        g_string_append_printf(text, "[%s]", batch->cells[i]->text);
    return true;
}

static void a_decimal_comma_in_one_table_joins_no_cells_of_the_next(void **path)
{
    static const char *const tables[] = {"a;b\nx;1,5\n", "a,b\n1,5\n"};
    sk_error error;
    g_autoptr(sk_csv_reader) reader = sk_csv_reader_new(1);
    g_autoptr(GString) cells = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        assert_true(sk_file_write(*path, tables[i], strlen(tables[i]), &error));
        g_autoptr(sk_csv_file) file = sk_csv_open(*path, (const char *[]){"a", "b", NULL}, &error);
        assert_non_null(file);
        assert_true(sk_csv_stream(reader, file, (int[]){0, 1}, 2, describe_cells, cells, &(sk_hash){""}, &error));
    }
    assert_string_equal(cells->str, "[x][1,5][1][5]");
}

static void an_old_file_that_replaces_ours_during_the_work_counts_as_edited(void **state G_GNUC_UNUSED)
{
    sk_error error = {0};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *table = g_build_filename(folder, "a.csv", NULL);
    g_autofree char *marker = g_build_filename(folder, SK_MARKER, NULL);
    g_autoptr(GHashTable) no_hashes = g_hash_table_new(g_str_hash, g_str_equal);
    assert_true(g_file_set_contents(table, "ours", -1, NULL));
    g_autoptr(GString) text = sk_marker_text(folder, "report", no_hashes, &error);
    assert_true(g_file_set_contents(marker, text->str, -1, NULL));
    g_auto(sk_inspection) found = {0};
    assert_true(sk_marker_inspect(folder, folder, "report", &found, &error));
    assert_false(g_hash_table_contains(found.edited, "a.csv"));
    assert_true(g_file_set_contents(table, "theirs", -1, NULL));
    assert_int_equal(utime(table, &(struct utimbuf){1000, 1000}), 0);
    assert_true(sk_marker_inspect(folder, folder, "report", &found, &error));
    assert_true(g_hash_table_contains(found.edited, "a.csv"));
    sk_remove_tree(folder);
}

#define WITH_FILE(test) cmocka_unit_test_setup_teardown(test, make_file, remove_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_streams_are_splitmix64),
        WITH_FILE(csv_keeps_text_as_text_and_reads_it_back),
        WITH_FILE(a_decimal_comma_in_one_table_joins_no_cells_of_the_next),
        WITH_FILE(a_stream_holds_its_pieces_whatever_their_sizes),
        WITH_FILE(a_tensor_past_4_gib_reads_back),
        WITH_FILE(false_safetensors_headers_are_refused),
        cmocka_unit_test(an_old_file_that_replaces_ours_during_the_work_counts_as_edited),
        cmocka_unit_test(the_parallel_loop_reports_the_first_failure),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
