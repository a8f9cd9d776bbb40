/* AWS's own addresses, which no test with a server on loopback can show. Nothing is sent. */
#include "remote/s3/address.h"

#include "base/text.h"
#include "unit.h"

static int clear_variables(void **state)
{
	(void)state;
	return clearenv();
}

static void assert_url(const char *place, const char *expected)
{
	struct s3_address address;
	struct error err;

	s3_address_init(&address, place);
	assert_int_equal(s3_address_check(&address, &err), 0);
	ASSERT_ADDS(expected, s3_address_add_url, &address, address.region, s3_url_key(place));
	s3_address_release(&address);
}

static void assert_refused(const char *variable)
{
	struct s3_address address;
	struct error err;

	s3_address_init(&address, "s3://b");
	assert_int_equal(s3_address_check(&address, &err), -1);
	assert_true(text_contains(err.message, variable));
	s3_address_release(&address);
}

TEST(a_bucket_is_a_host_where_the_certificate_covers_it)
{
	assert_url("s3://ci-1", "https://ci-1.s3.us-east-1.amazonaws.com/");
	assert_url("s3://ci-1/a b/c+d", "https://ci-1.s3.us-east-1.amazonaws.com/a%20b/c%2Bd");
	assert_url("s3://ci.example/k", "https://s3.us-east-1.amazonaws.com/ci.example/k");
	assert_url("s3://Old_Name", "https://s3.us-east-1.amazonaws.com/Old_Name");
}

TEST(the_region_is_part_of_the_host)
{
	setenv("AWS_DEFAULT_REGION", "eu-west-1", 1);
	assert_url("s3://b/k", "https://b.s3.eu-west-1.amazonaws.com/k");
	setenv("AWS_REGION", "cn-north-1", 1);
	assert_url("s3://b/k", "https://b.s3.cn-north-1.amazonaws.com.cn/k");
	setenv("AWS_REGION", "elsewhere.example/", 1);
	assert_refused("AWS_REGION");
}

TEST(an_endpoint_takes_the_place_of_aws)
{
	setenv("AWS_ENDPOINT_URL", "any.example:9000", 1);
	assert_refused("AWS_ENDPOINT_URL");
	setenv("AWS_ENDPOINT_URL_S3", "https://store.example/s3/", 1);
	assert_url("s3://b/k", "https://store.example/s3/b/k");
	setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "True", 1);
	assert_url("s3://b/k", "https://b.s3.us-east-1.amazonaws.com/k");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_bucket_is_a_host_where_the_certificate_covers_it,
				       clear_variables),
		cmocka_unit_test_setup(the_region_is_part_of_the_host, clear_variables),
		cmocka_unit_test_setup(an_endpoint_takes_the_place_of_aws, clear_variables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
