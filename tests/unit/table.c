#include "base/table.h"

#include "base/hash.h"
#include "unit.h"

TEST(entries_keep_their_order_and_values_as_the_table_grows)
{
	struct table table = TABLE_INIT(size_t);
	const size_t count = 100000;
	bool added;

	for (size_t key = 0; key < count; key++) {
		assert_int_equal(table_add(&table, &key, sizeof(key), &added), key);
		assert_true(added);
		*(size_t *)table_value(&table, key) += 3 * key;
	}
	for (size_t key = 0; key < count; key++) {
		assert_int_equal(table_add(&table, &key, sizeof(key), &added), key);
		assert_false(added);
		assert_int_equal(*(size_t *)table_value(&table, key), 3 * key);
	}
	assert_int_equal(table_find(&table, &count, sizeof(count)), TABLE_ABSENT);
	table_release(&table);
	assert_int_equal(table.count, 0);
}

TEST(strings_are_interned_and_sorted)
{
	struct table set = { 0 };
	const char *b = table_intern(&set, "b");
	size_t *order;

	assert_true(table_insert(&set, "") && table_insert(&set, "a") && !table_insert(&set, "b"));
	assert_ptr_equal(table_intern(&set, "b"), b);
	assert_false(table_has(&set, "ab"));
	order = table_sorted(&set);
	assert_memory_equal(order, ((size_t[]){ 1, 2, 0 }), 3 * sizeof(*order));
	free(order);
	table_release(&set);
}

/* Stored files hold these values. */
TEST(the_stable_hash_never_changes)
{
	static const char text[] =
		"the stable hash is the same on every machine and in every release";

	assert_int_equal(hash_stable(0, text, 0), 0x3312C51EA2B7C700);
	assert_int_equal(hash_stable(0, text, 3), 0xBC98DD2BABEFF42B);
	assert_int_equal(hash_stable(7, text, 12), 0x5832766BEEBF8BAF);
	assert_int_equal(hash_stable(0, text, strlen(text)), 0xB60BB15E84F600DE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(entries_keep_their_order_and_values_as_the_table_grows),
		cmocka_unit_test(strings_are_interned_and_sorted),
		cmocka_unit_test(the_stable_hash_never_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
