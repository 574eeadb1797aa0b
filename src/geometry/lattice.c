#include "geometry/lattice.h"

#include "base/memory.h"

enum { GRAIN = 1 << 14, HIGHEST_ORDER = 6 };

typedef struct {
  const nf_grid_axis *axes;
  const double *cells;
  uint32_t *raster; // the first object in each cell, counting from 1
  nf_lattice *lattice;
} building;

static inline size_t raster_position(const building *job, size_t object) {
  size_t position = 0;
  const size_t dimension = job->lattice->dimension;
  for (size_t axis = dimension; axis-- > 0;)
    position =
        position * job->axes[axis].lines + (size_t)(int64_t)job->cells[object * dimension + axis];
  return position;
}

static inline uint32_t occupant(const building *job, size_t position) {
  return job->raster[position] ? job->raster[position] - 1 : NF_HOLE;
}

static nf_status find_sides(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const building *job = context;
  const size_t dimension = job->lattice->dimension;
  for (size_t object = begin; object < end; object++) {
    const size_t at = raster_position(job, object);
    for (size_t axis = 0, stride = 1; axis < dimension; stride *= job->axes[axis++].lines) {
      const size_t line = (size_t)(int64_t)job->cells[object * dimension + axis];
      const size_t last = job->axes[axis].lines - 1;
      const bool closes = last > 0 && job->axes[axis].period == (double)(int64_t)(last + 1);
      uint32_t *sides = job->lattice->sides + (object * dimension + axis) * 2;
      sides[0] = line > 0 ? occupant(job, at - stride)
                          : (closes ? occupant(job, at + last * stride) : NF_RIM);
      sides[1] = line < last ? occupant(job, at + stride)
                             : (closes ? occupant(job, at - last * stride) : NF_RIM);
    }
  }
  return NF_OK;
}

nf_status nf_lattice_build(nf_task *task, const nf_grid_axis *axes, const double *cells,
                           size_t count, size_t dimension, nf_lattice *lattice) {
  *lattice = (nf_lattice){.count = count,
                          .dimension = dimension,
                          .sides = nf_memory_new(count, 2 * dimension * sizeof(uint32_t)),
                          .is_copy = nf_memory_new(count, 1),
                          .steps = nf_memory_new(dimension, sizeof(double))};
  if (!lattice->sides || !lattice->is_copy || !lattice->steps)
    return NF_NO_MEMORY;
  size_t room = 1;
  for (size_t axis = 0; axis < dimension; axis++) {
    if (__builtin_mul_overflow(room, axes[axis].lines, &room))
      return NF_NO_MEMORY;
    lattice->steps[axis] = axes[axis].even ? axes[axis].step : 0;
  }
  building job = {axes, cells, nf_memory_zeroed(room, sizeof(uint32_t)), lattice};
  if (!job.raster)
    return NF_NO_MEMORY;
  size_t copies = 0;
  for (size_t object = 0; object < count; object++) {
    uint32_t *cell = &job.raster[raster_position(&job, object)];
    lattice->is_copy[object] = *cell != 0;
    copies += *cell != 0;
    *cell = *cell ? *cell : (uint32_t)object + 1;
  }
  lattice->copies = copies;
  const nf_status status = nf_parallel_for(task, NULL, count, GRAIN, find_sides, &job);
  free(job.raster);
  return status;
}

void nf_lattice_free(nf_lattice *lattice) {
  free(lattice->sides);
  free(lattice->is_copy);
  free(lattice->steps);
  *lattice = (nf_lattice){0};
}

typedef struct {
  const nf_lattice *lattice;
  const nf_places *places;
  const double *values;
  double *results;
  size_t axis;
  int order;
  atomic_size_t lonely;
} differencing;

static double step_between(const differencing *job, size_t axis, size_t from, size_t to) {
  if (job->lattice->steps[axis] > 0)
    return job->lattice->steps[axis];
  return fabs(nf_space_step(&job->places->space, axis, nf_place(job->places, from)[axis],
                            nf_place(job->places, to)[axis]));
}

// The slope of the parabola through three values, or of the line through two.
static double uneven_slope(differencing *job, size_t object, size_t axis) {
  double slopes[2] = {0}, steps[2] = {0};
  for (int after = 0; after < 2; after++) {
    const uint32_t other = nf_lattice_side(job->lattice, object, axis, after);
    if (other >= NF_HOLE)
      continue;
    steps[after] = step_between(job, axis, object, other);
    slopes[after] = (job->values[other] - job->values[object]) / (after ? steps[1] : -steps[0]);
  }
  if (steps[0] > 0 && steps[1] > 0)
    return slopes[0] + (slopes[1] - slopes[0]) * (steps[0] / (steps[0] + steps[1]));
  if (steps[0] + steps[1] == 0)
    job->lonely++;
  return slopes[0] + slopes[1];
}

static nf_status find_slopes(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  differencing *job = context;
  const size_t dimension = job->lattice->dimension;
  const uint32_t *sides = job->lattice->sides;
  const double *values = job->values;
  double *results = job->results;
  for (size_t axis = 0; axis < dimension; axis++) {
    const double step = job->lattice->steps[axis], factor = 0.5 / step;
    for (size_t object = begin; object < end; object++) {
      const size_t at = object * dimension + axis;
      results[at] = step > 0 && sides[2 * at] < NF_HOLE && sides[2 * at + 1] < NF_HOLE
                        ? (values[sides[2 * at + 1]] - values[sides[2 * at]]) * factor
                        : uneven_slope(job, object, axis);
    }
  }
  return NF_OK;
}

nf_status nf_lattice_gradients(nf_task *task, const nf_lattice *lattice, const nf_places *places,
                               const double *values, double *gradients, size_t *lonely) {
  differencing job = {.lattice = lattice, .places = places, .values = values, .results = gradients};
  NF_TRY(nf_parallel_for(task, NULL, lattice->count, NF_ROW_GRAIN, find_slopes, &job));
  *lonely = job.lonely;
  return NF_OK;
}

// The roots of the central binomial coefficients.
static const double NORMS[] = {1, 1.41421, 2.44949, 4.47214, 8.36660, 15.8745, 30.3974};

// Scaled to keep the variance of independent noise. The window slides inward at a rim or a hole.
static double difference_at(const differencing *job, uint32_t object) {
  double window[2 * HIGHEST_ORDER + 1];
  int ends[2] = {HIGHEST_ORDER, HIGHEST_ORDER};
  uint32_t at[2] = {object, object};
  window[HIGHEST_ORDER] = job->values[object];
  for (int turn = 0; turn < 2 * job->order && ends[1] - ends[0] < job->order; turn++) {
    const int after = turn % 2;
    const uint32_t next = nf_lattice_side(job->lattice, at[after], job->axis, after);
    if (next >= NF_HOLE)
      continue;
    at[after] = next;
    ends[after] += after ? 1 : -1;
    window[ends[after]] = job->values[next];
  }
  for (int last = ends[1]; last > ends[0]; last--)
    for (int i = ends[0]; i < last; i++)
      window[i] -= window[i + 1];
  return window[ends[0]] / NORMS[ends[1] - ends[0]];
}

// The same at order 2 or 4, without the search for a window where the centred one is whole.
static inline double centred_difference_at(const differencing *job, uint32_t object) {
  const double *values = job->values;
  const uint32_t before = nf_lattice_side(job->lattice, object, job->axis, false);
  const uint32_t after = nf_lattice_side(job->lattice, object, job->axis, true);
  if (before >= NF_HOLE || after >= NF_HOLE || job->order > 4)
    return difference_at(job, object);
  const double bend = (values[before] - values[object]) + (values[after] - values[object]);
  if (job->order == 2)
    return bend / NORMS[2];
  const uint32_t first = nf_lattice_side(job->lattice, before, job->axis, false);
  const uint32_t last = nf_lattice_side(job->lattice, after, job->axis, true);
  if (first >= NF_HOLE || last >= NF_HOLE)
    return difference_at(job, object);
  return ((values[first] - values[object]) + (values[last] - values[object]) - 4 * bend) / NORMS[4];
}

static nf_status find_differences(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const differencing *job = context;
  for (size_t object = begin; object < end; object++)
    job->results[object] = centred_difference_at(job, object);
  return NF_OK;
}

// Differences along one axis after another leave nothing of a field that is smooth along any.
nf_status nf_lattice_residuals(nf_task *task, const nf_lattice *lattice, const double *values,
                               double *residuals) {
  double *spare = nf_memory_new(lattice->count, sizeof *spare);
  if (!spare)
    return NF_NO_MEMORY;
  differencing job = {.lattice = lattice, .values = values, .results = spare};
  nf_status status = NF_OK;
  for (; status == NF_OK && job.axis < lattice->dimension; job.axis++) {
    job.order = job.axis == 0 && lattice->dimension < 3 ? 8 - 2 * (int)lattice->dimension : 2;
    status = nf_parallel_for(task, NULL, lattice->count, GRAIN, find_differences, &job);
    job.values = job.results;
    job.results = job.results == spare ? residuals : spare;
  }
  for (size_t i = 0; status == NF_OK && i < lattice->count; i++)
    residuals[i] = fabs(job.values[i]);
  free(spare);
  return status;
}

// The second difference along an axis, or 0 without both neighbours.
static double bend_at(const nf_lattice *lattice, const double *values, uint32_t object,
                      size_t axis) {
  const uint32_t before = nf_lattice_side(lattice, object, axis, false);
  const uint32_t after = nf_lattice_side(lattice, object, axis, true);
  if (before >= NF_HOLE || after >= NF_HOLE)
    return 0;
  return (values[after] - values[object]) + (values[before] - values[object]);
}

// The least value within a step, less that of the object, on the parabola through its line.
static double dip_along(const nf_lattice *lattice, const double *values, uint32_t object,
                        size_t axis) {
  const uint32_t before = nf_lattice_side(lattice, object, axis, false);
  const uint32_t after = nf_lattice_side(lattice, object, axis, true);
  if (before < NF_HOLE && after < NF_HOLE) {
    const double slope = fabs(values[after] - values[before]) / 2;
    const double bend = bend_at(lattice, values, object, axis);
    const double beside =
        fmin(bend_at(lattice, values, before, axis), bend_at(lattice, values, after, axis));
    // The foot of a cliff bends like a valley, but its top bends as much the other way.
    if (bend <= 0 || beside < -0.6 * bend)
      return 0;
    return slope < bend ? slope / bend * slope / 2 : slope - bend / 2;
  }
  // The true edge of a hole lies somewhere within the next step.
  const uint32_t inner = before < NF_HOLE ? before : after;
  const bool at_hole = inner < NF_HOLE && (before == NF_HOLE || after == NF_HOLE);
  return at_hole ? fmax(0, values[inner] - values[object]) / 2 : 0;
}

double nf_lattice_dip(const nf_lattice *lattice, const double *values, uint32_t pass) {
  double sum = 0, least = INFINITY;
  for (size_t axis = 0; axis < lattice->dimension; axis++) {
    const double dip = dip_along(lattice, values, pass, axis);
    sum += dip;
    least = fmin(least, dip);
  }
  return sum - least;
}
