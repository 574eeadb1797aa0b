// Borůvka's method: each round joins every component to its nearest. Short lists of neighbours
// settle most sites, and the tree is searched only from those that might still do better.
#include "geometry/proximity.h"
#include "geometry/sets.h"
#include "neighbors/layout.h"

enum { LISTED = 6, SITES_IN_CHUNK = 1024, CACHE_LINE = 8 };

typedef struct {
  _Atomic double length; // searches lower it as they go
  uint32_t from, to;
} bridge;

// Sites are named by their positions in the tree.
typedef struct {
  const nf_tree *tree;
  nf_level level;
  size_t k;
  // The last entry of a used-up list is replaced by what a search finds, and its distance stays a
  // lower bound on that of any stranger.
  uint32_t *neighbors;
  double *distances;
  uint8_t *passed; // how many of a site's neighbours are in its own component
  uint32_t *parents, *of_sites, *of_nodes;
  bridge *bridges; // out of each component
  double *scratch;
} forest;

static uint64_t tie_key(const forest *f, uint32_t from, uint32_t to) {
  const uint64_t a = f->tree->site_rows[from], b = f->tree->site_rows[to];
  return a < b ? a << 32 | b : b << 32 | a;
}

static inline double length_of(bridge *best) {
  return atomic_load_explicit(&best->length, memory_order_relaxed);
}

static inline void offer(forest *f, uint32_t site) {
  const size_t entry = site * f->k + f->passed[site];
  bridge *best = &f->bridges[f->of_sites[site]];
  const double length = f->distances[entry];
  const uint32_t to = f->neighbors[entry];
  if (length > length_of(best) || (length == length_of(best) && best->from != NF_NO_ROW &&
                                   tie_key(f, site, to) > tie_key(f, best->from, best->to)))
    return;
  atomic_store_explicit(&best->length, length, memory_order_relaxed);
  best->from = site;
  best->to = to;
}

static void offer_listed(forest *f) {
  for (uint32_t site = 0; site < f->tree->sites; site++) {
    size_t passed = f->passed[site];
    while (passed < f->k && f->of_sites[f->neighbors[site * f->k + passed]] == f->of_sites[site])
      passed++;
    f->passed[site] = (uint8_t)passed;
    if (passed < f->k)
      offer(f, site);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced.
static uint32_t label_node(forest *f, nf_node node) {
  const uint32_t *of_sites = f->of_sites + (size_t)node.first_leaf * NF_LEAF;
  bool is_whole = true;
  if (node.leaves > 1) {
    const uint32_t left = label_node(f, nf_node_child(node, false));
    is_whole = label_node(f, nf_node_child(node, true)) == left && left != NF_NO_ROW;
  } else {
    for (size_t lane = 1, sites = nf_node_sites(f->tree, node); lane < sites; lane++)
      is_whole &= of_sites[lane] == of_sites[0];
  }
  return f->of_nodes[node.index] = is_whole ? of_sites[0] : NF_NO_ROW;
}

static size_t scratch_size(const nf_tree *tree) {
  return 2 * tree->space.dimension + CACHE_LINE;
}

static nf_status search_sites(void *context, size_t begin, size_t end, int worker) {
  forest *f = context;
  for (size_t site = begin; site < end; site++) {
    if (f->passed[site] < f->k)
      continue;
    bridge *best = &f->bridges[f->of_sites[site]];
    const size_t last = (site + 1) * f->k - 1;
    double bound = length_of(best);
    if (f->distances[last] > bound)
      continue;
    const uint32_t found = NF_KERNEL_PICK(f->level, nf_nearest_stranger)(
        f->tree, f->of_sites, f->of_nodes, site, f->scratch + worker * scratch_size(f->tree),
        &bound);
    f->distances[last] = bound;
    if (found == NF_NO_ROW)
      continue;
    f->neighbors[last] = found;
    f->passed[site]--;
    double known = length_of(best);
    while (bound < known && !atomic_compare_exchange_weak(&best->length, &known, bound))
      ;
  }
  return NF_OK;
}

static void clear_bridges(forest *f) {
  for (size_t site = 0; site < f->tree->sites; site++) {
    if (f->of_sites[site] == site) {
      atomic_store_explicit(&f->bridges[site].length, INFINITY, memory_order_relaxed);
      f->bridges[site].from = NF_NO_ROW;
    }
  }
}

// Searches may have shortened a bridge without naming its ends.
static void offer_found(forest *f) {
  for (uint32_t site = 0; site < f->tree->sites; site++)
    if (f->of_sites[site] == site)
      f->bridges[site].from = NF_NO_ROW;
  for (uint32_t site = 0; site < f->tree->sites; site++)
    if (f->passed[site] < f->k)
      offer(f, site);
}

static nf_status cross_bridges(forest *f, nf_edges *edges, size_t *components) {
  for (uint32_t site = 0; site < f->tree->sites; site++) {
    if (f->of_sites[site] != site)
      continue;
    const bridge *best = &f->bridges[site];
    const uint32_t a = nf_sets_root(f->parents, site);
    const uint32_t b = nf_sets_root(f->parents, f->of_sites[best->to]);
    if (a == b)
      continue;
    f->parents[a > b ? a : b] = a > b ? b : a;
    --*components;
    NF_TRY(nf_edges_add(edges, f->tree->site_rows[best->from], f->tree->site_rows[best->to]));
  }
  return NF_OK;
}

static nf_status grow(nf_task *task, forest *f, nf_edges *edges) {
  const size_t sites = f->tree->sites;
  NF_TRY(nf_tree_knn(task, f->tree, &(nf_knn_request){.k = f->k, .by_position = true}, f->neighbors,
                     f->distances));
  for (size_t components = sites; components > 1;) {
    // A parent is never above its child, so one rising pass finds every root.
    for (size_t site = 0; site < sites; site++)
      f->of_sites[site] = f->parents[site] = f->parents[f->parents[site]];
    label_node(f, nf_node_root(f->tree));
    clear_bridges(f);
    offer_listed(f);
    NF_TRY(nf_parallel_for(task, NULL, sites, SITES_IN_CHUNK, search_sites, f));
    offer_found(f);
    NF_TRY(cross_bridges(f, edges, &components));
  }
  return NF_OK;
}

nf_status nf_spanning_edges(nf_task *task, const nf_tree *tree, nf_edges *edges) {
  const size_t sites = tree->sites;
  if (sites != tree->count)
    return nf_task_fail(task, NF_FAILED, "some points are too close to tell apart");
  const size_t k = nf_size_min(sites - 1, LISTED + nf_size_min(tree->space.dimension, 10));
  forest f = {tree,
              task->level,
              k,
              nf_memory_new(sites, k * sizeof(uint32_t)),
              nf_memory_new(sites, k * sizeof(double)),
              nf_memory_zeroed(sites, 1),
              nf_sets_new(sites),
              nf_memory_new(sites, sizeof(uint32_t)),
              nf_memory_new(2 * tree->leaves, sizeof(uint32_t)),
              nf_memory_new(sites, sizeof(bridge)),
              nf_memory_new((size_t)task->threads, scratch_size(tree) * sizeof(double))};
  void *blocks[] = {f.neighbors, f.distances, f.passed,  f.parents,
                    f.of_sites,  f.of_nodes,  f.bridges, f.scratch};
  bool is_ready = true;
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
    is_ready &= blocks[i] != NULL;
  const nf_status status = is_ready ? grow(task, &f, edges) : NF_NO_MEMORY;
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
    free(blocks[i]);
  return status;
}
