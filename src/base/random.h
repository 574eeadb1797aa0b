// Keyed random streams. A stream depends only on its key, never on the thread that draws from it.
#ifndef NF_BASE_RANDOM_H
#define NF_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

// Blackman and Vigna's xoshiro256++, started from a Philox block.
typedef struct {
  uint64_t state[4];
} nf_random;

// The stream for `item` (a chunk, permutation or chain) of one `purpose` under the user's `seed`.
// Each use of randomness has its own purpose, a short constant such as "twosample.labels".
nf_random nf_random_start(uint64_t seed, const char *purpose, uint64_t item);

static inline uint64_t nf_random_bits(nf_random *random) {
  uint64_t *s = random->state;
  const uint64_t sum = s[0] + s[3];
  const uint64_t result = (sum << 23 | sum >> 41) + s[0];
  const uint64_t shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = s[3] << 45 | s[3] >> 19;
  return result;
}

// Uniform strictly between 0 and 1.
static inline double nf_random_uniform(nf_random *random) {
  return ((double)(int64_t)(nf_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

// Exactly uniform on 0 .. bound - 1, for bound > 0 (Lemire's method).
static inline uint64_t nf_random_below(nf_random *random, uint64_t bound) {
  __uint128_t product = (__uint128_t)nf_random_bits(random) * bound;
  if ((uint64_t)product < bound)
    while ((uint64_t)product < -bound % bound)
      product = (__uint128_t)nf_random_bits(random) * bound;
  return (uint64_t)(product >> 64);
}

// One standard normal value.
double nf_random_normal(nf_random *random);

// The next `count` values of nf_random_normal, drawn several times faster.
void nf_random_normals(nf_random *random, double *values, size_t count);

// Moves a uniformly chosen, randomly ordered `chosen` of the `count` items to the front.
void nf_random_shuffle(nf_random *random, int64_t *items, size_t count, size_t chosen);

#endif
