#include <stdlib.h>

#include "collector/base/map.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#define KEYS 3000

/* Few keys make removals wrap round the end of a small table; many make it grow. */
static void compare_with_an_array(size_t keys)
{
    static char values[256];
    void *expected[KEYS] = {0};
    struct map map = {0};
    size_t count = 0;
    uint64_t seed = keys;
    for (int step = 0; step < 60000; step++) {
        uint64_t key = random_below(&seed, keys);
        void *value = random_below(&seed, 5) < 2 ? NULL : &values[step % 256];
        if (value)
            assert_true(map_put(&map, key << 40, value));
        else
            assert_ptr_equal(map_remove(&map, key << 40), expected[key]);
        count += (value != NULL) - (expected[key] != NULL);
        expected[key] = value;
        assert_int_equal(map.count, count);
        for (uint64_t each = 0; step % keys == 0 && each < keys; each++)
            assert_ptr_equal(map_get(&map, each << 40), expected[each]);
    }
    assert_in_range(map.capacity, 2 * count, 4 * keys + 64);
    map_clear(&map, NULL);
    assert_null(map_get(&map, 0));
    assert_null(map_remove(&map, 0));
}

static void it_acts_like_an_array(void **state)
{
    (void)state;
    compare_with_an_array(1);
    compare_with_an_array(31);
    compare_with_an_array(45);
    compare_with_an_array(KEYS);
}

static void keys_of_small_numbers_do_not_collide(void **state)
{
    (void)state;
    struct map map = {0};
    for (uint64_t a = 0; a < 64; a++) {
        for (uint64_t b = 0; b < 64; b++) {
            for (uint64_t c = 0; c < 64; c++)
                map_put(&map, hash_add(hash_add(hash_add(0, a), b << 32), c), &map);
        }
    }
    assert_int_equal(map.count, 64 * 64 * 64);
    map_clear(&map, NULL);
    assert_int_not_equal(hash_add(hash_add(0, 0), 0), hash_add(0, 0));
    assert_int_not_equal(hash_text(0, "ab"), hash_text(0, "ba"));
}

static void it_keeps_the_first_copy_and_no_more_than_its_limit(void **state)
{
    (void)state;
    struct map map = {0};
    char text[] = "one";
    const char *kept = map_keep(&map, 1, 7, text, sizeof text);
    text[0] = 'O';
    assert_ptr_equal(map_keep(&map, 1, 7, text, sizeof text), kept);
    assert_string_equal(kept, "one");
    assert_null(map_keep(&map, 1, 8, text, sizeof text));
    assert_string_equal(map_keep(&map, 2, 8, text, sizeof text), "One");
    map_clear(&map, free);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_acts_like_an_array),
        cmocka_unit_test(keys_of_small_numbers_do_not_collide),
        cmocka_unit_test(it_keeps_the_first_copy_and_no_more_than_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
