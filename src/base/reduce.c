#include "base/reduce.h"

#include "base/memory.h"

enum { BLOCK = 512, LANES = 64, GRAIN = 1 << 15, LEAST_CHUNK_ROWS = 64 };

typedef struct {
  const nf_reduce_job *job;
  nf_level level;
  size_t chunk_rows;
  double *partials; // a row for each chunk
} column_job;

static nf_reduction merging(nf_reduction reduction) {
  return reduction == NF_SQUARES ? NF_SUM : reduction;
}

// Reduces `width` columns from `first` over rows [begin, end). Narrow rows are taken several at a
// time, so that the vector lanes stay full.
static void reduce_strip(const column_job *columns, size_t first, size_t width, size_t begin,
                         size_t end, double *results) {
  const nf_reduce_job *job = columns->job;
  const size_t stride = job->values->columns;
  const bool whole_rows = width == stride;
  const size_t lanes =
      whole_rows ? width * nf_size_min(end - begin, nf_size_blocks(LANES, width)) : width;
  double totals[BLOCK];
  double centres[BLOCK];
  double buffer[BLOCK];
  for (size_t i = 0; i < lanes; i++) {
    totals[i] = nf_reduction_start(job->reduction);
    centres[i] = job->centres ? job->centres[first + i % width] : 0;
  }
  const __auto_type take = NF_KERNEL_PICK(columns->level, nf_reduce_block);
  const size_t step = whole_rows ? BLOCK / lanes * lanes / width : 1;
  for (size_t row = begin; row < end; row += step) {
    const size_t count = nf_size_min(step, end - row) * width;
    const double *values = nf_array_numbers(job->values, row * stride + first, count, buffer);
    take(job->reduction, values, count / lanes, lanes, centres, totals);
    if (count % lanes)
      take(job->reduction, values + count - count % lanes, 1, count % lanes, centres, totals);
  }
  take(merging(job->reduction), totals + width, lanes / width - 1, width, centres, totals);
  for (size_t i = 0; i < width; i++)
    results[first + i] = totals[i];
}

static nf_status reduce_chunk(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const column_job *columns = context;
  const size_t width = columns->job->values->columns;
  for (size_t first = 0; first < width; first += BLOCK)
    reduce_strip(columns, first, nf_size_min(BLOCK, width - first), begin, end,
                 columns->partials + begin / columns->chunk_rows * width);
  return NF_OK;
}

static void start_results(const nf_reduce_job *job, size_t count) {
  for (size_t i = 0; i < count; i++)
    job->results[i] = nf_reduction_start(job->reduction);
}

// NOLINTNEXTLINE(misc-no-recursion): each level has at most 1/64 of the rows
nf_status nf_reduce_columns(nf_task *task, const nf_reduce_job *job) {
  const size_t rows = job->values->rows;
  const size_t width = job->values->columns;
  start_results(job, width);
  if (rows == 0 || width == 0)
    return NF_OK;
  column_job columns = {job, task->level, nf_size_max(GRAIN / width, LEAST_CHUNK_ROWS),
                        job->results};
  const size_t chunks = nf_size_blocks(rows, columns.chunk_rows);
  if (chunks == 1)
    return reduce_chunk(&columns, 0, rows, 0);
  columns.partials = nf_memory_new(chunks * width, sizeof(double));
  if (!columns.partials)
    return NF_NO_MEMORY;
  nf_status status = nf_parallel_for(task, NULL, rows, columns.chunk_rows, reduce_chunk, &columns);
  const nf_array partials = {NF_NUMBER, true, chunks, width, {columns.partials}};
  if (status == NF_OK)
    status = nf_reduce_columns(
        task, &(nf_reduce_job){merging(job->reduction), &partials, NULL, job->results});
  free(columns.partials);
  return status;
}

static nf_status reduce_row_range(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const nf_reduce_job *job = context;
  const size_t width = job->values->columns;
  double buffer[BLOCK];
  for (size_t row = begin; row < end; row++) {
    const double centre = job->centres ? job->centres[row] : 0;
    double total = nf_reduction_start(job->reduction);
    for (size_t first = 0; first < width; first += BLOCK) {
      const size_t count = nf_size_min(BLOCK, width - first);
      const double *values = nf_array_numbers(job->values, row * width + first, count, buffer);
      for (size_t i = 0; i < count; i++)
        total = nf_reduction_step(job->reduction, total, values[i], centre);
    }
    job->results[row] = total;
  }
  return NF_OK;
}

nf_status nf_reduce_rows(nf_task *task, const nf_reduce_job *job) {
  nf_reduce_job shared = *job;
  return nf_parallel_for(task, NULL, job->values->rows, GRAIN / (job->values->columns + 1),
                         reduce_row_range, &shared);
}

// Inlined, so that the commonest cases get loops of their own.
static inline __attribute__((always_inline)) void take_labelled(const nf_reduce_job *job,
                                                                nf_reduction reduction,
                                                                size_t width, const int64_t *labels,
                                                                size_t begin, size_t end) {
  const double *values = job->values->numbers;
  double *results = job->results;
  for (size_t row = begin; row < end; row++) {
    const int64_t label = labels[row];
    for (size_t i = 0; label > 0 && i < width; i++) {
      const size_t at = (size_t)(label - 1) * width + i;
      results[at] = nf_reduction_step(reduction, results[at], values[row * width + i],
                                      job->centres ? job->centres[at] : 0);
    }
  }
}

nf_status nf_reduce_groups(nf_task *task, const nf_reduce_job *job, const int64_t *labels,
                           size_t groups) {
  const size_t width = job->values->columns;
  start_results(job, groups * width);
  for (size_t begin = 0; begin < job->values->rows; begin += GRAIN) {
    NF_TRY(nf_task_poll(task, NULL, 0));
    const size_t end = nf_size_min(begin + GRAIN, job->values->rows);
    if (job->reduction == NF_SUM && width == 1)
      take_labelled(job, NF_SUM, 1, labels, begin, end);
    else if (job->reduction == NF_SUM && width == 2)
      take_labelled(job, NF_SUM, 2, labels, begin, end);
    else if (job->reduction == NF_SUM)
      take_labelled(job, NF_SUM, width, labels, begin, end);
    else
      take_labelled(job, job->reduction, width, labels, begin, end);
  }
  return NF_OK;
}

size_t nf_extreme_position(nf_reduction reduction, const double *values, size_t count) {
  const double sign = reduction == NF_LEAST ? 1 : -1;
  size_t best = 0;
  double least = sign * values[0];
  for (size_t i = 0; i < count; i++) {
    if (sign * values[i] >= least)
      continue;
    if (isnan(values[i]))
      return i + 1;
    best = i;
    least = sign * values[i];
  }
  return best + 1;
}

nf_status nf_extreme_find(nf_task *task, nf_reduction reduction, const double *values, size_t count,
                          size_t *position) {
  // Each chunk's extreme says which one chunk is worth a search.
  const size_t chunks = nf_size_blocks(count, GRAIN);
  double *extremes = nf_memory_new(chunks, sizeof *extremes);
  if (!extremes)
    return NF_NO_MEMORY;
  const nf_array column = {NF_NUMBER, false, count, 1, {(void *)values}};
  column_job job = {&(nf_reduce_job){reduction, &column, NULL, NULL}, task->level, GRAIN, extremes};
  const nf_status status = nf_parallel_for(task, NULL, count, GRAIN, reduce_chunk, &job);
  if (status == NF_OK) {
    const size_t chunk = nf_extreme_position(reduction, extremes, chunks) - 1;
    const size_t begin = chunk * GRAIN;
    *position = begin + NF_KERNEL_PICK(task->level, nf_reduce_find)(
                            values + begin, nf_size_min(GRAIN, count - begin), extremes[chunk]);
  }
  free(extremes);
  return status;
}

// Moves the values below `pivot` (or equal to it, if `closed`) to the front, without branching.
static size_t partition(double *values, size_t count, double pivot, bool closed) {
  size_t front = 0;
  for (size_t i = 0; i < count; i++) {
    const double value = values[i];
    values[i] = values[front];
    values[front] = value;
    front += closed ? value <= pivot : value < pivot;
  }
  return front;
}

// Puts the value of `rank` in its sorted place, with none larger before it or smaller after it.
static void select_rank(double *values, size_t count, size_t rank) {
  // Scattered pivots keep sorted and periodic data from being a worst case.
  for (uint64_t scatter = count; count > 1;) {
    scatter = scatter * 6364136223846793005U + 1442695040888963407U;
    const double pivot = values[(size_t)(((__uint128_t)scatter * count) >> 64)];
    size_t front = partition(values, count, pivot, false);
    if (rank < front) {
      count = front;
      continue;
    }
    if (front == 0) {
      front = partition(values, count, pivot, true);
      if (rank < front)
        return;
    }
    values += front;
    count -= front;
    rank -= front;
  }
}

double nf_quantile(double *values, size_t count, double share) {
  if (count == 0)
    return NAN;
  for (size_t i = 0; i < count; i++)
    if (isnan(values[i]))
      return NAN;
  const double place = share * (double)(count - 1);
  const size_t rank = (size_t)place;
  select_rank(values, count, rank);
  const double weight = place - (double)rank;
  if (weight == 0)
    return values[rank];
  const double next =
      values[rank + nf_extreme_position(NF_LEAST, values + rank + 1, count - rank - 1)];
  return next == values[rank] ? next : (1 - weight) * values[rank] + weight * next;
}
