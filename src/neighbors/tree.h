// Exact neighbour search. Results equal brute force with nf_space_distance, ties going to the
// lowest row, on every vector level and thread count. Rows count from 0.
#ifndef NF_NEIGHBORS_TREE_H
#define NF_NEIGHBORS_TREE_H

#include "base/task.h"
#include "neighbors/metric.h"

#include <stdint.h>

#define NF_TREE_MOST_POINTS ((size_t)INT32_MAX)
#define NF_TREE_MOST_COLUMNS 100000
// Stands for "no point".
#define NF_NO_ROW UINT32_MAX
// A ball reaches this fraction beyond its radius, so that sqrt(2) steps on a grid are inside.
#define NF_RADIUS_TOLERANCE 1e-9

// Never changes once built, so any number of threads may search it.
typedef struct nf_tree nf_tree;

// Copies `count` row-major points, and the space, into a new tree. NF_INVALID for a value that is
// not finite. Takes O(n log n) time and 10 to 22 bytes for each coordinate. It may be empty.
nf_status nf_tree_build(nf_task *task, const nf_space *space, const double *points, size_t count,
                        nf_tree **tree);
void nf_tree_free(nf_tree *tree); // accepts NULL

size_t nf_tree_count(const nf_tree *tree);
size_t nf_tree_bytes(const nf_tree *tree);
const nf_space *nf_tree_space(const nf_tree *tree);

// The row at each position of the tree's own order, in which near points are mostly close together.
const uint32_t *nf_tree_order(const nf_tree *tree);

// ---- The k nearest ----

typedef struct {
  size_t k;              // NF_INVALID unless from 1 to the number of points that may be found
  const double *queries; // row-major; NULL searches from each point of the tree, without itself
  size_t query_count;    // ignored without `queries`
  // Names the tree's points by their positions in nf_tree_order instead of their rows, both as
  // neighbours and as queries. Ties still go to the lowest row.
  bool by_position;
} nf_knn_request;

// NF_INVALID if k is out of range. Searches check this; callers may before they allocate.
nf_status nf_knn_check(nf_task *task, const nf_tree *tree, const nf_knn_request *request);

// Fills queries × k matrices, nearest first. `distance` may be NULL.
nf_status nf_tree_knn(nf_task *task, const nf_tree *tree, const nf_knn_request *request,
                      uint32_t *index, double *distance);

// Finished queries. The memory is the worker's, and valid only during the call.
typedef struct {
  size_t count, k;
  const uint32_t *query;  // which query each row answers; consecutive for the tree's own positions
  const uint32_t *index;  // count × k, nearest first
  const double *distance; // count × k
} nf_knn_block;

// Runs on worker threads, once for each block, in no fixed order. `worker` is below task->threads.
typedef nf_status (*nf_knn_sink)(void *context, const nf_knn_block *block, int worker);

// nf_tree_knn without the matrices. It keeps 8 bytes for each of `queries`.
nf_status nf_tree_knn_stream(nf_task *task, const nf_tree *tree, const nf_knn_request *request,
                             nf_knn_sink sink, void *context);

// Scratch for single searches on one thread. It must not outlive its tree.
typedef struct nf_searcher nf_searcher;

// Serves any k up to `most_k`. NULL if memory runs out.
nf_searcher *nf_searcher_new(const nf_tree *tree, nf_level level, size_t most_k);
void nf_searcher_free(nf_searcher *searcher); // accepts NULL

// Writes the rows of the k points nearest to a finite `query`, leaving out row `skip` (or
// NF_NO_ROW). Returns how many: k, or all if there are fewer. `distance` may be NULL. Cannot fail.
size_t nf_searcher_knn(nf_searcher *searcher, const double *query, size_t k, uint32_t skip,
                       uint32_t *index, double *distance);

// ---- Within a radius: distance <= radius * (1 + NF_RADIUS_TOLERANCE) ----

typedef struct {
  double radius;
  const double *queries; // as in nf_knn_request
  size_t query_count;
  bool with_distances;
} nf_radius_request;

// Query q has the neighbours index[offsets[q] .. offsets[q + 1]), in rising order of row.
typedef struct {
  size_t count;     // of queries
  size_t *offsets;  // count + 1
  uint32_t *index;  // offsets[count]
  double *distance; // the same, or NULL if not asked for
} nf_neighbor_lists;

// Fills `lists`, whose three blocks the caller then owns. On failure it is left zeroed.
// NF_INVALID, before much work, if the pairs would not fit in the machine's memory.
nf_status nf_tree_radius(nf_task *task, const nf_tree *tree, const nf_radius_request *request,
                         nf_neighbor_lists *lists);
void nf_neighbor_lists_free(nf_neighbor_lists *lists); // accepts a zeroed one

// nf_tree_radius in two steps, for a caller that has its own memory for the pairs.
typedef struct nf_radius_search nf_radius_search;

// Where the pairs go. Each may be NULL, and `distance` must be unless the request asked for them.
typedef struct {
  uint32_t *index;
  int64_t *numbers; // the rows counted from 1
  double *distance;
} nf_pair_target;

// Free *found even if this fails. It must not outlive the tree or the queries.
nf_status nf_radius_search_new(nf_task *task, const nf_tree *tree, const nf_radius_request *request,
                               nf_radius_search **found);
void nf_radius_search_free(nf_radius_search *found); // accepts NULL

// As in nf_neighbor_lists.
const size_t *nf_radius_search_offsets(const nf_radius_search *found);
nf_status nf_radius_search_write(nf_task *task, const nf_radius_search *found,
                                 nf_pair_target target);

#endif
