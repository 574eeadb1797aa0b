#include "graph/grid.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sort.h"

enum { EVEN_GRAIN = 1 << 17 };

// How far off its line a rounded coordinate may be, in steps.
static const double LINE_TOLERANCE = 0.02;
// Values closer than this share of the mean gap between points differ by rounding alone.
static const double NOISE = 1e-3;

typedef struct {
  const double *values; // values[i · stride] belongs to point i
  size_t stride, count;
  double period;
  double *lines; // the lowest value on each, rising
  size_t line_count;
} axis_values;

// Lists every distinct value at least once. A cache of recent ones drops nearly all repeats.
static size_t list_values(const axis_values *axis, uint64_t *recent, int bits, nf_keyed *entries) {
  const double *values = axis->values;
  const size_t stride = axis->stride, end = axis->count * stride;
  size_t listed = 0;
  for (size_t at = 0; at < end; at += stride) {
    const uint64_t key = nf_key_of_number(values[at]);
    uint64_t *slot = &recent[(key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits)];
    if (*slot != key) {
      entries[listed++] = (nf_keyed){key, (int64_t)at};
      *slot = key;
    }
  }
  return listed;
}

static void merge_into_lines(axis_values *axis, const nf_keyed *sorted, size_t count) {
  double previous = axis->values[sorted[0].item];
  const double range = axis->values[sorted[count - 1].item] - previous;
  axis->lines[axis->line_count++] = previous;
  for (size_t i = 1; i < count; i++) {
    const double value = axis->values[sorted[i].item];
    if (value - previous > NOISE * range / (double)axis->count)
      axis->lines[axis->line_count++] = value;
    previous = value;
  }
}

static nf_status find_lines(nf_task *task, axis_values *axis) {
  const int bits = axis->count > 4096 ? 16 : 10;
  uint64_t *recent = nf_memory_zeroed((size_t)1 << bits, sizeof *recent);
  nf_keyed *entries = nf_memory_new(axis->count, sizeof *entries);
  nf_status status = NF_NO_MEMORY;
  if (recent && entries) {
    const size_t listed = list_values(axis, recent, bits, entries);
    axis->lines = nf_memory_new(listed, sizeof *axis->lines);
    status = axis->lines ? nf_keyed_sort(task, entries, listed) : NF_NO_MEMORY;
    if (status == NF_OK)
      merge_into_lines(axis, entries, listed);
  }
  free(recent);
  free(entries);
  return status;
}

// The even step that fits every line, or 0.
static double fit_step(const double *lines, size_t count) {
  double least = INFINITY;
  for (size_t i = 1; i < count; i++)
    least = fmin(least, lines[i] - lines[i - 1]);
  // The mean of the single gaps is exact enough to count the steps across a wide hole.
  double sum = 0, single_gaps = 0;
  for (size_t i = 1; i < count; i++) {
    if (lines[i] - lines[i - 1] < 1.5 * least) {
      sum += lines[i] - lines[i - 1];
      single_gaps++;
    }
  }
  double steps = 0;
  for (size_t i = 1; i < count; i++)
    steps += rint((lines[i] - lines[i - 1]) * single_gaps / sum);
  if (!(steps < (double)NF_MOST_OBJECTS))
    return 0;
  const double step = (lines[count - 1] - lines[0]) / steps;
  if (!isnormal(step))
    return 0;
  for (size_t i = 1; i < count; i++) {
    const double position = (lines[i] - lines[0]) / step;
    if (!(fabs(position - rint(position)) <= LINE_TOLERANCE))
      return 0;
  }
  return step;
}

// Lines with no other line one step away.
static size_t count_lone_lines(const axis_values *axis, double step) {
  const double *lines = axis->lines;
  size_t lone = 0;
  for (size_t i = 0; i < axis->line_count; i++)
    lone += (i == 0 || lines[i] - lines[i - 1] > 1.5 * step) &&
            (i + 1 == axis->line_count || lines[i + 1] - lines[i] > 1.5 * step);
  return lone;
}

typedef struct {
  const axis_values *axis;
  const nf_grid_axis *found;
  double *cells;
} numbering;

static nf_status number_points(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const numbering job = *(const numbering *)context;
  const axis_values axis = *job.axis;
  const nf_grid_axis found = *job.found;
  const double lines_per_unit = 1 / found.step;
  for (size_t at = begin * axis.stride; at < end * axis.stride; at += axis.stride) {
    const int64_t line = (int64_t)((axis.values[at] - found.origin) * lines_per_unit + 0.5);
    job.cells[at] = (double)(line < (int64_t)found.lines ? line : line % (int64_t)found.lines);
  }
  return NF_OK;
}

static nf_status number_evenly(nf_task *task, const axis_values *axis, double step,
                               nf_grid_axis *found, double *cells) {
  const double origin = axis->lines[0];
  const double period = axis->period / step;
  const bool closes = rint(period) >= 1 && period < (double)NF_MOST_OBJECTS &&
                      fabs(period - rint(period)) <= LINE_TOLERANCE;
  const double lines =
      closes ? rint(period) : rint((axis->lines[axis->line_count - 1] - origin) / step) + 1;
  *found = (nf_grid_axis){(size_t)lines, origin, step, closes ? lines : period, true};
  return nf_parallel_for(task, NULL, axis->count, EVEN_GRAIN, number_points,
                         &(numbering){axis, found, cells});
}

static size_t rank_of(const axis_values *axis, double value) {
  size_t low = 0;
  for (size_t size = axis->line_count; size > 1; size -= size / 2)
    low += axis->lines[low + size / 2] <= value ? size / 2 : 0;
  return low;
}

static void number_by_rank(const axis_values *axis, nf_grid_axis *found, double *cells) {
  const size_t last = axis->line_count - 1;
  const double range = axis->lines[last] - axis->lines[0];
  *found = (nf_grid_axis){last + 1, axis->lines[0], range / (double)last, 0, false};
  if (axis->period != 0) {
    // The gap that closes the ring, in steps like those beside it: 0 if the ends are one line.
    const double beside =
        fmax(axis->lines[1] - axis->lines[0], axis->lines[last] - axis->lines[last - 1]);
    const double gap = (axis->period - range) / beside;
    found->period = (double)last + (gap > LINE_TOLERANCE ? fmax(1, rint(gap)) : 0);
    const bool fits = gap >= -LINE_TOLERANCE && found->period < (double)NF_MOST_OBJECTS;
    found->lines = fits ? (size_t)found->period : 0;
  }
  for (size_t i = 0; found->lines > 0 && i < axis->count; i++) {
    const size_t rank = rank_of(axis, axis->values[i * axis->stride]);
    cells[i * axis->stride] = rank < found->lines ? (double)rank : 0;
  }
}

static nf_status number_lines(nf_task *task, const axis_values *axis, nf_grid_axis *found,
                              double *cells) {
  if (axis->line_count == 1) {
    *found = (nf_grid_axis){1, axis->lines[0], 0, 0, true};
    for (size_t i = 0; i < axis->count; i++)
      cells[i * axis->stride] = 0;
    return NF_OK;
  }
  const double step = fit_step(axis->lines, axis->line_count);
  const bool shared = axis->stride > 1 ? 2 * axis->line_count <= axis->count : step > 0;
  // Lines at 1, 2, 3, 5, 10 are a stretched axis, while 1, 2, 3, 7, 8 are an even one with a gap.
  if (step > 0 && (!shared || 8 * count_lone_lines(axis, step) < axis->line_count))
    return number_evenly(task, axis, step, found, cells);
  if (shared)
    number_by_rank(axis, found, cells);
  return NF_OK;
}

typedef struct {
  nf_task *task;
  axis_values *axes;
} listing;

static nf_status list_axes(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const listing *job = context;
  nf_task own = nf_task_serial(job->task);
  for (size_t axis = begin; axis < end; axis++)
    NF_TRY(find_lines(&own, &job->axes[axis]));
  return NF_OK;
}

nf_status nf_grid_find(nf_task *task, const nf_places *places, size_t count, nf_grid_axis *found,
                       double *cells, bool *is_grid) {
  const size_t dimension = places->space.dimension;
  axis_values *axes = nf_memory_new(dimension, sizeof *axes);
  if (!axes)
    return NF_NO_MEMORY;
  for (size_t axis = 0; axis < dimension; axis++)
    axes[axis] = (axis_values){.values = places->points + axis,
                               .stride = dimension,
                               .count = count,
                               .period = places->space.periods ? places->space.periods[axis] : 0};
  nf_status status = NF_OK;
  *is_grid = count > 0;
  // Scattered points show on the first axis, so only as many are listed at once as have a thread.
  const size_t batch = count > EVEN_GRAIN ? (size_t)task->threads : 1;
  for (size_t axis = 0; status == NF_OK && *is_grid && axis < dimension; axis++) {
    if (axis % batch == 0)
      status = nf_parallel_for(task, NULL, nf_size_min(batch, dimension - axis), 1, list_axes,
                               &(listing){task, axes + axis});
    found[axis] = (nf_grid_axis){0};
    if (status == NF_OK)
      status = number_lines(task, &axes[axis], &found[axis], cells + axis);
    *is_grid = found[axis].lines > 0;
  }
  for (size_t axis = 0; axis < dimension; axis++)
    free(axes[axis].lines);
  free(axes);
  return status;
}
