#include "geometry/hull.h"

#include "base/memory.h"
#include "geometry/qhull.h"
#include "geometry/sites.h"

enum { SAMPLE = 1024, MOST_SIFTED_DIMENSIONS = 4 };

typedef struct {
  nf_task *task;
  const nf_lists *members;
  const double *points;
  size_t dimension;
  const nf_hulls *hulls;
} wrapping;

// One class, with each axis scaled to span -1 to 1.
typedef struct {
  const wrapping *job;
  size_t label, count;
  uint32_t *objects;
  double *points, *frame;
  double slack;
  double inner_radius; // of a ball around the origin that is inside the hull
} cloud;

static nf_status read_inner_radius(void *context, qhT *qh) {
  cloud *c = context;
  c->inner_radius = INFINITY;
  for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next)
    c->inner_radius = fmin(c->inner_radius, -facet->offset - 1e-9);
  return NF_OK;
}

// Drops the points that are well inside the hull of a sample.
static nf_status sift(cloud *c) {
  const size_t dimension = c->job->dimension;
  double sample[SAMPLE * MOST_SIFTED_DIMENSIONS];
  for (size_t i = 0; i < SAMPLE; i++)
    memcpy(sample + i * dimension, c->points + i * 2654435761U % c->count * dimension,
           dimension * sizeof *sample);
  nf_flat flat = {0};
  nf_status status = nf_flat_find(c->job->task, sample, SAMPLE, dimension, 1e-3, &flat);
  if (status == NF_OK && flat.rank == dimension)
    status = nf_qhull_run(c->job->task, sample, SAMPLE, dimension, false, read_inner_radius, c);
  nf_flat_free(&flat);
  const double inner = c->inner_radius > 0 ? c->inner_radius * c->inner_radius : 0;
  size_t kept = 0;
  for (size_t i = 0; i < c->count; i++) {
    double square = 0;
    for (size_t axis = 0; axis < dimension; axis++) {
      const double x = c->points[kept * dimension + axis] = c->points[i * dimension + axis];
      square += x * x;
    }
    c->objects[kept] = c->objects[i];
    kept += square >= inner;
  }
  c->count = kept;
  return status;
}

static nf_status read_hull(void *context, qhT *qh) {
  const cloud *c = context;
  const nf_hulls *hulls = c->job->hulls;
  const size_t dimension = c->job->dimension;
  for (vertexT *vertex = qh->vertex_list; vertex && vertex->next; vertex = vertex->next)
    hulls->is_corner[c->objects[qh_pointid(qh, vertex->point)]] = true;
  if ((size_t)qh->hull_dim < dimension)
    return NF_OK;
  const double *radii = c->frame + dimension;
  double stretch = 1;
  for (size_t axis = 0; axis < dimension; axis++)
    stretch *= radii[axis];
  hulls->volumes[c->label] = qh->totvol * stretch;
  for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
    double tilt = 0;
    for (size_t axis = 0; axis < dimension; axis++)
      tilt = hypot(tilt, facet->normal[axis] / radii[axis]);
    hulls->surfaces[c->label] += facet->f.area * tilt * stretch;
  }
  return NF_OK;
}

static void mark_ends(const cloud *c, const double *along) {
  size_t low = 0, high = 0;
  for (size_t i = 0; along && i < c->count; i++) {
    low = along[i] < along[low] ? i : low;
    high = along[i] > along[high] ? i : high;
  }
  const nf_hulls *hulls = c->job->hulls;
  hulls->is_corner[c->objects[low]] = hulls->is_corner[c->objects[high]] = true;
  if (c->job->dimension == 1)
    hulls->volumes[c->label] = 2 * c->frame[1];
}

static nf_status wrap_in_flat(cloud *c, const nf_flat *flat) {
  const size_t dimension = c->job->dimension;
  double *points =
      flat->rank < dimension ? nf_flat_project(flat, c->points, c->count, dimension) : c->points;
  nf_status status = points ? NF_OK : NF_NO_MEMORY;
  if (points && flat->rank < 2)
    mark_ends(c, flat->rank ? points : NULL);
  else if (points)
    status = nf_qhull_run(c->job->task, points, c->count, flat->rank, false, read_hull, c);
  if (points != c->points)
    free(points);
  return status;
}

static nf_status wrap_cloud(cloud *c) {
  const size_t dimension = c->job->dimension;
  const uint32_t *members = nf_lists_row(c->job->members, c->label);
  for (size_t i = 0; i < c->count; i++) {
    c->objects[i] = members[i];
    for (size_t axis = 0; axis < dimension; axis++)
      c->points[i * dimension + axis] = c->job->points[members[i] * dimension + axis];
  }
  nf_points_normalize(c->points, c->count, dimension, false, c->frame, c->points);
  for (size_t axis = 0; axis < dimension; axis++)
    if (c->frame[dimension + axis] > 0)
      c->slack = fmax(c->slack, fabs(c->frame[axis]) / c->frame[dimension + axis] + 8);
  c->slack *= NF_ROUNDINGS;
  if (c->count > (size_t)8 * SAMPLE && dimension > 1 && dimension <= MOST_SIFTED_DIMENSIONS)
    NF_TRY(sift(c));
  nf_flat flat = {0};
  nf_status status = nf_flat_find(c->job->task, c->points, c->count, dimension, c->slack, &flat);
  if (status == NF_OK)
    status = wrap_in_flat(c, &flat);
  nf_flat_free(&flat);
  return status;
}

static nf_status wrap_classes(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const wrapping *job = context;
  nf_status status = NF_OK;
  for (size_t label = begin; status == NF_OK && label < end; label++) {
    cloud c = {.job = job, .label = label, .count = nf_lists_size(job->members, label)};
    if (c.count == 0)
      continue;
    c.objects = nf_memory_new(c.count, sizeof *c.objects);
    c.points = nf_memory_new(c.count + 2, job->dimension * sizeof *c.points);
    c.frame = c.points ? c.points + c.count * job->dimension : NULL;
    status = c.objects && c.points ? wrap_cloud(&c) : NF_NO_MEMORY;
    free(c.objects);
    free(c.points);
  }
  return status;
}

nf_status nf_hulls_find(nf_task *task, const nf_lists *members, const double *points,
                        size_t dimension, const nf_hulls *hulls) {
  wrapping job = {task, members, points, dimension, hulls};
  const size_t grain = 1 + NF_ROW_GRAIN * members->count / (nf_lists_total(members) + 1);
  return nf_parallel_for(task, "finding hulls", members->count, grain, wrap_classes, &job);
}
