#include "base/hash.h"

#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

struct hash_key {
	uint64_t start, left, finish;
};

/* The first bits of the fractions of the square roots of 2, 3 and 5, made odd. */
#define PUBLIC_KEY                                                         \
	{                                                                  \
		0x6a09e667f3bcc909, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b \
	}

static struct hash_key secret_key = PUBLIC_KEY;

__attribute__((constructor)) static void draw_secret_key(void)
{
	if (getentropy(&secret_key, sizeof(secret_key)) < 0) {
		secret_key.start ^= (uint64_t)time(NULL) * (uint64_t)getpid();
		secret_key.left ^= (uintptr_t)&secret_key;
	}
}

static uint64_t multiply_and_fold(uint64_t a, uint64_t b)
{
	__extension__ unsigned __int128 product = (unsigned __int128)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t load_little_endian(const unsigned char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

static uint64_t absorb(const struct hash_key *key, uint64_t state, const unsigned char *block)
{
	/* Adding the old state back keeps it when a factor happens to be zero. */
	return state + multiply_and_fold(load_little_endian(block) ^ key->left,
					 load_little_endian(block + 8) ^ state);
}

static uint64_t hash_keyed(const struct hash_key *key, uint64_t seed, const void *data, size_t len)
{
	const unsigned char *bytes = data;
	uint64_t state = multiply_and_fold(seed ^ key->start, len ^ key->finish);
	unsigned char padded[16] = { 0 };

	if (len >= sizeof(padded)) {
		const unsigned char *last = bytes + len - sizeof(padded);

		for (; bytes < last; bytes += sizeof(padded))
			state = absorb(key, state, bytes);
		state = absorb(key, state, last);
	} else {
		if (len)
			memcpy(padded, bytes, len);
		state = absorb(key, state, padded);
	}
	return multiply_and_fold(state ^ key->start, key->finish | 1);
}

uint64_t hash_secret(const void *data, size_t len)
{
	return hash_keyed(&secret_key, 0, data, len);
}

uint64_t hash_stable(uint64_t seed, const void *data, size_t len)
{
	static const struct hash_key public_key = PUBLIC_KEY;

	return hash_keyed(&public_key, seed, data, len);
}
