// Small arithmetic that every folder needs.
#ifndef NF_BASE_NUMBERS_H
#define NF_BASE_NUMBERS_H

#include <math.h>
#include <stddef.h>

static inline size_t nf_size_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t nf_size_max(size_t a, size_t b) {
  return a > b ? a : b;
}

// Unlike fmin and fmax, these pass a NaN on.
static inline double nf_number_min(double a, double b) {
  return ((a < b) | (isnan(a) != 0)) ? a : b;
}

static inline double nf_number_max(double a, double b) {
  return ((a > b) | (isnan(a) != 0)) ? a : b;
}

// How many blocks of `block` items cover `count` items.
static inline size_t nf_size_blocks(size_t count, size_t block) {
  return (count + block - 1) / block;
}

#endif
