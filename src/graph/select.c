// Keeping some of a graph's links: by a mask, by another graph, or by score.
#include "base/memory.h"
#include "base/numbers.h"
#include "graph/graph.h"

#include <string.h>

typedef struct {
  const nf_lists *graph;
  const uint8_t *keep;
} filtering;

enum { WORD = 64, BYTES = 8 };

// Copies those of WORD items whose flag is 1 to kept[count...], and returns the new count. For
// each item it notes how many of its group of eight were kept before it, and for each group the
// rest.
static inline size_t keep_word(const uint32_t *items, const uint8_t *flags, uint32_t *kept,
                               size_t count, uint8_t *within, uint16_t *before) {
  uint64_t bits = 0;
  for (size_t group = 0, sum = count; group < WORD / BYTES; group++) {
    uint64_t eight = 0;
    memcpy(&eight, flags + group * BYTES, BYTES);
    // One product sums each byte's predecessors, and the other gathers their lowest bits.
    const uint64_t sums = eight * UINT64_C(0x0101010101010101), earlier = sums - eight;
    bits |= eight * UINT64_C(0x0102040810204080) >> 56 << group * BYTES;
    memcpy(within + group * BYTES, &earlier, BYTES);
    before[group] = (uint16_t)sum;
    sum += sums >> 56;
  }
  for (; bits; bits &= bits - 1)
    kept[count++] = items[__builtin_ctzll(bits)];
  return count;
}

// Lists may be short and uneven, so the links go in one flat loop, which notes how many were kept
// before each; the offsets are read from that.
static size_t filter_rows(const void *context, size_t begin, size_t end, size_t first,
                          const nf_lists *lists) {
  enum { BLOCK = 2048 };
  const filtering *job = context;
  const size_t *offsets = job->graph->offsets;
  const uint32_t *given = job->graph->items;
  const uint8_t *keep = job->keep;
  const size_t stop = offsets[end];
  size_t at = first;
  if (!lists) {
    // Narrow sums fill the vector lanes.
    for (size_t start = offsets[begin]; start < stop; start += BLOCK) {
      uint16_t sum = 0;
      for (size_t link = start; link < nf_size_min(start + BLOCK, stop); link++)
        sum += keep[link];
      at += sum;
    }
    return at;
  }
  size_t *ends = lists->offsets + 1;
  for (size_t start = offsets[begin], row = begin; row < end; start += BLOCK) {
    const size_t size = nf_size_min(BLOCK, stop - start);
    uint8_t flags[BLOCK + WORD], within[BLOCK + WORD];
    uint16_t before[(BLOCK + WORD) / BYTES];
    memcpy(flags, keep + start, size);
    memset(flags + size, 0, WORD);
    size_t count = 0;
    for (size_t i = 0; i <= size; i += WORD)
      count = keep_word(given + start + i, flags + i, lists->items + at, count, within + i,
                        before + i / BYTES);
    for (; row < end && offsets[row + 1] <= start + size; row++) {
      const size_t i = offsets[row + 1] - start;
      ends[row] = at + before[i / BYTES] + within[i];
    }
    at += count;
  }
  return at - first;
}

nf_status nf_graph_filter(nf_task *task, const nf_lists *graph, const uint8_t *keep,
                          nf_lists *kept) {
  return nf_lists_build_chunks(task, graph->count, graph->range, filter_rows,
                               &(filtering){graph, keep}, kept);
}

static inline size_t induce_row(const void *context, size_t row, uint32_t *items) {
  const filtering *job = context;
  const uint32_t *given = nf_lists_row(job->graph, row);
  const size_t size = job->keep[row] ? nf_lists_size(job->graph, row) : 0;
  size_t kept = 0;
  for (size_t i = 0; i < size; i++) {
    if (items && job->keep[given[i]])
      items[kept] = given[i];
    kept += job->keep[given[i]];
  }
  return kept;
}

static size_t induce_rows(const void *context, size_t begin, size_t end, size_t first,
                          const nf_lists *lists) {
  const filtering job = *(const filtering *)context;
  return nf_lists_make_rows(induce_row, &job, begin, end, first, lists);
}

nf_status nf_graph_induce(nf_task *task, const nf_lists *graph, const uint8_t *included,
                          nf_lists *kept) {
  NF_TRY(nf_lists_build_chunks(task, graph->count, graph->range, induce_rows,
                               &(filtering){graph, included}, kept));
  kept->symmetric = graph->symmetric;
  return NF_OK;
}

typedef struct {
  const nf_lists *a, *b;
  bool wanted[2][2]; // by whether a link is in a, and whether in b
} combining;

static inline size_t combine_row(const void *context, size_t row, uint32_t *items) {
  const combining *job = context;
  const uint32_t *a = nf_lists_row(job->a, row);
  const uint32_t *b = nf_lists_row(job->b, row);
  const uint32_t *a_end = a + nf_lists_size(job->a, row);
  const uint32_t *b_end = b + nf_lists_size(job->b, row);
  size_t kept = 0;
  while (a < a_end || b < b_end) {
    const uint32_t x = a < a_end ? *a : NF_NO_OBJECT;
    const uint32_t y = b < b_end ? *b : NF_NO_OBJECT;
    const bool wanted = job->wanted[x <= y][y <= x];
    if (items && wanted)
      items[kept] = x < y ? x : y;
    kept += wanted;
    a += x <= y;
    b += y <= x;
  }
  return kept;
}

static size_t combine_rows(const void *context, size_t begin, size_t end, size_t first,
                           const nf_lists *lists) {
  return nf_lists_make_rows(combine_row, context, begin, end, first, lists);
}

nf_status nf_graph_combine(nf_task *task, const nf_lists *a, const nf_lists *b,
                           nf_set_operation operation, nf_lists *combined) {
  combining job = {.a = a, .b = b};
  job.wanted[0][1] = operation == NF_UNION;
  job.wanted[1][0] = operation != NF_INTERSECTION;
  job.wanted[1][1] = operation != NF_DIFFERENCE;
  NF_TRY(nf_lists_build_chunks(task, a->count, a->range, combine_rows, &job, combined));
  combined->symmetric = a->symmetric && b->symmetric;
  return NF_OK;
}

typedef struct {
  nf_task *task;
  const nf_lists *graph;
  const nf_places *places;
  const double *scores;
  uint8_t *keep;
} choosing;

// Whether the step from `object` to `other` comes before that to `rival`.
static bool wins_tie(const nf_places *places, size_t object, size_t other, size_t rival) {
  for (size_t axis = 0; axis < places->space.dimension; axis++) {
    const double here = nf_place(places, object)[axis];
    const double a = nf_space_step(&places->space, axis, here, nf_place(places, other)[axis]);
    const double b = nf_space_step(&places->space, axis, here, nf_place(places, rival)[axis]);
    if (a != b)
      return a < b;
  }
  return false;
}

static nf_status refuse_score(const choosing *job, size_t row, size_t link) {
  return nf_task_fail(job->task, NF_INVALID, "the score of the link from %zu to %zu is NaN",
                      row + 1, (size_t)job->graph->items[link] + 1);
}

static nf_status choose_outgoing(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const choosing job = *(const choosing *)context;
  const size_t *offsets = job.graph->offsets;
  const uint32_t *items = job.graph->items;
  memset(job.keep + offsets[begin], 0, offsets[end] - offsets[begin]);
  for (size_t row = begin; row < end; row++) {
    size_t best = offsets[row];
    if (best == offsets[row + 1])
      continue;
    for (size_t link = best; link < offsets[row + 1]; link++) {
      const double score = job.scores[link];
      if (isnan(score))
        return refuse_score(&job, row, link);
      best = score > job.scores[best] ? link : best;
    }
    for (size_t link = best + 1; link < offsets[row + 1]; link++)
      if (job.scores[link] == job.scores[best] &&
          wins_tie(job.places, row, items[link], items[best]))
        best = link;
    job.keep[best] = 1;
  }
  return NF_OK;
}

// `chosen` holds for each object one more than its best link so far, or 0.
static nf_status choose_incoming(const choosing *job, size_t *chosen) {
  const nf_lists *graph = job->graph;
  memset(job->keep, 0, nf_lists_total(graph));
  for (size_t row = 0; row < graph->count; row++) {
    if (row % NF_ROW_GRAIN == 0)
      NF_TRY(nf_task_poll(job->task, NULL, 0));
    for (size_t link = graph->offsets[row]; link < graph->offsets[row + 1]; link++) {
      const double score = job->scores[link];
      const uint32_t target = graph->items[link];
      if (isnan(score))
        return refuse_score(job, row, link);
      if (chosen[target]) {
        const size_t rival = chosen[target] - 1;
        if (score < job->scores[rival] ||
            (score == job->scores[rival] &&
             !wins_tie(job->places, target, row, nf_lists_owner(graph, rival))))
          continue;
        job->keep[rival] = 0;
      }
      chosen[target] = link + 1;
      job->keep[link] = 1;
    }
  }
  return NF_OK;
}

nf_status nf_graph_choose(nf_task *task, const nf_lists *graph, const nf_places *places,
                          const double *scores, bool incoming, uint8_t *keep) {
  choosing job = {task, graph, places, scores, NULL};
  job.keep = keep;
  if (!incoming)
    return nf_parallel_for(task, NULL, graph->count, NF_ROW_GRAIN, choose_outgoing, &job);
  size_t *chosen = nf_memory_zeroed(graph->count, sizeof *chosen);
  const nf_status status = chosen ? choose_incoming(&job, chosen) : NF_NO_MEMORY;
  free(chosen);
  return status;
}
