// Arrays of random values, filled in parallel and the same for any thread count.
#ifndef NF_BASE_SAMPLING_H
#define NF_BASE_SAMPLING_H

#include "base/array.h"
#include "base/task.h"

typedef enum { NF_UNIFORM, NF_NORMAL, NF_BELOW, NF_POISSON } nf_distribution;

typedef struct {
  nf_distribution distribution;
  uint64_t seed;
  const char *purpose;
  uint64_t draw;  // counts the arrays drawn under this seed and purpose; below 2^40
  uint64_t bound; // NF_BELOW draws from 0 .. bound - 1
  double mean;    // of NF_POISSON; from 0 to 1e10
} nf_sampling;

// Fills integers for NF_BELOW and NF_POISSON, and numbers otherwise.
nf_status nf_sampling_fill(nf_task *task, const nf_sampling *sampling, nf_array *values);

// Fills `items` with 1 .. count, a uniformly chosen and ordered `chosen` of them first.
void nf_sampling_choose(const nf_sampling *sampling, int64_t *items, size_t count, size_t chosen);

#endif
