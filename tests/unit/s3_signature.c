/* The signatures are those that AWS publishes with its examples of signing in one chunk. */
#include "remote/s3/signature.h"

#include "remote/digest.h"
#include "unit.h"

#define BUCKET "https://examplebucket.s3.amazonaws.com"
#define MAY_24_2013 1369353600
#define USUAL "host;x-amz-content-sha256;x-amz-date"

static struct s3_headers sign(const char *url, const char *body, const char *const *headers,
			      size_t count)
{
	char id[] = "AKIAIOSFODNN7EXAMPLE", secret[] = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY";
	struct digest_hex payload = digest_text(DIGEST_SHA256, body);
	struct s3_keys keys = { id, secret, NULL };
	struct s3_signing request = { .keys = &keys,
				      .region = "us-east-1",
				      .seconds = MAY_24_2013,
				      .method = *body ? "PUT" : "GET",
				      .url = url,
				      .payload_sha256 = payload.text,
				      .headers = { headers, count } };
	struct s3_headers sent = { 0 };
	struct error err;

	assert_int_equal(s3_sign(&sent, &request, &err), 0);
	return sent;
}

static void assert_signed(struct s3_headers sent, const char *names, const char *signature)
{
	char *expected = xasprintf("Authorization: AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE"
				   "/20130524/us-east-1/s3/aws4_request, SignedHeaders=%s, "
				   "Signature=%s",
				   names, signature);

	assert_string_equal(sent.lines.items[sent.lines.count - 1], expected);
	free(expected);
	s3_headers_release(&sent);
}

TEST(getting_an_object)
{
	const char *range = "Range: bytes=0-9";

	assert_signed(sign(BUCKET "/test.txt", "", &range, 1),
		      "host;range;x-amz-content-sha256;x-amz-date",
		      "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
}

TEST(putting_an_object_however_its_headers_are_spaced)
{
	const char *const headers[][2] = {
		{ "Date: Fri, 24 May 2013 00:00:00 GMT",
		  "x-amz-storage-class: REDUCED_REDUNDANCY" },
		{ "X-Amz-Storage-Class:REDUCED_REDUNDANCY ",
		  "DATE:  Fri,   24 May 2013 00:00:00 GMT" },
	};

	for (size_t i = 0; i < ARRAY_LEN(headers); i++)
		assert_signed(
			sign(BUCKET "/test%24file.text", "Welcome to Amazon S3.", headers[i], 2),
			"date;" USUAL ";x-amz-storage-class",
			"98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd");
}

TEST(asking_with_a_query)
{
	assert_signed(sign(BUCKET "/?lifecycle=", "", NULL, 0), USUAL,
		      "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543");
	assert_signed(sign(BUCKET "/?max-keys=2&prefix=J", "", NULL, 0), USUAL,
		      "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
}

TEST(the_host_has_a_port_unless_it_is_the_usual_one)
{
	const char *const hosts[][2] = {
		{ "https://store.example:443/b", "host: store.example" },
		{ "http://store.example:443/b", "host: store.example:443" },
		{ "http://[::1]:9000/b", "host: [::1]:9000" },
	};

	for (size_t i = 0; i < ARRAY_LEN(hosts); i++) {
		struct s3_headers sent = sign(hosts[i][0], "", NULL, 0);

		assert_string_equal(sent.lines.items[0], hosts[i][1]);
		s3_headers_release(&sent);
	}
}

TEST(a_name_comes_before_those_that_it_starts)
{
	const char *const headers[] = { "a-b: 1", "a: 2" };
	struct s3_headers sent = sign(BUCKET "/", "", headers, ARRAY_LEN(headers));

	assert_true(text_contains(sent.lines.items[sent.lines.count - 1], "=a;a-b;host;"));
	s3_headers_release(&sent);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(getting_an_object),
		cmocka_unit_test(putting_an_object_however_its_headers_are_spaced),
		cmocka_unit_test(asking_with_a_query),
		cmocka_unit_test(the_host_has_a_port_unless_it_is_the_usual_one),
		cmocka_unit_test(a_name_comes_before_those_that_it_starts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
