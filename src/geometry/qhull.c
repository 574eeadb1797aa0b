#include "geometry/qhull.h"

#include "base/numbers.h"
#include "geometry/proximity.h"

#include <string.h>

// At about 300 bytes each.
static const double MOST_FACETS = 2e7;

// Roughly the facets for random points: a number for each point that grows with the dimension of
// the surface, or fewer if the points are few.
static double expected_facets(size_t count, size_t dimension, bool delaunay) {
  const double surface = (double)dimension - !delaunay;
  const double each = pow(1 + 0.35 * surface, surface) / (delaunay ? 1 : 2);
  const double corners = delaunay ? (double)count : fmin((double)count, pow(3, surface));
  // The upper bound theorem allows about twice this binomial coefficient.
  const double half = floor((surface + 1) / 2), choices = (double)count - half;
  double bound = 2;
  for (int i = 0; i < (int)half && bound < 2 * MOST_FACETS; i++)
    bound *= (choices - half + i + 1) / (i + 1);
  return fmin(each * corners, bound);
}

typedef struct {
  nf_task *task;
  qhT *qh;
  char error[256]; // the first line of the first
} listener;

// Qhull has no callback, but it can be told to report every so many facets.
static ssize_t hear_report(void *cookie, const char *text, size_t size) {
  listener *heard = cookie;
  if (!heard->error[0] && size > 3 && memcmp(text, "QH6", 3) == 0)
    memcpy(heard->error, text, nf_size_min(size, sizeof heard->error - 1));
  const double done = (double)heard->qh->num_vertices / (heard->qh->num_points + 1);
  if (nf_task_poll(heard->task, heard->qh->DELAUNAY ? "triangulating" : NULL, done) != NF_OK)
    heard->qh->STOPadd = 1;
  return (ssize_t)size;
}

nf_status nf_qhull_run(nf_task *task, double *points, size_t count, size_t dimension, bool delaunay,
                       nf_qhull_reader read, void *context) {
  if (expected_facets(count, dimension, delaunay) > MOST_FACETS)
    return nf_task_fail(task, NF_INVALID,
                        "%zu points in %zu dimensions would need over 20 million simplices; use %s",
                        count, dimension,
                        delaunay ? "nf.near.gabriel or nf.near.k" : "nf.shape.box");
  qhT qh;
  listener heard = {.task = task, .qh = &qh};
  FILE *log = fopencookie(&heard, "w", (cookie_io_functions_t){.write = hear_report});
  if (!log)
    return NF_NO_MEMORY;
  (void)setvbuf(log, NULL, _IOLBF, 0);
  char delaunay_command[] = "qhull d Qt Qbb Qz Q12 Pp TF20000";
  char hull_command[] = "qhull Qt Q12 Pp FA TF20000";
  qh_zero(&qh, log);
  const int failure = qh_new_qhull(&qh, (int)dimension, (int)count, points, False,
                                   delaunay ? delaunay_command : hull_command, NULL, log);
  nf_status status = failure == qh_ERRmem ? NF_NO_MEMORY : nf_task_poll(task, NULL, 0);
  if (!failure && status == NF_OK)
    status = read(context, &qh);
  int blocks = 0, bytes = 0;
  qh_freeqhull(&qh, !qh_ALL);
  qh_memfreeshort(&qh, &blocks, &bytes);
  if (fclose(log) == 0 && failure && status == NF_OK)
    nf_task_fail(task, NF_FAILED, "Qhull failed: %.*s", (int)strcspn(heard.error, "\n"),
                 heard.error);
  return failure && status == NF_OK ? NF_FAILED : status;
}

void nf_points_normalize(const double *points, size_t count, size_t dimension, bool alike,
                         double *frame, double *normalized) {
  nf_box_find(points, count, dimension, frame);
  double *centre = frame, *radius = frame + dimension, longest = 0;
  for (size_t axis = 0; axis < dimension; axis++) {
    const double low = frame[axis], high = frame[dimension + axis];
    centre[axis] = low / 2 + high / 2;
    radius[axis] = high / 2 - low / 2;
    longest = fmax(longest, radius[axis]);
  }
  for (size_t axis = 0; alike && axis < dimension; axis++)
    radius[axis] = longest;
  for (size_t i = 0; i < count * dimension; i += dimension)
    for (size_t axis = 0; axis < dimension; axis++)
      normalized[i + axis] =
          radius[axis] > 0 ? (points[i + axis] - centre[axis]) / radius[axis] : 0;
}

typedef struct {
  size_t count;
  nf_edges *edges;
  uint64_t *recent; // edges lately added, since each is in many simplices
} linking;

enum { RECENT_BITS = 18 };

static nf_status add_edge(linking *job, int a, int b) {
  const uint64_t key = a < b ? (uint64_t)a << 32 | (uint32_t)b : (uint64_t)b << 32 | (uint32_t)a;
  uint64_t *slot = &job->recent[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_BITS)];
  // Qhull adds one point of its own.
  if (*slot == key || nf_size_max((size_t)a, (size_t)b) >= job->count)
    return NF_OK;
  *slot = key;
  return nf_edges_add(job->edges, (uint32_t)a, (uint32_t)b);
}

static nf_status read_edges(void *context, qhT *qh) {
  for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
    const int corners = facet->upperdelaunay ? 0 : qh_setsize(qh, facet->vertices);
    for (int i = 0; i < corners; i++) {
      const int a = qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
      for (int j = 0; j < i; j++)
        NF_TRY(add_edge(context, a, qh_pointid(qh, SETelemt_(facet->vertices, j, vertexT)->point)));
    }
  }
  return NF_OK;
}

// Qhull leaves out points that it cannot tell apart. The spanning tree, which is part of every
// Delaunay triangulation, brings them back.
static nf_status link_left_out(nf_task *task, const nf_sites *sites, nf_edges *edges) {
  nf_tree *tree = NULL;
  NF_TRY(nf_tree_build(task, &sites->space, sites->points, sites->count, &tree));
  const nf_status status = nf_spanning_edges(task, tree, edges);
  nf_tree_free(tree);
  return status;
}

nf_status nf_qhull_edges(nf_task *task, const nf_sites *sites, nf_edges *edges) {
  const size_t dimension = sites->space.dimension;
  double *points = nf_memory_new(sites->count + 2, dimension * sizeof *points);
  linking job = {sites->count, edges, nf_memory_zeroed(1 << RECENT_BITS, sizeof(uint64_t))};
  nf_status status = NF_NO_MEMORY;
  if (points && job.recent) {
    nf_points_normalize(sites->points, sites->count, dimension, true,
                        points + sites->count * dimension, points);
    status = nf_qhull_run(task, points, sites->count, dimension, true, read_edges, &job);
  }
  free(points);
  free(job.recent);
  NF_TRY(status);
  return link_left_out(task, sites, edges);
}
