#include "base/rows.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sort.h"

#include <string.h>

enum { GRAIN = 1 << 15 };

size_t nf_integers_find_outside(const int64_t *values, size_t count, int64_t low, int64_t high) {
  size_t i = 0;
  // A value outside sets the top bit of one of the differences. Blocks without one are skipped.
  for (; i + 64 <= count; i += 64) {
    uint64_t signs = 0;
    for (size_t j = i; j < i + 64; j++)
      signs |= ((uint64_t)values[j] - (uint64_t)low) | ((uint64_t)high - (uint64_t)values[j]);
    if (signs >> 63)
      break;
  }
  while (i < count && values[i] >= low && values[i] <= high)
    i++;
  return i;
}

// memcpy, without the call for the short rows that are the rule.
static inline void copy_row(char *to, const char *from, size_t bytes) {
  if (bytes == 8) {
    memcpy(to, from, 8);
  } else if (bytes == 1) {
    *to = *from;
  } else if (bytes >= 16 && bytes <= 32) {
    memcpy(to, from, 16);
    memcpy(to + bytes - 16, from + bytes - 16, 16);
  } else {
    memcpy(to, from, bytes);
  }
}

static size_t row_bytes(const nf_array *array) {
  return array->columns * nf_type_size(array->type);
}

typedef struct {
  const char *from;
  char *to;
  const int64_t *rows;
  size_t bytes;
} take_job;

static nf_status take_range(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const take_job job = *(const take_job *)context;
  for (size_t i = begin; i < end; i++)
    copy_row(job.to + i * job.bytes, job.from + (size_t)(job.rows[i] - 1) * job.bytes, job.bytes);
  return NF_OK;
}

nf_status nf_rows_take(nf_task *task, const nf_array *from, const int64_t *rows, nf_array *to) {
  take_job job = {from->data, to->data, rows, row_bytes(from)};
  return nf_parallel_for(task, NULL, to->rows, GRAIN / (from->columns + 1), take_range, &job);
}

void nf_rows_put(const nf_array *from, const int64_t *rows, size_t count, nf_array *to) {
  const size_t bytes = row_bytes(to);
  const size_t step = from->rows == 1 ? 0 : bytes;
  for (size_t i = 0; i < count; i++)
    copy_row((char *)to->data + (size_t)(rows[i] - 1) * bytes, (const char *)from->data + i * step,
             bytes);
}

void nf_columns_copy(const nf_array *from, size_t from_column, size_t width, nf_array *to,
                     size_t to_column) {
  const size_t size = nf_type_size(from->type);
  const size_t from_step = row_bytes(from);
  const size_t to_step = row_bytes(to);
  const char *source = (const char *)from->data + from_column * size;
  char *target = (char *)to->data + to_column * size;
  if (width * size == 8) {
    for (size_t row = 0, rows = from->rows; row < rows; row++)
      memcpy(target + row * to_step, source + row * from_step, 8);
    return;
  }
  for (size_t row = 0, rows = from->rows; row < rows; row++)
    copy_row(target + row * to_step, source + row * from_step, width * size);
}

void nf_array_transpose(const nf_array *from, nf_array *to) {
  enum { TILE_ROWS = 256 };
  const size_t size = nf_type_size(from->type);
  for (size_t begin = 0; begin < from->rows; begin += TILE_ROWS) {
    nf_array tile = *from;
    tile.rows = nf_size_min(TILE_ROWS, from->rows - begin);
    tile.data = (char *)from->data + begin * row_bytes(from);
    for (size_t column = 0; column < from->columns; column++) {
      nf_array run = {from->type, false, tile.rows, 1, {NULL}};
      run.data = (char *)to->data + (column * from->rows + begin) * size;
      nf_columns_copy(&tile, column, 1, &run, 0);
    }
  }
}

size_t nf_mask_count(const uint8_t *mask, size_t count) {
  size_t found = 0;
  for (size_t begin = 0; begin < count; begin += 240) {
    uint8_t block = 0; // a byte sum stays in wide vector lanes
    for (size_t i = begin, end = nf_size_min(begin + 240, count); i < end; i++)
      block += mask[i];
    found += block;
  }
  return found;
}

void nf_mask_find(const uint8_t *mask, int64_t *positions, size_t found) {
  for (size_t i = 0, written = 0; written < found; i++) {
    positions[written] = (int64_t)i + 1;
    written += mask[i];
  }
}

static inline uint64_t key_at(const nf_array *array, size_t at) {
  if (array->type == NF_NUMBER)
    return nf_key_of_number(array->numbers[at]);
  return array->type == NF_INTEGER ? nf_key_of_integer(array->integers[at]) : array->booleans[at];
}

nf_status nf_rows_order(nf_task *task, const nf_array *array, bool descending, int64_t *order) {
  nf_keyed *entries = nf_memory_new(array->rows, sizeof *entries);
  if (!entries)
    return NF_NO_MEMORY;
  for (size_t i = 0; i < array->rows; i++)
    entries[i].item = (int64_t)i;
  nf_status status = NF_OK;
  for (size_t column = array->columns; status == NF_OK && column-- > 0;) {
    for (size_t i = 0; i < array->rows; i++) {
      const uint64_t key = key_at(array, (size_t)entries[i].item * array->columns + column);
      const bool is_nan = array->type == NF_NUMBER && key == UINT64_MAX;
      entries[i].key = descending && !is_nan ? ~key : key;
    }
    status = nf_keyed_sort(task, entries, array->rows);
  }
  for (size_t i = 0; i < array->rows; i++)
    order[i] = entries[i].item + 1;
  free(entries);
  return status;
}

static uint64_t hash_row(const nf_array *array, size_t row) {
  uint64_t hash = 0;
  for (size_t i = 0; i < array->columns; i++) {
    const __uint128_t mixed =
        (__uint128_t)(hash ^ key_at(array, row * array->columns + i)) * 0x9e3779b97f4a7c15U;
    hash = ((uint64_t)mixed ^ (uint64_t)(mixed >> 64)) * 0xbf58476d1ce4e5b9U;
  }
  return hash;
}

static bool rows_equal(const nf_array *array, size_t a, size_t b) {
  for (size_t i = 0; i < array->columns; i++)
    if (key_at(array, a * array->columns + i) != key_at(array, b * array->columns + i))
      return false;
  return true;
}

// A slot holds the number of a group's first row, under the low bits of its hash.
enum { ROW_BITS = 40, LOOK_AHEAD = 16 };

nf_status nf_rows_group(nf_task *task, const nf_array *array, int64_t *labels, size_t *groups) {
  const size_t rows = array->rows;
  const int bits = 64 - __builtin_clzll(rows + rows / 2 + 1);
  const size_t last_slot = ((size_t)1 << bits) - 1;
  uint64_t *slots = nf_memory_zeroed(last_slot + 1, sizeof *slots);
  if (!slots)
    return NF_NO_MEMORY;
  // The hashes wait in `labels`, so that slots can be fetched before they are needed.
  uint64_t *hashes = (uint64_t *)labels;
  for (size_t row = 0; row < rows; row++)
    hashes[row] = hash_row(array, row);
  nf_status status = NF_OK;
  int64_t count = 0;
  for (size_t row = 0; row < rows && status == NF_OK; row++) {
    if (row + LOOK_AHEAD < rows)
      __builtin_prefetch(&slots[hashes[row + LOOK_AHEAD] >> (64 - bits)]);
    const uint64_t tag = hashes[row] << ROW_BITS;
    size_t slot = hashes[row] >> (64 - bits);
    while (slots[slot] &&
           ((slots[slot] ^ tag) >> ROW_BITS || !rows_equal(array, (slots[slot] ^ tag) - 1, row)))
      slot = (slot + 1) & last_slot;
    labels[row] = slots[slot] ? labels[(slots[slot] ^ tag) - 1] : ++count;
    slots[slot] = slots[slot] ? slots[slot] : tag | (row + 1);
    if (row % GRAIN == 0)
      status = nf_task_poll(task, NULL, 0);
  }
  *groups = (size_t)count;
  free(slots);
  return status;
}

typedef struct {
  const nf_array *values, *edges;
  int64_t *places;
} locate_job;

static nf_status locate_range(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const locate_job *job = context;
  const double *edges = job->edges->numbers;
  const size_t edge_count = nf_array_size(job->edges);
  for (size_t i = begin; i < end; i++) {
    const double value = job->values->numbers[i];
    size_t below = 0;
    for (size_t left = edge_count; left > 1; left -= left / 2)
      below += (size_t)(edges[below + left / 2] <= value) * (left / 2);
    job->places[i] = (int64_t)below + (edge_count > 0 && edges[below] <= value);
  }
  return NF_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the job
nf_status nf_values_locate(nf_task *task, const nf_array *values, const nf_array *edges,
                           int64_t *places) {
  locate_job job = {values, edges, places};
  return nf_parallel_for(task, NULL, nf_array_size(values), GRAIN, locate_range, &job);
}
