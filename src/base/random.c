#include "base/random.h"

#include "base/normal.h"

#include <Random123/philox.h>

// FNV-1a.
static uint64_t hash_text(const char *text) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
  return hash;
}

nf_random nf_random_start(uint64_t seed, const char *purpose, uint64_t item) {
  const philox4x64_ctr_t block =
      philox4x64(((philox4x64_ctr_t){{item}}), ((philox4x64_key_t){{seed, hash_text(purpose)}}));
  return (nf_random){{block.v[0], block.v[1], block.v[2], block.v[3]}};
}

double nf_random_normal(nf_random *random) {
  return nf_normal_quantile(nf_random_uniform(random));
}

void nf_random_normals(nf_random *random, double *values, size_t count) {
  for (size_t i = 0; i < count; i++)
    values[i] = nf_random_uniform(random);
  nf_normal_quantiles(values, values, count);
}

void nf_random_shuffle(nf_random *random, int64_t *items, size_t count, size_t chosen) {
  for (size_t i = 0; i < chosen; i++) {
    const size_t other = i + nf_random_below(random, count - i);
    const int64_t kept = items[i];
    items[i] = items[other];
    items[other] = kept;
  }
}
