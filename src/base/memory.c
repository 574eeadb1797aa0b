#include "base/memory.h"

#include "base/numbers.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, HUGE_BLOCK_BYTES = 4 << 20, CHECKED_BLOCK_BYTES = 64 << 20 };

size_t nf_memory_available(void) {
  FILE *facts = fopen("/proc/meminfo", "re");
  if (!facts)
    return SIZE_MAX;
  size_t kilobytes = 0;
  for (char line[128]; fgets(line, sizeof line, facts);)
    if (strstr(line, "MemAvailable:") || strstr(line, "SwapFree:"))
      kilobytes += strtoull(strchr(line, ':') + 1, NULL, 10);
  (void)fclose(facts);
  return kilobytes << 10;
}

bool nf_memory_fits(size_t bytes) {
  return bytes < CHECKED_BLOCK_BYTES || bytes <= nf_memory_available();
}

void nf_memory_advise(void *block, size_t bytes) {
  if (bytes < HUGE_BLOCK_BYTES)
    return;
  const size_t to_page = -(uintptr_t)block % PAGE_BYTES;
  (void)madvise((char *)block + to_page, bytes - to_page, MADV_HUGEPAGE);
}

void *nf_memory_new(size_t count, size_t size) {
  size_t bytes = 0;
  void *block = NULL;
  if (__builtin_mul_overflow(count, size, &bytes) || !nf_memory_fits(bytes) ||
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
  void *block =
      nf_memory_fits((grown - *capacity) * size) ? reallocarray(items, grown, size) : NULL;
  if (block)
    *capacity = grown;
  return block;
}
