#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "eval/folds.h"

enum { CATEGORIES = 3, MOST_OBJECTS = 100 };

static char ids[MOST_OBJECTS][8], pixel_hashes[MOST_OBJECTS][8];
static sk_set_object objects[MOST_OBJECTS];
static sk_stimulus stimuli[MOST_OBJECTS];
static size_t folds[MOST_OBJECTS], fold_count;

/* Each object has its own photograph and one control image. */
static sk_set make_set(const size_t per_category[CATEGORIES])
{
    static const char *const categories[] = {"ant", "bee", "cow"}, *const conditions[] = {"control"};
    size_t count = 0;
    for (size_t category = 0; category < CATEGORIES; category++)
        for (size_t i = 0; i < per_category[category]; i++, count++) {
            g_snprintf(ids[count], sizeof ids[count], "o%02zu", count);
            g_snprintf(pixel_hashes[count], sizeof pixel_hashes[count], "p%02zu", count);
            objects[count] = (sk_set_object){.id = ids[count],
                                             .source = "",
                                             .source_hash = ids[count],
                                             .pixel_hash = pixel_hashes[count],
                                             .category = category};
            stimuli[count] = (sk_stimulus){.id = ids[count], .object = count, .category = category};
        }
    return (sk_set){.path = "set",
                    .categories = categories,
                    .category_count = CATEGORIES,
                    .conditions = conditions,
                    .condition_count = 1,
                    .objects = objects,
                    .object_count = count,
                    .stimuli = stimuli,
                    .stimulus_count = count};
}

static void assign(const sk_set *set)
{
    sk_error error;
    if (!sk_assign_folds(set, folds, &fold_count, &error))
        fail_msg("%s", error.message);
}

static size_t held_out(const sk_set *set, size_t fold, size_t category)
{
    size_t count = 0;
    for (size_t i = 0; i < set->object_count; i++)
        count += folds[i] == fold && objects[i].category == category;
    return count;
}

static void equal_categories_stay_equal_in_every_fold(G_GNUC_UNUSED void **state)
{
    for (size_t size = 2; size <= 25; size++) {
        sk_set set = make_set((size_t[]){size, size, size});
        assign(&set);
        assert_int_equal(fold_count, MIN(size, 10));
        for (size_t fold = 0; fold < fold_count; fold++) {
            assert_in_range(held_out(&set, fold, 0), size / fold_count, (size + fold_count - 1) / fold_count);
            assert_int_equal(held_out(&set, fold, 1), held_out(&set, fold, 0));
            assert_int_equal(held_out(&set, fold, 2), held_out(&set, fold, 0));
        }
    }
}

static void unequal_categories_lose_the_same_share(G_GNUC_UNUSED void **state)
{
    sk_set set = make_set((size_t[]){12, 4, 40});
    assign(&set);
    assert_int_equal(fold_count, 4);
    for (size_t fold = 0; fold < fold_count; fold++) {
        assert_int_equal(held_out(&set, fold, 0), 3);
        assert_int_equal(held_out(&set, fold, 1), 1);
        assert_int_equal(held_out(&set, fold, 2), 10);
    }
}

static void a_chain_of_shared_hashes_stays_in_one_fold(G_GNUC_UNUSED void **state)
{
    sk_set set = make_set((size_t[]){8, 8, 8});
    const size_t chain[] = {1, 3, 12, 14, 21};
    objects[3].source_hash = objects[1].source_hash;
    objects[12].pixel_hash = objects[3].pixel_hash;
    objects[21].source_hash = objects[12].source_hash;
    objects[14].pixel_hash = objects[21].pixel_hash;
    assign(&set);
    assert_int_equal(fold_count, 7);
    for (size_t i = 1; i < G_N_ELEMENTS(chain); i++)
        assert_int_equal(folds[chain[i]], folds[chain[0]]);
}

static void folds_follow_ids_and_not_order(G_GNUC_UNUSED void **state)
{
    sk_set set = make_set((size_t[]){5, 5, 5});
    assign(&set);
    size_t first = folds[0], fourth = folds[3];
    sk_set_object moved = objects[0];
    objects[0] = objects[3];
    objects[3] = moved;
    assign(&set);
    assert_int_not_equal(first, fourth);
    assert_int_equal(folds[0], fourth);
    assert_int_equal(folds[3], first);
}

static void refuses_photographs_that_cannot_be_split(G_GNUC_UNUSED void **state)
{
    sk_set set = make_set((size_t[]){2, 2, 2});
    sk_error error;
    for (size_t i = 1; i < 6; i += 2) /* ant with bee, bee with cow, cow with ant */
        objects[i].source_hash = objects[(i + 1) % 6].source_hash;
    assert_false(sk_assign_folds(&set, folds, &fold_count, &error));
    assert_non_null(strstr(error.message, "no split"));
}

static void either_hash_shows_a_shared_photograph(G_GNUC_UNUSED void **state)
{
    sk_set training = make_set((size_t[]){2, 2, 2}), test = training;
    sk_set_object stranger = {.id = "new", .source = "new.jpg", .source_hash = "a", .pixel_hash = "b"};
    sk_error error;
    test.objects = &stranger;
    test.object_count = 1;
    assert_true(sk_check_disjoint(&training, &test, &error));
    stranger.source_hash = objects[4].source_hash;
    assert_false(sk_check_disjoint(&training, &test, &error));
    assert_non_null(strstr(error.message, "new.jpg: it is object o04"));
    stranger.source_hash = "a";
    stranger.pixel_hash = objects[2].pixel_hash;
    assert_false(sk_check_disjoint(&training, &test, &error));
    assert_non_null(strstr(error.message, "object o02"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equal_categories_stay_equal_in_every_fold),
                                       cmocka_unit_test(unequal_categories_lose_the_same_share),
                                       cmocka_unit_test(a_chain_of_shared_hashes_stays_in_one_fold),
                                       cmocka_unit_test(folds_follow_ids_and_not_order),
                                       cmocka_unit_test(refuses_photographs_that_cannot_be_split),
                                       cmocka_unit_test(either_hash_shows_a_shared_photograph)};
    return cmocka_run_group_tests_name("folds", tests, NULL, NULL);
}
