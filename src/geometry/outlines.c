#include "geometry/outlines.h"

#include "base/memory.h"

static bool vertex_is(const nf_outlines *outlines, size_t vertex, double x, double y) {
  return outlines->points[2 * vertex] == x && outlines->points[2 * vertex + 1] == y;
}

nf_status nf_outlines_add(nf_outlines *outlines, double x, double y) {
  const size_t count = outlines->point_count;
  if (count > outlines->begun && vertex_is(outlines, count - 1, x, y))
    return NF_OK;
  double *points =
      nf_memory_grow(outlines->points, &outlines->point_capacity, count + 1, 2 * sizeof *points);
  if (!points)
    return NF_NO_MEMORY;
  outlines->points = points;
  points[2 * count] = x;
  points[2 * count + 1] = y;
  outlines->point_count++;
  return NF_OK;
}

nf_status nf_outlines_end(nf_outlines *outlines, nf_path path) {
  path.size = outlines->point_count - outlines->begun;
  if (path.closed && path.size > 1) {
    const double *first = outlines->points + 2 * outlines->begun;
    path.size -= vertex_is(outlines, outlines->point_count - 1, first[0], first[1]);
  }
  outlines->begun += path.size > 1 ? path.size : 0;
  outlines->point_count = outlines->begun;
  if (path.size < 2)
    return NF_OK;
  nf_path *paths =
      nf_memory_grow(outlines->paths, &outlines->capacity, outlines->count + 1, sizeof *paths);
  if (!paths)
    return NF_NO_MEMORY;
  outlines->paths = paths;
  paths[outlines->count++] = path;
  return NF_OK;
}

void nf_outlines_free(nf_outlines *outlines) {
  free(outlines->points);
  free(outlines->paths);
  *outlines = (nf_outlines){0};
}

void nf_ring_measure(const double *points, size_t size, double *area, double *length) {
  *area = *length = 0;
  for (size_t i = 0; i < size; i++) {
    const double *a = points + 2 * i, *b = points + 2 * (i + 1 < size ? i + 1 : 0);
    const double dx = b[0] - a[0], dy = b[1] - a[1];
    *area += ((a[0] - points[0]) * dy - (a[1] - points[1]) * dx) / 2;
    *length += hypot(dx, dy);
  }
}
