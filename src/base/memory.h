// Allocation with checked sizes. Release everything with free().
#ifndef NF_BASE_MEMORY_H
#define NF_BASE_MEMORY_H

#include <stdbool.h>
#include <stdlib.h>

enum { NF_ALIGNMENT = 64 };

// `count` items of `size` bytes, aligned for any vector. NULL only on failure, also for no items.
__attribute__((malloc)) void *nf_memory_new(size_t count, size_t size);

// The same, filled with zeros.
__attribute__((malloc)) void *nf_memory_zeroed(size_t count, size_t size);

// Returns `items` with room for `needed` items, growing geometrically and updating *capacity.
// On failure returns NULL and leaves `items` valid. The block is not vector-aligned.
void *nf_memory_grow(void *items, size_t *capacity, size_t needed, size_t size);

// The bytes that the machine can still give, swap included.
size_t nf_memory_available(void);

// Linux grants more than it has, and kills a process once that is used. So a large block is
// refused beforehand unless it fits.
bool nf_memory_fits(size_t bytes);

// Asks for huge pages under a large block, which makes its first touch several times cheaper.
void nf_memory_advise(void *block, size_t bytes);

#endif
