// Stable sorting by 64-bit keys, in linear time.
#ifndef NF_BASE_SORT_H
#define NF_BASE_SORT_H

#include "base/task.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint64_t key;
  int64_t item;
} nf_keyed;

// A key that orders as the number does, with both zeros equal and NaN last.
static inline uint64_t nf_key_of_number(double x) {
  if (isnan(x))
    return UINT64_MAX;
  x += 0.0;
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static inline uint64_t nf_key_of_integer(int64_t x) {
  return (uint64_t)x ^ UINT64_C(1) << 63;
}

// Sorts by key, keeping equal keys in order. Allocates a second copy of the entries.
nf_status nf_keyed_sort(nf_task *task, nf_keyed *entries, size_t count);

#endif
