#include "twosample/sweep.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <float.h>

static void bound_box(const nf_pool *pool, size_t begin, size_t end, double *bounds) {
  for (size_t axis = 0; axis < pool->space.dimension; axis++) {
    double low = INFINITY, high = -INFINITY;
    for (size_t position = begin; position < end; position++) {
      const double x = nf_pool_point(pool, position)[axis];
      low = x < low ? x : low;
      high = x > high ? x : high;
    }
    const double period = pool->space.periods ? pool->space.periods[axis] : 0;
    const double rounding = 4 * DBL_EPSILON * (fabs(low) + fabs(high) + period);
    bounds[2 * axis] = (low + high) / 2;
    bounds[2 * axis + 1] = (high - low) / 2 + rounding;
  }
}

nf_status nf_boxes_build(const nf_pool *pool, nf_boxes *boxes) {
  const size_t dimension = pool->space.dimension;
  const size_t padded = nf_size_blocks(pool->count, NF_BOX_POINTS) * NF_BOX_POINTS;
  boxes->coordinates = nf_memory_new(padded * dimension, sizeof(double));
  if (!boxes->coordinates)
    return NF_NO_MEMORY;
  for (size_t position = 0; position < padded; position++) {
    const size_t slot = position % NF_BOX_POINTS;
    const double *point = nf_pool_point(pool, nf_size_min(position, pool->count - 1));
    for (size_t axis = 0; axis < dimension; axis++)
      boxes->coordinates[(position - slot) * dimension + axis * NF_BOX_POINTS + slot] = point[axis];
  }
  for (int tier = 0; tier < NF_BOX_TIERS; tier++) {
    const size_t size = nf_box_points(tier), count = nf_size_blocks(pool->count, size);
    boxes->bounds[tier] = nf_memory_new(count * 2 * dimension, sizeof(double));
    if (!boxes->bounds[tier])
      return NF_NO_MEMORY;
    for (size_t box = 0; box < count; box++)
      bound_box(pool, box * size, nf_size_min((box + 1) * size, pool->count),
                boxes->bounds[tier] + box * 2 * dimension);
  }
  return NF_OK;
}

void nf_boxes_free(nf_boxes *boxes) {
  free(boxes->coordinates);
  for (int tier = 0; tier < NF_BOX_TIERS; tier++)
    free(boxes->bounds[tier]);
}
