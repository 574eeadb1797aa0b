// Gram-Schmidt on the point that is farthest from the flat so far.
#include "base/memory.h"
#include "base/numbers.h"
#include "geometry/sites.h"

// Takes from `step` its parts along the basis, and returns the squared length of the rest.
static inline double reject(const nf_flat *flat, size_t dimension, double *step) {
  for (size_t k = 0; k < flat->rank; k++) {
    const double *unit = flat->basis + k * dimension;
    double along = 0;
    for (size_t axis = 0; axis < dimension; axis++)
      along += step[axis] * unit[axis];
    for (size_t axis = 0; axis < dimension; axis++)
      step[axis] -= along * unit[axis];
  }
  double square = 0;
  for (size_t axis = 0; axis < dimension; axis++)
    square += step[axis] * step[axis];
  return square;
}

static inline double height_of(const nf_flat *flat, const double *points, size_t dimension,
                               size_t point, double *step) {
  for (size_t axis = 0; axis < dimension; axis++)
    step[axis] = points[point * dimension + axis] - points[axis];
  return reject(flat, dimension, step);
}

nf_status nf_flat_find(nf_task *task, const double *points, size_t count, size_t dimension,
                       double slack, nf_flat *flat) {
  const size_t most = nf_size_min(dimension, count - 1);
  flat->corners = nf_memory_zeroed(most + 1, sizeof *flat->corners);
  flat->basis = nf_memory_new(most, dimension * sizeof *flat->basis);
  if (!flat->corners || !flat->basis)
    return NF_NO_MEMORY;
  slack = nf_point_slack(points, dimension, slack);
  for (; flat->rank < most; flat->rank++) {
    NF_TRY(nf_task_poll(task, NULL, 0));
    double *step = flat->basis + flat->rank * dimension;
    double greatest = 0;
    size_t farthest = 0;
    for (size_t i = 1; i < count; i++) {
      const double square = height_of(flat, points, dimension, i, step);
      if (square <= greatest)
        continue;
      const double blur = nf_point_slack(points + i * dimension, dimension, slack);
      if (flat->rank == 0 || square > blur * blur) {
        greatest = square;
        farthest = i;
      }
    }
    if (farthest == 0)
      break;
    height_of(flat, points, dimension, farthest, step);
    // A second pass restores the right angles that cancellation spoils.
    const double length = sqrt(reject(flat, dimension, step));
    for (size_t axis = 0; axis < dimension; axis++)
      step[axis] /= length;
    flat->corners[flat->rank + 1] = (uint32_t)farthest;
  }
  return NF_OK;
}

void nf_flat_free(nf_flat *flat) {
  free(flat->corners);
  free(flat->basis);
  *flat = (nf_flat){0};
}

double *nf_flat_project(const nf_flat *flat, const double *points, size_t count, size_t dimension) {
  double *projected = nf_memory_zeroed(count, flat->rank * sizeof *projected);
  for (size_t i = 0; projected && i < count; i++)
    for (size_t k = 0; k < flat->rank; k++)
      for (size_t axis = 0; axis < dimension; axis++)
        projected[i * flat->rank + k] +=
            (points[i * dimension + axis] - points[axis]) * flat->basis[k * dimension + axis];
  return projected;
}
