/* Fast 64-bit hashes of bytes. Neither is a cryptographic digest. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Keyed anew in each process, so that input cannot be made to collide. Never let it reach output.
 */
uint64_t hash_secret(const void *data, size_t len);

/*
 * The same on every machine and in every release, for tokens that are written or stored. Pass
 * one result as the next seed to hash several things.
 */
uint64_t hash_stable(uint64_t seed, const void *data, size_t len);

#endif
