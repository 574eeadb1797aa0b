#include "graph/lists.h"

#include "base/memory.h"

enum { SHORT_LIST = 48 };

void nf_lists_free(nf_lists *lists) {
  free(lists->offsets);
  free(lists->items);
  *lists = (nf_lists){0};
}

size_t nf_lists_owner(const nf_lists *lists, size_t position) {
  size_t low = 0;
  size_t high = lists->count;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    if (lists->offsets[middle] <= position)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static int compare_items(const void *a, const void *b) {
  const uint32_t x = *(const uint32_t *)a;
  const uint32_t y = *(const uint32_t *)b;
  return (x > y) - (x < y);
}

size_t nf_lists_find(const nf_lists *lists, size_t row, uint32_t item) {
  const uint32_t *found = bsearch(&item, nf_lists_row(lists, row), nf_lists_size(lists, row),
                                  sizeof item, compare_items);
  return found ? (size_t)(found - lists->items) : SIZE_MAX;
}

void nf_items_sort(uint32_t *items, size_t count) {
  if (count > SHORT_LIST) {
    qsort(items, count, sizeof *items, compare_items);
    return;
  }
  for (size_t i = 1; i < count; i++) {
    const uint32_t item = items[i];
    size_t at = i;
    for (; at > 0 && items[at - 1] > item; at--)
      items[at] = items[at - 1];
    items[at] = item;
  }
}

// Making lists starts with the size of list i at offsets[i + 1].
static nf_status start_sizes(size_t count, size_t range, nf_lists *lists) {
  *lists = (nf_lists){count, range, nf_memory_zeroed(count + 1, sizeof(size_t)), NULL, false};
  return lists->offsets ? NF_OK : NF_NO_MEMORY;
}

// Replaces each size by the start of its list. Appending through offsets[i + 1] then leaves there
// the end of list i, as it should be.
static nf_status make_room(nf_task *task, nf_lists *lists) {
  size_t total = 0;
  for (size_t i = 1; i <= lists->count; i++) {
    const size_t size = lists->offsets[i];
    lists->offsets[i] = total;
    total += size;
  }
  lists->items = nf_memory_new(total, sizeof *lists->items);
  return lists->items ? nf_task_poll(task, NULL, 0) : NF_NO_MEMORY;
}

static inline void append(nf_lists *lists, size_t row, size_t item) {
  lists->items[lists->offsets[row + 1]++] = (uint32_t)item;
}

typedef struct {
  nf_chunk_maker make;
  const void *context;
  nf_lists *lists;
  size_t *firsts; // where each chunk's items start, and then their total
} building;

static nf_status make_chunk(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const building *job = context;
  size_t *firsts = job->firsts + begin / NF_ROW_GRAIN;
  if (job->lists->items)
    job->make(job->context, begin, end, firsts[0], job->lists);
  else
    firsts[1] = job->make(job->context, begin, end, 0, NULL);
  return NF_OK;
}

static nf_status count_then_write(nf_task *task, building *job, size_t chunks) {
  nf_lists *lists = job->lists;
  NF_TRY(nf_parallel_for(task, NULL, lists->count, NF_ROW_GRAIN, make_chunk, job));
  for (size_t chunk = 0; chunk < chunks; chunk++)
    job->firsts[chunk + 1] += job->firsts[chunk];
  lists->offsets = nf_memory_new(lists->count + 1, sizeof *lists->offsets);
  lists->items = nf_memory_new(job->firsts[chunks], sizeof *lists->items);
  if (!lists->offsets || !lists->items)
    return NF_NO_MEMORY;
  lists->offsets[0] = 0;
  return nf_parallel_for(task, NULL, lists->count, NF_ROW_GRAIN, make_chunk, job);
}

nf_status nf_lists_build_chunks(nf_task *task, size_t count, size_t range, nf_chunk_maker make,
                                const void *context, nf_lists *lists) {
  *lists = (nf_lists){.count = count, .range = range};
  const size_t chunks = (count + NF_ROW_GRAIN - 1) / NF_ROW_GRAIN;
  building job = {make, context, lists, nf_memory_zeroed(chunks + 1, sizeof(size_t))};
  const nf_status status = job.firsts ? count_then_write(task, &job, chunks) : NF_NO_MEMORY;
  free(job.firsts);
  return status;
}

typedef struct {
  nf_row_maker make;
  const void *context;
} row_by_row;

static size_t make_rows(const void *context, size_t begin, size_t end, size_t first,
                        const nf_lists *lists) {
  const row_by_row *job = context;
  return nf_lists_make_rows(job->make, job->context, begin, end, first, lists);
}

nf_status nf_lists_build(nf_task *task, size_t count, size_t range, nf_row_maker make,
                         const void *context, nf_lists *lists) {
  return nf_lists_build_chunks(task, count, range, make_rows, &(row_by_row){make, context}, lists);
}

// Scattered writes miss the cache, so even a linear pass can take seconds.
static inline nf_status poll_at(nf_task *task, size_t position) {
  return position % (1U << 16) == 0 ? nf_task_poll(task, NULL, 0) : NF_OK;
}

nf_status nf_lists_from_pairs(nf_task *task, size_t count, size_t range, const nf_pair *pairs,
                              size_t pair_count, nf_lists *lists) {
  NF_TRY(start_sizes(count, range, lists));
  for (size_t p = 0; p < pair_count; p++)
    lists->offsets[pairs[p].row + 1]++;
  NF_TRY(make_room(task, lists));
  for (size_t p = 0; p < pair_count; p++) {
    NF_TRY(poll_at(task, p));
    append(lists, pairs[p].row, pairs[p].item);
  }
  return NF_OK;
}

nf_status nf_lists_from_labels(nf_task *task, const int64_t *labels, size_t objects, size_t count,
                               nf_lists *members) {
  NF_TRY(start_sizes(count, objects, members));
  for (size_t i = 0; i < objects; i++)
    if (labels[i] > 0)
      members->offsets[labels[i]]++;
  NF_TRY(make_room(task, members));
  for (size_t i = 0; i < objects; i++)
    if (labels[i] > 0)
      append(members, (size_t)labels[i] - 1, i);
  return NF_OK;
}

nf_status nf_lists_transpose(nf_task *task, const nf_lists *lists, nf_lists *transposed) {
  NF_TRY(start_sizes(lists->range, lists->count, transposed));
  const size_t total = nf_lists_total(lists);
  for (size_t at = 0; at < total; at++)
    transposed->offsets[lists->items[at] + 1]++;
  NF_TRY(make_room(task, transposed));
  for (size_t row = 0; row < lists->count; row++) {
    NF_TRY(poll_at(task, row));
    for (size_t at = lists->offsets[row]; at < lists->offsets[row + 1]; at++)
      append(transposed, lists->items[at], row);
  }
  transposed->symmetric = lists->symmetric;
  return NF_OK;
}
