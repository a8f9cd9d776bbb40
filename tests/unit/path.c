#include "base/path.h"

#include "base/glob.h"
#include "testid/identity.h"
#include "unit.h"

TEST(paths_are_normalized)
{
	ASSERT_ADDS("a/c", path_normalize, "./a//b/../c/");
	ASSERT_ADDS("../../b", path_normalize, "../a/../../b");
	ASSERT_ADDS("/b", path_normalize, "/a/../../b");
	ASSERT_ADDS("C:/a/b", path_normalize, "file:///C:\\a\\b");
	ASSERT_ADDS("", path_normalize, "a/..");
}

TEST(a_runners_checkout_is_taken_off)
{
	static const char *const paths[] = {
		"/home/runner/work/r/r/t/a.py",
		"/Users/runner/work/r/r/t/a.py",
		"D:\\a\\r\\r\\t\\a.py",
		"/d/a/r/r/t/a.py",
		"/__w/r/r/t/a.py",
		"/opt/actions-runner/_work/r/r/t/a.py",
		"/github/workspace/t/a.py",
		"/own/t/a.py",
	};

	for (size_t i = 0; i < ARRAY_LEN(paths); i++)
		ASSERT_ADDS("t/a.py", path_from_checkout, paths[i], "/own");
	ASSERT_ADDS("/owner/t/a.py", path_from_checkout, "/owner/t/a.py", "/own");
	ASSERT_ADDS("/work/r/rr/a.py", path_from_checkout, "/work/r/rr/a.py", NULL);
	ASSERT_ADDS("work/r/r/a.py", path_from_checkout, "work/r/r/a.py", NULL);
}

TEST(any_name_becomes_one_file_name)
{
	struct buf one = BUF_INIT, other = BUF_INIT;
	char name[1000];

	ASSERT_ADDS("_..", path_add_safe_name, "..", 2);
	ASSERT_ADDS("a_b_c_é_", path_add_safe_name, "a/b\\c\né\xFF", 9);
	memset(name, 'x', sizeof(name));
	path_add_safe_name(&one, name, sizeof(name));
	name[500] = 'y';
	path_add_safe_name(&other, name, sizeof(name));
	assert_in_range(one.len, 200, 220);
	assert_string_not_equal(one.data, other.data);
	buf_release(&one);
	buf_release(&other);
}

TEST(a_glob_matches_its_own_text)
{
	assert_true(glob_match("test_a[1-2]", "test_a[1-2]"));
	assert_true(glob_match("a*c", "a/b/c"));
	assert_false(glob_match("a?", "abc"));
}

TEST(a_path_glob_matches_whole_components)
{
	assert_true(glob_match_path("b", "a/b/c"));
	assert_true(glob_match_path("a/**/c", "a/c"));
	assert_true(glob_match_path("a/**/c", "x/a/b/b/c"));
	assert_true(glob_match_path("/a/", "a/b"));
	assert_false(glob_match_path("b", "a/bb/c"));
	assert_false(glob_match_path("/b", "a/b"));
}

TEST(the_file_joins_an_id_only_beside_a_bare_class)
{
	struct case_record test = { .name = "t", .classname = "C", .file = "a.py", .suite = "s" };

	ASSERT_ADDS("a.py::C::t", identity_add, &test);
	test.inferred = true;
	ASSERT_ADDS("C::t", identity_add, &test);
	test.inferred = false;
	test.classname = "pkg.C";
	ASSERT_ADDS("pkg.C::t", identity_add, &test);
	test.classname = test.file = NULL;
	ASSERT_ADDS("s::t", identity_add, &test);
}

TEST(a_node_id_is_mangled_as_pytest_does)
{
	ASSERT_ADDS("v1.2.test_a.A.B::t[x/y::z]", identity_add_from_node_id,
		    "v1.2/test_a.py::A::B::t[x/y::z]");
	ASSERT_ADDS("", identity_add_from_node_id, "pkg.C::t");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_are_normalized),
		cmocka_unit_test(a_runners_checkout_is_taken_off),
		cmocka_unit_test(any_name_becomes_one_file_name),
		cmocka_unit_test(a_glob_matches_its_own_text),
		cmocka_unit_test(a_path_glob_matches_whole_components),
		cmocka_unit_test(the_file_joins_an_id_only_beside_a_bare_class),
		cmocka_unit_test(a_node_id_is_mangled_as_pytest_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
