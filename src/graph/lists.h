// Lists of indices, stored end to end. They hold a graph's links, the members of classes and the
// vertices of curves. Indices count from 0.
//
// A graph is lists with count == range, each rising, without repeats or its own row. A link is
// named by its position in `items`, and a column has one value for each link in that order.
//
// Here and in the other headers of this folder, a function that fills lists takes zeroed ones, and
// the caller frees them whether or not it succeeds.
#ifndef NF_GRAPH_LISTS_H
#define NF_GRAPH_LISTS_H

#include "base/task.h"

#include <stdint.h>

#define NF_MOST_OBJECTS ((size_t)INT32_MAX)
#define NF_NO_OBJECT UINT32_MAX

// Rows of short lists that make a chunk of parallel work.
enum { NF_ROW_GRAIN = 16384 };

typedef struct {
  size_t count;    // of lists
  size_t range;    // every item is below it
  size_t *offsets; // count + 1: list i is items[offsets[i] .. offsets[i + 1])
  uint32_t *items;
  bool symmetric; // a graph known to hold the reverse of each link
} nf_lists;

static inline size_t nf_lists_total(const nf_lists *lists) {
  return lists->offsets[lists->count];
}

static inline size_t nf_lists_size(const nf_lists *lists, size_t row) {
  return lists->offsets[row + 1] - lists->offsets[row];
}

static inline const uint32_t *nf_lists_row(const nf_lists *lists, size_t row) {
  return lists->items + lists->offsets[row];
}

// Frees the blocks and zeroes the struct.
void nf_lists_free(nf_lists *lists);

// The list that holds the item at `position`, in O(log count).
size_t nf_lists_owner(const nf_lists *lists, size_t position);

// The position of `item` in a rising list, or SIZE_MAX.
size_t nf_lists_find(const nf_lists *lists, size_t row, uint32_t item);

// Writes list `row` to `items` and returns its size. With `items` NULL it only counts.
typedef size_t (*nf_row_maker)(const void *context, size_t row, uint32_t *items);

// Makes lists in two parallel passes, so that they take exactly the memory that they need.
nf_status nf_lists_build(nf_task *task, size_t count, size_t range, nf_row_maker make,
                         const void *context, nf_lists *lists);

// Makes lists [begin, end) and returns how many items they hold. With `lists` NULL it only counts;
// otherwise it writes from items[first] on, and sets offsets[begin + 1 .. end].
typedef size_t (*nf_chunk_maker)(const void *context, size_t begin, size_t end, size_t first,
                                 const nf_lists *lists);

// The body of a chunk maker that goes list by list. The compiler can inline `make` here.
static inline size_t nf_lists_make_rows(nf_row_maker make, const void *context, size_t begin,
                                        size_t end, size_t first, const nf_lists *lists) {
  size_t at = first;
  for (size_t row = begin; !lists && row < end; row++)
    at += make(context, row, NULL);
  for (size_t row = begin; lists && row < end; row++) {
    at += make(context, row, lists->items + at);
    lists->offsets[row + 1] = at;
  }
  return at - first;
}

// nf_lists_build for a maker that gains from seeing many lists at once.
nf_status nf_lists_build_chunks(nf_task *task, size_t count, size_t range, nf_chunk_maker make,
                                const void *context, nf_lists *lists);

typedef struct {
  uint32_t row, item;
} nf_pair;

// Puts each item in its row's list, in the order given. Pairs must be within `count` and `range`.
nf_status nf_lists_from_pairs(nf_task *task, size_t count, size_t range, const nf_pair *pairs,
                              size_t pair_count, nf_lists *lists);

// The members of `count` classes, rising. Labels run from 1 to `count`, with 0 for no class.
nf_status nf_lists_from_labels(nf_task *task, const int64_t *labels, size_t objects, size_t count,
                               nf_lists *members);

// List j of the result holds, rising, each i whose list holds j. For a graph: its links reversed.
nf_status nf_lists_transpose(nf_task *task, const nf_lists *lists, nf_lists *transposed);

// Sorts in place; quickest on short lists that are nearly in order.
void nf_items_sort(uint32_t *items, size_t count);

#endif
