// From a query's candidates to its answer: sorting, and distances in double precision.
#include "neighbors/lanes.h"
#include "neighbors/packet.h"

#include <float.h>

enum {
  // Up to this many keys are sorted by counting, for each, how many are smaller.
  MOST_RANKED = 128,
  RANKED_VECTORS = 4,
  DIGIT_BITS = 8,
  DIGITS = 1 << DIGIT_BITS,
};

// ---- Sorting ----

NF_INLINE void rank_vectors(const uint32_t *keys, size_t count, size_t first, size_t vectors,
                            uint32_t *ranks) {
  nf_i32v own[RANKED_VECTORS];
  nf_i32v smaller[RANKED_VECTORS] = {0};
  for (size_t v = 0; v < vectors; v++)
    own[v] = nf_i32v_load(keys + first + v * NF_F32_LANES);
  for (size_t i = 0; i < count; i += 4) {
    NF_UNROLL
    for (size_t j = 0; j < 4 * vectors; j++)
      smaller[j % vectors] = nf_i32v_count_below(
          smaller[j % vectors], nf_i32v_fill((int32_t)keys[i + j / vectors]), own[j % vectors]);
  }
  for (size_t v = 0; v < vectors; v++)
    nf_i32v_store(ranks + first + v * NF_F32_LANES, smaller[v]);
}

// The keys must differ, and be followed by a vector of INT32_MAX.
NF_INLINE void sort_by_rank(const nf_desk *desk, const uint32_t *items, size_t count,
                            bool with_keys) {
  uint32_t ranks[MOST_RANKED];
  const uint32_t *keys = desk->keys;
  for (size_t first = 0; first < count; first += (size_t)RANKED_VECTORS * NF_F32_LANES) {
    const size_t vectors = nf_size_blocks(count - first, NF_F32_LANES);
    if (vectors == 1)
      rank_vectors(keys, count, first, 1, ranks);
    else if (vectors == 2)
      rank_vectors(keys, count, first, 2, ranks);
    else if (vectors == 3)
      rank_vectors(keys, count, first, 3, ranks);
    else
      rank_vectors(keys, count, first, RANKED_VECTORS, ranks);
  }
  // The filling all has the rank `count`, just past the list.
  for (size_t i = 0; i < count; i += 4) {
    NF_UNROLL
    for (size_t j = i; j < i + 4; j++) {
      desk->sorted_items[ranks[j]] = items[j];
      if (with_keys)
        desk->sorted_keys[ranks[j]] = keys[j];
    }
  }
}

static void swap_lists(uint32_t **a, uint32_t **b) {
  uint32_t *held = *a;
  *a = *b;
  *b = held;
}

// Sorts the desk's items by the lowest `bits` of their keys.
static void sort_by_digits(nf_desk *desk, size_t count, int bits) {
  for (int shift = 0; shift < bits; shift += DIGIT_BITS) {
    if (shift > 0) {
      swap_lists(&desk->keys, &desk->sorted_keys);
      swap_lists(&desk->items, &desk->sorted_items);
    }
    uint32_t starts[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
      starts[desk->keys[i] >> shift & (DIGITS - 1)]++;
    for (uint32_t digit = 0, total = 0; digit < DIGITS; digit++) {
      total += starts[digit];
      starts[digit] = total - starts[digit];
    }
    for (size_t i = 0; i < count; i++) {
      const uint32_t to = starts[desk->keys[i] >> shift & (DIGITS - 1)]++;
      desk->sorted_keys[to] = desk->keys[i];
      desk->sorted_items[to] = desk->items[i];
    }
  }
}

// Puts the sites in `sorted_items`, very nearly in order of their measures.
static void sort_candidates(nf_desk *desk, nf_candidates list, float limit) {
  if (list.count <= MOST_RANKED) {
    for (uint32_t i = 0; i < list.count; i += NF_F32_LANES) {
      const nf_i32v bits = nf_i32v_load(list.measures + i);
      const nf_i32v slots = nf_i32v_lanes() + (int32_t)i;
      const nf_i32v is_real = slots < (int32_t)list.count;
      nf_i32v_store(desk->keys + i,
                    (is_real & ((bits & -MOST_RANKED) | slots)) | (~is_real & INT32_MAX));
    }
    sort_by_rank(desk, list.sites, list.count, false);
    return;
  }
  const int bits = list.count < 1024 ? 2 * DIGIT_BITS : 3 * DIGIT_BITS;
  const double steps = ((1 << bits) - 4) / (double)limit; // may be beyond a float
  for (size_t i = 0; i < list.count; i++) {
    const float measure = list.measures[i] < limit ? list.measures[i] : limit;
    desk->keys[i] = (uint32_t)(int32_t)((measure > 0 ? measure : 0) * steps);
  }
  memcpy(desk->items, list.sites, list.count * sizeof *list.sites);
  sort_by_digits(desk, list.count, bits);
}

// ---- Exact distances, with the same operations as nf_space_distance ----

// The steps to some sites, times `factors`, combined. *largest gets the largest plain step.
NF_INLINE nf_f64v combine_steps(const nf_tree *tree, nf_metric metric, const double *query,
                                const uint32_t *sites, const nf_f64v *factors, nf_f64v *largest) {
  const double *values = tree->rows ? tree->rows : tree->columns;
  const size_t axis_step = tree->rows ? 1 : tree->stride;
  size_t places[NF_F64_LANES];
  NF_UNROLL
  for (size_t lane = 0; lane < NF_F64_LANES; lane++)
    places[lane] = sites[lane] * (tree->rows ? tree->space.dimension : 1);
  nf_f64v total = {0};
  *largest = total;
  for (size_t axis = 0; axis < tree->space.dimension; axis++) {
    nf_f64v step = nf_f64v_gather(values + axis * axis_step, places) - query[axis];
    if (tree->space.periods)
      step = nf_f64v_wrap(step, tree->periods[axis]);
    step = nf_f64v_abs(step);
    *largest = nf_f64v_max(*largest, step);
    if (factors)
      step *= *factors;
    total += metric == NF_EUCLIDEAN ? step * step : step;
  }
  return metric == NF_MAXIMUM ? *largest : total;
}

NF_INLINE nf_f64v euclidean(const nf_tree *tree, const double *query, const uint32_t *sites) {
  nf_f64v largest;
  const nf_f64v sums = combine_steps(tree, NF_EUCLIDEAN, query, sites, NULL, &largest);
  const nf_f64v one = nf_f64v_fill(1);
  const nf_f64v least = nf_f64v_fill(NF_LEAST_PLAIN_SQUARE);
  const nf_f64v most = nf_f64v_fill(DBL_MAX);
  if (!((nf_f64v_below(sums, least) & nf_f64v_below((nf_f64v){0}, largest)) |
        nf_f64v_below(most, sums)))
    return nf_f64v_sqrt(sums);
  const nf_f64v factors = nf_f64v_choose(sums < least, one * NF_RESCALING,
                                         nf_f64v_choose(sums > most, one / NF_RESCALING, one));
  return nf_f64v_sqrt(combine_steps(tree, NF_EUCLIDEAN, query, sites, &factors, &largest)) /
         factors;
}

static void find_distances(nf_packet *packet, size_t query, size_t count) {
  const nf_tree tree = *packet->tree;
  const double *from = packet->queries + query * tree.space.dimension;
  uint32_t *sites = packet->desk.sorted_items;
  double *distances = packet->desk.distances;
  nf_i32v_store(sites + count, nf_i32v_fill((int32_t)sites[0]));
  for (size_t i = 0; i < count; i += NF_F64_LANES) {
    nf_f64v largest;
    nf_f64v_store(distances + i,
                  tree.space.metric == NF_EUCLIDEAN
                      ? euclidean(&tree, from, sites + i)
                      : combine_steps(&tree, tree.space.metric, from, sites + i, NULL, &largest));
  }
}

// ---- Answers ----

static bool is_rising(const double *values, size_t count) {
  size_t i = 0;
  unsigned falls = 0;
  for (; i + NF_F64_LANES < count; i += NF_F64_LANES)
    falls |= nf_f64v_at_most(nf_f64v_load(values + i + 1), nf_f64v_load(values + i));
  const unsigned last = nf_f64v_at_most(nf_f64v_load(values + i + 1), nf_f64v_load(values + i));
  return !(falls | (last & ((1U << (count - 1 - i)) - 1)));
}

static void sort_exactly(nf_desk *desk, const uint32_t *site_rows, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const uint32_t site = desk->sorted_items[i];
    desk->neighbors[i] = (nf_neighbor){desk->distances[i], site_rows[site], site};
  }
  nf_neighbors_sort(desk->neighbors, count);
  for (size_t i = 0; i < count; i++) {
    desk->distances[i] = desk->neighbors[i].distance;
    desk->sorted_items[i] = desk->neighbors[i].item;
  }
}

bool NF_KERNEL(nf_packet_decide)(nf_packet *packet, size_t query) {
  const nf_candidates *list = packet->candidates + query;

  sort_candidates(&packet->desk, *list, packet->limits[query]);
  find_distances(packet, query, list->count);
  if (is_rising(packet->desk.distances, list->count))
    return false;
  sort_exactly(&packet->desk, packet->tree->site_rows, list->count);
  return true;
}

void NF_KERNEL(nf_packet_list)(nf_packet *packet, size_t query, size_t count) {
  nf_desk *desk = &packet->desk;
  if (count <= MOST_RANKED) {
    nf_i32v_store(desk->keys + count, nf_i32v_fill(INT32_MAX));
    sort_by_rank(desk, desk->items, count, true);
  } else {
    sort_by_digits(desk, count, 64 - __builtin_clzll(packet->tree->count));
  }
  find_distances(packet, query, count);
}
