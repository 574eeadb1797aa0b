#include "base/memory.h"

#include "base/numbers.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, HUGE_BLOCK_BYTES = 4 << 20 };

void nf_memory_advise(void *block, size_t bytes) {
  if (bytes < HUGE_BLOCK_BYTES)
    return;
  const size_t to_page = -(uintptr_t)block % PAGE_BYTES;
  (void)madvise((char *)block + to_page, bytes - to_page, MADV_HUGEPAGE);
}

void *nf_memory_new(size_t count, size_t size) {
  size_t bytes = 0;
  void *block = NULL;
  if (__builtin_mul_overflow(count, size, &bytes) ||
      posix_memalign(&block, NF_ALIGNMENT, nf_size_max(bytes, 1)) != 0)
    return NULL;
  nf_memory_advise(block, bytes);
  return block;
}

void *nf_memory_zeroed(size_t count, size_t size) {
  void *block = nf_memory_new(count, size);
  return block ? memset(block, 0, count * size) : NULL;
}

void *nf_memory_grow(void *items, size_t *capacity, size_t needed, size_t size) {
  if (items && needed <= *capacity)
    return items;
  const size_t grown = nf_size_max(needed, *capacity + *capacity / 2 + 16);
  void *block = reallocarray(items, grown, size);
  if (block)
    *capacity = grown;
  return block;
}
