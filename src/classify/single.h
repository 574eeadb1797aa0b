// The sampler's arithmetic, in single precision. Its matrices are small and used thousands of
// times, so they are kept padded and multiplied where they lie: BLAS would spend its time repacking
// them.
#ifndef NF_CLASSIFY_SINGLE_H
#define NF_CLASSIFY_SINGLE_H

#include "base/numbers.h"
#include "classify/labeled.h"
#include "gp/strip.h"

#include <stdint.h>

// Every number of columns is a multiple of NF_BLOCK.
enum { NF_BLOCK = 16 };

// Neal's jitter: each latent has white noise of this share of its variance.
#define NF_LATENT_JITTER 1e-4

// The distance between rows of `columns` values. A multiple of a large power of two would make the
// rows compete for the same cache sets.
static inline size_t nf_single_stride(size_t columns) {
  return (nf_size_blocks(columns, NF_BLOCK) | 1) * NF_BLOCK;
}

// The sum of some whole blocks of values, or of their squares.
static inline double nf_single_sum(const float *values, size_t count, bool squared) {
  double sums[NF_BLOCK] = {0}, sum = 0;
  for (size_t at = 0; at < count; at += NF_BLOCK)
    for (size_t way = 0; way < NF_BLOCK; way++)
      sums[way] += (double)values[at + way] * (squared ? values[at + way] : 1);
  for (size_t way = 0; way < NF_BLOCK; way++)
    sum += sums[way];
  return sum;
}

// What need not be read or written. A triangular matrix holds zeros in its other half.
typedef enum { NF_FULL, NF_UPPER_B, NF_LOWER_B, NF_UPPER_C } nf_pattern;

// C = scale A B, plus C if it `adds`. B and C are row-major, and A(i, k) is a[i * down + k *
// along].
typedef struct {
  size_t rows, columns, depth;
  const float *a, *b;
  float *c;
  size_t down, along, b_stride, c_stride;
  float scale;
  bool adds;
  nf_pattern pattern;
} nf_product;

NF_KERNEL_DECLARE(void, nf_single_multiply, (const nf_product *product));

// A row-major upper triangle U, for which UᵀU is the covariance of some sites with their jitter.
// Once the first `rank` sites fix every other latent to within a few jitters, what is left counts
// as independent: from that row on, U is diagonal and is kept in the row after the last.
typedef struct {
  size_t size, stride, rank; // `size` rounds the number of sites up to a whole block
  float *values;             // size + 1 rows, which start as zeros
} nf_factor32;

static inline float *nf_factor32_tail(const nf_factor32 *factor, float *matrix) {
  return matrix + factor->size * factor->stride;
}

// Fills the factor, given `row` for a number by site. False if the covariance is not definite.
NF_KERNEL_DECLARE(bool, nf_single_factor,
                  (nf_factor32 * factor, nf_strip *strip, const nf_labeled *data, double *row));

// Replaces the `columns` of a row-major matrix B with `rank` rows by U⁻ᵀB.
NF_KERNEL_DECLARE(void, nf_single_whiten,
                  (const nf_factor32 *factor, float *matrix, size_t columns, size_t stride));

// Turns the gradient of a function with respect to U, in a matrix of the same shape, into twice its
// gradient with respect to the symmetric UᵀU. At most 2n³/3 operations.
NF_KERNEL_DECLARE(void, nf_single_unfactor, (const nf_factor32 *factor, float *gradient));

// Writes the first `rank` columns of Uᵀ to a matrix of the same shape that started as zeros.
NF_KERNEL_DECLARE(void, nf_single_transpose, (const nf_factor32 *factor, float *lower));

// to += a × b, value by value.
NF_KERNEL_DECLARE(void, nf_single_add_products,
                  (float *to, const float *a, const float *b, size_t count));

// Replaces each column of a `functions` × `columns` matrix of latents by its probabilities. Unless
// NULL, `log_totals` receives the logarithm of each column's normalising sum.
NF_KERNEL_DECLARE(void, nf_single_softmax,
                  (float *matrix, size_t functions, size_t columns, size_t stride,
                   float *log_totals));

// Adds `time` times the force, unless that is NULL, to the momenta, and then turns positions and
// momenta by `angle`: the exact motion under a standard normal prior.
NF_KERNEL_DECLARE(void, nf_single_turn,
                  (float *positions, float *momenta, const float *force, size_t count, double time,
                   double angle));

// Adds to each column of `sums` the probabilities under both latents mean[c] ± sd × normals[c].
// `mean` and `sums` are functions × columns, as is the scratch.
NF_KERNEL_DECLARE(void, nf_single_add_softmax,
                  (const float *mean, const float *sd, const float *normals, size_t functions,
                   size_t columns, float *scratch, float *sums));

#endif
