#include "base/sampling.h"

#include "base/random.h"

#include <math.h>

enum { GRAIN = 1 << 13, CHUNK_BITS = 24 };

static nf_random start_chunk(const nf_sampling *sampling, size_t chunk) {
  return nf_random_start(sampling->seed, sampling->purpose, sampling->draw << CHUNK_BITS | chunk);
}

// Counts the uniform factors that keep a product above exp(-mean).
static int64_t draw_small_poisson(nf_random *random, double mean) {
  const double floor_of_product = exp(-mean);
  int64_t count = 0;
  for (double product = nf_random_uniform(random); product > floor_of_product; count++)
    product *= nf_random_uniform(random);
  return count;
}

// Hörmann's transformed rejection (Insurance: Mathematics and Economics 12, 1993), for mean >= 10.
static int64_t draw_large_poisson(nf_random *random, double mean) {
  const double b = 0.931 + 2.53 * sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  for (;;) {
    const double u = nf_random_uniform(random) - 0.5;
    const double v = nf_random_uniform(random);
    const double margin = 0.5 - fabs(u);
    const double count = floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
      return (int64_t)count;
    if (count < 0 || (margin < 0.013 && v > margin))
      continue;
    int sign = 0;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (log(height) <= count * log(mean) - mean - lgamma_r(count + 1, &sign))
      return (int64_t)count;
  }
}

typedef struct {
  const nf_sampling *sampling;
  const nf_array *values;
} fill_job;

static nf_status fill_range(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const fill_job *job = context;
  const nf_sampling sampling = *job->sampling;
  double *numbers = job->values->numbers;
  int64_t *integers = job->values->integers;
  nf_random random = start_chunk(&sampling, begin / GRAIN);
  switch (sampling.distribution) {
  case NF_UNIFORM:
    for (size_t i = begin; i < end; i++)
      numbers[i] = nf_random_uniform(&random);
    break;
  case NF_NORMAL:
    nf_random_normals(&random, numbers + begin, end - begin);
    break;
  case NF_BELOW:
    for (size_t i = begin; i < end; i++)
      integers[i] = (int64_t)nf_random_below(&random, sampling.bound);
    break;
  case NF_POISSON:
    for (size_t i = begin; i < end; i++)
      integers[i] = sampling.mean < 10 ? draw_small_poisson(&random, sampling.mean)
                                       : draw_large_poisson(&random, sampling.mean);
  }
  return NF_OK;
}

nf_status nf_sampling_fill(nf_task *task, const nf_sampling *sampling, nf_array *values) {
  fill_job job = {sampling, values};
  return nf_parallel_for(task, NULL, nf_array_size(values), GRAIN, fill_range, &job);
}

void nf_sampling_choose(const nf_sampling *sampling, int64_t *items, size_t count, size_t chosen) {
  for (size_t i = 0; i < count; i++)
    items[i] = (int64_t)i + 1;
  nf_random random = start_chunk(sampling, 0);
  nf_random_shuffle(&random, items, count, chosen);
}
