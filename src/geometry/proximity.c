// What the rules share: copies of a place, periodic axes, and sites that lie in a flat.
#include "geometry/proximity.h"

#include "neighbors/layout.h"

typedef struct {
  nf_task *task;
  const nf_tree *tree;
  nf_proximity rule;
  nf_edges *found; // by each worker
} searching;

static nf_status search_leaves(void *context, size_t begin, size_t end, int worker) {
  const searching *job = context;
  for (size_t leaf = begin; leaf < end; leaf++)
    NF_TRY(NF_KERNEL_PICK(job->task->level, nf_unblocked_edges)(job->task, job->tree, job->rule,
                                                                leaf, &job->found[worker]));
  return NF_OK;
}

static nf_status link_unblocked(nf_task *task, const nf_tree *tree, nf_proximity rule,
                                nf_edges *edges) {
  searching job = {task, tree, rule, nf_memory_zeroed((size_t)task->threads, sizeof(nf_edges))};
  if (!job.found)
    return NF_NO_MEMORY;
  nf_status status = nf_parallel_for(task, "linking", tree->leaves,
                                     tree->space.dimension > 3 ? 1 : 16, search_leaves, &job);
  for (const nf_edges *found = job.found; found < job.found + task->threads; found++) {
    for (size_t i = 0; status == NF_OK && i < found->count; i++)
      status = nf_edges_add(edges, found->pairs[i].row, found->pairs[i].item);
    free(found->pairs);
  }
  free(job.found);
  return status;
}

static nf_status link_by_tree(nf_task *task, const nf_sites *sites, nf_proximity rule,
                              nf_edges *edges) {
  nf_tree *tree = NULL;
  NF_TRY(nf_tree_build(task, &sites->space, sites->points, sites->count, &tree));
  const nf_status status = rule == NF_SPANNING ? nf_spanning_edges(task, tree, edges)
                                               : link_unblocked(task, tree, rule, edges);
  nf_tree_free(tree);
  return status;
}

static nf_status link_rows(nf_task *task, const nf_places *places, size_t count, nf_proximity rule,
                           nf_edges *edges, size_t *copies);

// NOLINTNEXTLINE(misc-no-recursion): each call has fewer dimensions.
static nf_status link_in_flat(nf_task *task, const nf_sites *sites, nf_edges *edges) {
  const size_t dimension = sites->space.dimension;
  nf_flat flat = {0};
  nf_status status =
      nf_flat_find(task, sites->points, sites->count, dimension, sites->slack, &flat);
  if (status == NF_OK && flat.rank == dimension) {
    status = nf_delaunay_edges(task, sites, &flat, edges);
  } else if (status == NF_OK) {
    double *projected = nf_flat_project(&flat, sites->points, sites->count, dimension);
    size_t copies = 0;
    status = projected ? link_rows(task, &(nf_places){{.dimension = flat.rank}, projected},
                                   sites->count, NF_DELAUNAY, edges, &copies)
                       : NF_NO_MEMORY;
    free(projected);
  }
  nf_flat_free(&flat);
  return status;
}

static nf_status link_sites(nf_task *task, const nf_sites *sites, nf_proximity rule,
                            nf_edges *edges) {
  return rule == NF_DELAUNAY ? link_in_flat(task, sites, edges)
                             : link_by_tree(task, sites, rule, edges);
}

// The digits of a tile, in base 3, place it along each periodic axis. The middle is 1.
static void lay_tiles(const nf_sites *sites, nf_sites *tiled) {
  const size_t dimension = sites->space.dimension;
  for (size_t i = 0; i < tiled->count; i++) {
    size_t tile = i / sites->count;
    for (size_t axis = 0; axis < dimension; axis++) {
      const double period = sites->periods[axis];
      tiled->points[i * dimension + axis] =
          sites->points[i % sites->count * dimension + axis] + ((double)(tile % 3) - 1) * period;
      tile /= period > 0 ? 3 : 1;
    }
  }
}

// Of the images of an edge, one has its lower end in the middle along each periodic axis.
static bool is_chosen_image(const nf_sites *sites, const nf_sites *tiled, nf_pair edge) {
  const size_t dimension = sites->space.dimension;
  size_t a = edge.row / sites->count, b = edge.item / sites->count;
  for (size_t axis = 0; axis < dimension; axis++) {
    const double period = sites->periods[axis];
    if (period == 0)
      continue;
    const double step =
        tiled->points[edge.row * dimension + axis] - tiled->points[edge.item * dimension + axis];
    if (nf_size_min(a % 3, b % 3) != 1 || fabs(step) > period / 2 + sites->slack)
      return false;
    a /= 3;
    b /= 3;
  }
  return true;
}

static nf_status link_periodic(nf_task *task, const nf_sites *sites, nf_proximity rule,
                               nf_edges *edges) {
  enum { MOST_TILED_SITES = 200000000 };
  const size_t dimension = sites->space.dimension;
  nf_sites tiled = {.space.dimension = dimension, .count = sites->count, .slack = sites->slack};
  for (size_t axis = 0; axis < dimension; axis++) {
    tiled.count *= sites->periods[axis] > 0 ? 3 : 1;
    if (tiled.count > MOST_TILED_SITES)
      return nf_task_fail(task, NF_INVALID,
                          "each periodic axis triples the points, to above the limit of %d",
                          MOST_TILED_SITES);
  }
  tiled.points = nf_memory_new(tiled.count, dimension * sizeof(double));
  if (!tiled.points)
    return NF_NO_MEMORY;
  lay_tiles(sites, &tiled);
  const nf_status status = link_sites(task, &tiled, rule, edges);
  size_t kept = 0;
  for (size_t i = 0; i < edges->count; i++) {
    const nf_pair edge = edges->pairs[i];
    if (is_chosen_image(sites, &tiled, edge))
      edges->pairs[kept++] = (nf_pair){edge.row % sites->count, edge.item % sites->count};
  }
  edges->count = kept;
  free(tiled.points);
  return status;
}

// `edges` starts empty.
static nf_status link_rows(nf_task *task, const nf_places *places, size_t count, nf_proximity rule,
                           nf_edges *edges, size_t *copies) {
  nf_sites sites = {0};
  nf_status status = nf_sites_find(task, places, count,
                                   rule == NF_DELAUNAY ? NF_EXACT_BITS : NF_SQUARE_BITS, &sites);
  if (status == NF_OK && sites.count > 1)
    status = sites.space.periods && rule != NF_SPANNING ? link_periodic(task, &sites, rule, edges)
                                                        : link_sites(task, &sites, rule, edges);
  *copies = count - sites.count;
  for (size_t i = 0; status == NF_OK && *copies > 0 && i < edges->count; i++)
    edges->pairs[i] = (nf_pair){sites.rows[edges->pairs[i].row], sites.rows[edges->pairs[i].item]};
  for (uint32_t row = 0; status == NF_OK && *copies > 0 && row < count; row++)
    if (sites.rows[sites.labels[row] - 1] != row)
      status = nf_edges_add(edges, sites.rows[sites.labels[row] - 1], row);
  nf_sites_free(&sites);
  return status;
}

nf_status nf_graph_proximity(nf_task *task, const nf_places *places, size_t count,
                             nf_proximity rule, nf_lists *graph, size_t *copies) {
  nf_edges edges = {0};
  nf_status status = link_rows(task, places, count, rule, &edges, copies);
  for (size_t i = 0, once = edges.count; status == NF_OK && i < once; i++)
    status = nf_edges_add(&edges, edges.pairs[i].item, edges.pairs[i].row);
  if (status == NF_OK)
    status = nf_graph_from_pairs(task, count, edges.pairs, edges.count, graph);
  graph->symmetric = true;
  free(edges.pairs);
  return status;
}
