// A most-significant-digit radix sort. Each pass splits on the bits where its keys differ.
#include "base/sort.h"

#include "base/memory.h"

enum { INSERTION_COUNT = 24, MOST_BITS = 11, PARALLEL_COUNT = 1 << 15 };

typedef struct {
  nf_task *task;
  nf_keyed *from, *spare, *result; // `result` is one of the other two
  size_t starts[(1 << MOST_BITS) + 1];
} buckets;

static void insert_sorted(const nf_keyed *from, nf_keyed *to, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const nf_keyed entry = from[i];
    size_t place = i;
    for (; place > 0 && to[place - 1].key > entry.key; place--)
      to[place] = to[place - 1];
    to[place] = entry;
  }
}

// Deals split->spare into split->from. Returns the number of buckets, or 0 if all keys are equal.
static size_t deal(buckets *split, size_t count) {
  const nf_keyed *entries = split->spare;
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (size_t i = 0; i < count; i++) {
    low = entries[i].key < low ? entries[i].key : low;
    high = entries[i].key > high ? entries[i].key : high;
  }
  if (low == high)
    return 0;
  const int count_bits = 63 - __builtin_clzll(count);
  const int bits = count_bits < MOST_BITS ? count_bits : MOST_BITS;
  const int range_bits = 64 - __builtin_clzll(high - low);
  const int shift = range_bits > bits ? range_bits - bits : 0;
  const size_t bucket_count = ((high - low) >> shift) + 1;

  size_t *starts = split->starts;
  memset(starts, 0, (bucket_count + 1) * sizeof *starts);
  for (size_t i = 0; i < count; i++)
    starts[(entries[i].key - low) >> shift]++;
  for (size_t b = 1; b <= bucket_count; b++)
    starts[b] += starts[b - 1];
  for (size_t i = count; i-- > 0;)
    split->from[--starts[(entries[i].key - low) >> shift]] = entries[i];
  return bucket_count;
}

static nf_status sort_range(nf_task *task, nf_keyed *from, nf_keyed *spare, nf_keyed *result,
                            size_t count);

// NOLINTNEXTLINE(misc-no-recursion): each level uses up at least four of the 64 bits
static nf_status sort_buckets(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const buckets *split = context;
  nf_task serial;
  nf_task *task = split->task;
  if (task->threads > 1) {
    serial = nf_task_serial(task);
    task = &serial;
  }
  // Neighbouring small buckets are finished together, by one nearly idle insertion sort.
  size_t pending = split->starts[begin];
  for (size_t b = begin; b < end; b++) {
    const size_t start = split->starts[b];
    const size_t count = split->starts[b + 1] - start;
    if (count <= INSERTION_COUNT)
      continue;
    insert_sorted(split->from + pending, split->result + pending, start - pending);
    NF_TRY(
        sort_range(task, split->from + start, split->spare + start, split->result + start, count));
    pending = start + count;
  }
  insert_sorted(split->from + pending, split->result + pending, split->starts[end] - pending);
  return NF_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static nf_status sort_range(nf_task *task, nf_keyed *from, nf_keyed *spare, nf_keyed *result,
                            size_t count) {
  buckets split;
  split.task = task;
  split.from = spare;
  split.spare = from;
  split.result = result;
  const size_t bucket_count = deal(&split, count);
  if (bucket_count == 0) {
    memmove(result, from, count * sizeof *from);
    return NF_OK;
  }
  if (count >= PARALLEL_COUNT)
    return nf_parallel_for(task, NULL, bucket_count, 1, sort_buckets, &split);
  return sort_buckets(&split, 0, bucket_count, 0);
}

nf_status nf_keyed_sort(nf_task *task, nf_keyed *entries, size_t count) {
  if (count <= INSERTION_COUNT) {
    insert_sorted(entries, entries, count);
    return NF_OK;
  }
  nf_keyed *spare = nf_memory_new(count, sizeof *spare);
  if (!spare)
    return NF_NO_MEMORY;
  const nf_status status = sort_range(task, entries, spare, entries, count);
  free(spare);
  return status;
}
