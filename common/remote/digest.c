#include "remote/digest.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdbool.h>
#include <unistd.h>

#include "base/base64.h"

#define READ_BYTES ((size_t)128 * 1024)

struct digest {
	EVP_MD_CTX *state;
	bool working;
};

struct digest *digest_new(enum digest_kind kind)
{
	struct digest *digest = xmalloc(sizeof(*digest));

	digest->state = EVP_MD_CTX_new();
	if (!digest->state)
		out_of_memory();
	digest->working = EVP_DigestInit_ex(digest->state,
					    kind == DIGEST_MD5 ? EVP_md5() : EVP_sha256(), NULL);
	return digest;
}

void digest_free(struct digest *digest)
{
	if (!digest)
		return;
	EVP_MD_CTX_free(digest->state);
	free(digest);
}

void digest_add(struct digest *digest, const void *data, size_t len)
{
	digest->working = digest->working && EVP_DigestUpdate(digest->state, data, len);
}

static struct digest_hex to_hex(const unsigned char *bytes, size_t len)
{
	struct digest_hex hex = { "" };

	for (size_t i = 0; i < len; i++)
		snprintf(hex.text + 2 * i, sizeof("00"), "%02x", bytes[i]);
	return hex;
}

struct digest_hex digest_finish(struct digest *digest)
{
	unsigned char bytes[EVP_MAX_MD_SIZE];
	unsigned len = 0;

	if (!digest->working || !EVP_DigestFinal_ex(digest->state, bytes, &len))
		return (struct digest_hex){ "" };
	return to_hex(bytes, len);
}

struct digest_hex digest_text(enum digest_kind kind, const char *text)
{
	struct digest *digest = digest_new(kind);
	struct digest_hex hex;

	digest_add(digest, text, strlen(text));
	hex = digest_finish(digest);
	digest_free(digest);
	return hex;
}

struct digest_hex digest_hmac_chain(const char *key, struct texts texts)
{
	unsigned char results[2][SHA256_HEX_LEN / 2];
	const unsigned char *last = (const unsigned char *)key;
	unsigned len = (unsigned)strlen(key);

	for (size_t i = 0; last && i < texts.count; i++)
		last = HMAC(EVP_sha256(), last, (int)len, (const unsigned char *)texts.items[i],
			    strlen(texts.items[i]), results[i % 2], &len);
	return to_hex(last, last ? len : 0);
}

struct digest_hex digest_file(enum digest_kind kind, int fd)
{
	struct digest *digest = digest_new(kind);
	char *block = xmalloc(READ_BYTES);
	struct digest_hex hex = { "" };
	ssize_t got;

	for (off_t offset = 0; (got = pread(fd, block, READ_BYTES, offset)) > 0; offset += got)
		digest_add(digest, block, (size_t)got);
	if (got == 0)
		hex = digest_finish(digest);
	free(block);
	digest_free(digest);
	return hex;
}

void digest_add_base64(struct buf *out, const struct digest_hex *hex)
{
	unsigned char bytes[SHA256_HEX_LEN / 2];
	size_t len = 0;

	for (const char *at = hex->text; *at; at += 2)
		bytes[len++] =
			(unsigned char)(ascii_hex_value(at[0]) * 16 + ascii_hex_value(at[1]));
	base64_add(out, bytes, len);
}
