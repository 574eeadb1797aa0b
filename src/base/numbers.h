// Small arithmetic that every folder needs.
#ifndef NF_BASE_NUMBERS_H
#define NF_BASE_NUMBERS_H

#include <stddef.h>

static inline size_t nf_size_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t nf_size_max(size_t a, size_t b) {
  return a > b ? a : b;
}

// How many blocks of `block` items cover `count` items.
static inline size_t nf_size_blocks(size_t count, size_t block) {
  return (count + block - 1) / block;
}

#endif
