// The edges of a Delaunay triangulation: by sorting on a line, and from a mesh in 2 or 3
// dimensions.
#include "base/sort.h"
#include "geometry/mesh.h"
#include "geometry/proximity.h"

static nf_status link_line(nf_task *task, const nf_sites *sites, nf_edges *edges) {
  nf_keyed *sorted = nf_memory_new(sites->count, sizeof *sorted);
  if (!sorted)
    return NF_NO_MEMORY;
  for (size_t i = 0; i < sites->count; i++)
    sorted[i] = (nf_keyed){nf_key_of_number(sites->points[i]), (int64_t)i};
  nf_status status = nf_keyed_sort(task, sorted, sites->count);
  for (size_t i = 1; status == NF_OK && i < sites->count; i++)
    status = nf_edges_add(edges, (uint32_t)sorted[i - 1].item, (uint32_t)sorted[i].item);
  free(sorted);
  return status;
}

// Whether c lies between a and b, but for rounding.
static bool lies_between(const nf_sites *sites, uint32_t a, uint32_t b, uint32_t c) {
  if (c == NF_FAR)
    return false;
  const size_t dimension = sites->space.dimension;
  double to_a[3] = {0}, to_b[3] = {0}, dot = 0;
  for (size_t axis = 0; axis < dimension; axis++) {
    to_a[axis] = sites->points[a * dimension + axis] - sites->points[c * dimension + axis];
    to_b[axis] = sites->points[b * dimension + axis] - sites->points[c * dimension + axis];
    dot += to_a[axis] * to_b[axis];
  }
  double area = 0, length = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double cross = to_a[axis] * to_b[(axis + 1) % 3] - to_a[(axis + 1) % 3] * to_b[axis];
    area += cross * cross;
    length += (to_a[axis] - to_b[axis]) * (to_a[axis] - to_b[axis]);
  }
  const double slack = nf_point_slack(sites->points + c * dimension, dimension, sites->slack);
  return (area <= slack * slack * length) & (dot < 0);
}

// Goes once round the edge between two corners of a simplex. The edge is given by its first
// simplex, unless it passes through a site, as on the rim of a rotated grid.
static bool gives_edge(const nf_sites *sites, const nf_mesh *mesh, uint32_t simplex, int i, int j) {
  const uint32_t a = nf_mesh_corners(mesh, simplex)[i], b = nf_mesh_corners(mesh, simplex)[j];
  if (a == NF_FAR || b == NF_FAR)
    return false;
  int exit = 0;
  while (exit == i || exit == j)
    exit++;
  for (uint32_t at = simplex;;) {
    const uint32_t side = nf_mesh_across(mesh, at)[exit];
    if (side >> 2 < simplex || lies_between(sites, a, b, nf_mesh_corners(mesh, at)[exit]))
      return false;
    at = side >> 2;
    if (at == simplex)
      return true;
    const uint32_t *corners = nf_mesh_corners(mesh, at);
    exit = (int)(side & 3);
    for (int k = 0; k <= mesh->dimension; k++)
      if (k != (int)(side & 3) && corners[k] != a && corners[k] != b)
        exit = k;
  }
}

typedef struct {
  const nf_sites *sites;
  nf_mesh mesh;
  uint16_t *given; // for each simplex, bit 4 i + j for the edge between corners i and j
} reading;

static nf_status mark_edges(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const reading *job = context;
  for (size_t simplex = begin; simplex < end; simplex++)
    for (int i = 0; i < job->mesh.dimension; i++)
      for (int j = i + 1; j <= job->mesh.dimension; j++)
        job->given[simplex] |= gives_edge(job->sites, &job->mesh, simplex, i, j) << (4 * i + j);
  return NF_OK;
}

static nf_status read_edges(nf_task *task, reading *job, nf_edges *edges) {
  job->given = nf_memory_zeroed(job->mesh.count, sizeof *job->given);
  if (!job->given)
    return NF_NO_MEMORY;
  NF_TRY(nf_parallel_for(task, NULL, job->mesh.count, NF_ROW_GRAIN, mark_edges, job));
  for (size_t simplex = 0; simplex < job->mesh.count; simplex++) {
    const uint32_t *corners = nf_mesh_corners(&job->mesh, simplex);
    for (unsigned bits = job->given[simplex]; bits; bits &= bits - 1)
      NF_TRY(
          nf_edges_add(edges, corners[__builtin_ctz(bits) / 4], corners[__builtin_ctz(bits) % 4]));
  }
  return NF_OK;
}

nf_status nf_delaunay_edges(nf_task *task, const nf_sites *sites, const nf_flat *flat,
                            nf_edges *edges) {
  if (flat->rank == 1)
    return link_line(task, sites, edges);
  if (flat->rank > 3)
    return nf_qhull_edges(task, sites, edges);
  reading job = {.sites = sites};
  nf_status status = nf_mesh_build(task, sites->points, sites->count, flat, &job.mesh);
  if (status == NF_OK)
    status = read_edges(task, &job, edges);
  free(job.mesh.simplices);
  free(job.given);
  return status;
}
