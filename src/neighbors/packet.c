// A packet's memory, its frames, and the bound on their rounding errors.
#include "neighbors/packet.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

enum { FIRST_RADIUS_ROOM = 96, LINE_ITEMS = 16 };

// Measures in a frame stay between these, far from the ends of single precision.
static const double LEAST_MEASURE = 0x1p-100;
static const double MOST_MEASURE = 0x1p80;
// A frame suits a query if its error is at most this share of the measure across the query's leaf,
// and the shared one if that leaf is also no smaller than this in it.
static const double MOST_BLUR = 0x1p-14;
static const double LEAST_SHARED_LENGTH = 0x1p-30;

// ---- Memory ----

bool nf_desk_reserve(nf_desk *desk, size_t capacity) {
  if (capacity <= desk->capacity)
    return true;
  const size_t size = nf_size_blocks(capacity + capacity / 2, LINE_ITEMS) * LINE_ITEMS + NF_PAD;
  double *block =
      nf_memory_zeroed(size, sizeof(double) + sizeof(nf_neighbor) + 4 * sizeof(uint32_t));
  if (!block)
    return false;
  free(desk->distances);
  nf_neighbor *neighbors = (nf_neighbor *)(block + size);
  uint32_t *words = (uint32_t *)(neighbors + size);
  *desk = (nf_desk){size - NF_PAD,    words, words + size, words + 2 * size,
                    words + 3 * size, block, neighbors};
  return true;
}

// The length of each half of a list's memory, which has a leaf and some padding to spare.
static size_t list_size(size_t room) {
  return nf_size_blocks(room + 2 * (size_t)NF_LEAF, LINE_ITEMS) * LINE_ITEMS;
}

static nf_candidates lay_list(float *block, size_t room) {
  return (nf_candidates){block, (uint32_t *)(block + list_size(room)), 0, (uint32_t)room};
}

static bool enlarge_list(nf_packet *packet, size_t query) {
  const nf_candidates old = packet->candidates[query];
  const size_t room = 2 * (size_t)old.count;
  float *block = nf_memory_new(2 * list_size(room), sizeof *block);
  if (!block)
    return false;
  nf_candidates *list = packet->candidates + query;
  *list = lay_list(block, room);
  list->count = old.count;
  memcpy(list->measures, old.measures, old.count * sizeof *old.measures);
  memcpy(list->sites, old.sites, old.count * sizeof *old.sites);
  free(packet->enlarged_lists[query]);
  packet->enlarged_lists[query] = block;
  return true;
}

// The least size of the node that gives a query its first limit.
static size_t seed_size(size_t k) {
  return k + k / 4;
}

static bool allocate_lists(nf_packet *packet, size_t most_k) {
  // A node has at most a leaf more than twice the sites of a child, unless that child is short.
  const size_t most_seeds = 2 * seed_size(most_k) + 2 * (size_t)NF_LEAF;
  const size_t capacity = most_k ? nf_size_min(most_seeds, packet->tree->sites) : FIRST_RADIUS_ROOM;
  // An odd number of cache lines between lists spreads them over the cache's sets.
  const size_t stride = 2 * list_size(capacity) + LINE_ITEMS;
  packet->first_lists = nf_memory_new(packet->width, stride * sizeof(float));
  if (!packet->first_lists)
    return false;
  for (size_t query = 0; query < packet->width; query++)
    packet->candidates[query] = lay_list(packet->first_lists + query * stride, capacity);
  return nf_desk_reserve(&packet->desk, nf_size_max(capacity + NF_LEAF, most_k));
}

nf_packet *nf_packet_new(const nf_tree *tree, nf_level level, size_t width, size_t most_k) {
  nf_packet *packet = nf_memory_zeroed(1, sizeof *packet);
  if (!packet)
    return NULL;
  const size_t dimension = tree->space.dimension;
  packet->tree = tree;
  packet->level = level;
  packet->width = width;
  packet->queries = nf_memory_new(width * dimension, sizeof(double));
  packet->origin = nf_memory_zeroed(2 * dimension + NF_PAD, sizeof(double));
  packet->corner = nf_memory_new(dimension, sizeof(double));
  packet->periods = nf_memory_new(dimension, sizeof(float));
  packet->query_columns = nf_memory_zeroed(dimension * NF_PACKET, sizeof(float));
  packet->query_rows = nf_memory_new(width * dimension, sizeof(float));
  packet->leaf = nf_memory_new((dimension + 1) * NF_LEAF, sizeof(float));
  packet->box = nf_memory_new(4 * dimension + NF_PAD, sizeof(float));
  if (packet->queries && packet->origin && packet->corner && packet->periods &&
      packet->query_columns && packet->query_rows && packet->leaf && packet->box &&
      allocate_lists(packet, most_k))
    return packet;
  nf_packet_free(packet);
  return NULL;
}

void nf_packet_free(nf_packet *packet) {
  if (!packet)
    return;
  for (size_t query = 0; query < packet->width; query++)
    free(packet->enlarged_lists[query]);
  free(packet->first_lists);
  free(packet->queries);
  free(packet->origin);
  free(packet->corner);
  free(packet->periods);
  free(packet->query_columns);
  free(packet->query_rows);
  free(packet->leaf);
  free(packet->box);
  free(packet->desk.distances);
  free(packet);
}

// ---- Frames ----

// The smallest node around a leaf that is large enough to give first limits.
static nf_node find_seed_node(const nf_packet *packet, uint32_t leaf) {
  nf_node node = nf_node_root(packet->tree);
  while (node.leaves > 1) {
    const nf_node child = nf_node_child(node, leaf >= nf_node_child(node, true).first_leaf);
    if (nf_node_sites(packet->tree, child) < seed_size(packet->k))
      break;
    node = child;
  }
  return node;
}

static float narrow(double x) {
  return x > FLT_MAX ? INFINITY : (float)x;
}

static void set_frame(nf_packet *packet, size_t centre, const double *origin, double scale) {
  const nf_tree *tree = packet->tree;
  const size_t dimension = tree->space.dimension;
  packet->centre = centre;
  packet->scale = scale;
  for (size_t axis = 0; axis < dimension; axis++) {
    packet->origin[axis] = packet->origin[dimension + axis] = origin[axis];
    packet->periods[axis] =
        tree->periods[axis] > 0 ? narrow(tree->periods[axis] * scale) : INFINITY;
  }
}

static double measure_of(const nf_packet *packet, double distance) {
  const double scaled = distance * packet->scale;
  return packet->tree->space.metric == NF_EUCLIDEAN ? scaled * scaled : scaled;
}

// With u = 2^-24, a computed measure is within (2D + 8) u S² of the true one m, where S is the sum
// of the site's and the query's distances from the origin. If the query's own measure from there is
// n, then S² <= 2m + 8n, so the error is at most r m + 4 r n with the r below. The other metrics do
// better. Comparing two computed measures needs a little over twice that, and is given three times.
static double relative_error(const nf_packet *packet) {
  return ((double)packet->tree->space.dimension + 6) * 0x1p-22;
}

// Whether a frame would blur the sites around a query, because its origin is too far away.
static bool is_too_coarse(const nf_packet *packet, size_t query, const double *origin) {
  const size_t dimension = packet->tree->space.dimension;
  const double *point = packet->queries + query * dimension;
  const double *box = nf_node_box(packet->tree, find_seed_node(packet, packet->homes[query]));
  const nf_space flat = {dimension, packet->tree->space.metric, NULL};
  const double ratio =
      nf_space_distance(&flat, point, origin) / nf_space_distance(&flat, box, box + dimension);
  return !((flat.metric == NF_EUCLIDEAN ? ratio * ratio : ratio) * relative_error(packet) <
           MOST_BLUR);
}

static bool suits_shared_frame(const nf_packet *packet, size_t query) {
  const nf_tree *tree = packet->tree;
  if (!tree->shared_leaves || is_too_coarse(packet, query, tree->shared_origin))
    return false;
  const nf_node home = find_seed_node(packet, packet->homes[query]);
  const double *point = packet->queries + query * tree->space.dimension;
  return nf_node_reach(tree, home, point) * tree->shared_scale > LEAST_SHARED_LENGTH;
}

// A frame for the first of the waiting queries.
static void choose_frame(nf_packet *packet) {
  const nf_tree *tree = packet->tree;
  const size_t centre = (size_t)__builtin_ctzll(packet->waiting);
  const bool is_first_walk = !(packet->tried >> centre & 1);
  if (is_first_walk && suits_shared_frame(packet, centre)) {
    set_frame(packet, NF_PACKET, tree->shared_origin, tree->shared_scale);
    return;
  }
  const double *origin = packet->queries + centre * tree->space.dimension;
  const double bound = packet->bounds[centre];
  double unit = bound < INFINITY ? bound : 0;
  if (is_first_walk || bound == INFINITY)
    unit = fmax(unit, nf_node_reach(tree, find_seed_node(packet, packet->homes[centre]), origin));
  set_frame(packet, centre, origin, nf_frame_scale(unit));
}

// The error in a measure from one of `length` in a distance, beyond a relative 2^-22.
static double absolute_error(const nf_packet *packet, double length) {
  const double measure = measure_of(packet, length) + LEAST_MEASURE * 0x1p-23;
  return measure * (packet->tree->space.metric == NF_EUCLIDEAN ? 0x1p23 : 1);
}

// Even doubles round: when distances are subnormal, and when steps wrap round another origin.
static double double_rounding(const nf_packet *packet, bool at_origin) {
  double length = packet->scale > 0x1p900 ? 2 * DBL_TRUE_MIN : 0;
  for (size_t axis = 0; !at_origin && axis < packet->tree->space.dimension; axis++)
    length += packet->tree->periods[axis] * 0x1p-51;
  return absolute_error(packet, length);
}

// Writes a query's coordinates in the frame, and returns a bound on its measure from the origin.
static double place_query(nf_packet *packet, size_t query) {
  const nf_space *space = &packet->tree->space;
  const size_t dimension = space->dimension;
  const float factor = nf_space_uses_products(space) ? -2 : 1;
  double norm = 0;
  for (size_t axis = 0; axis < dimension; axis++) {
    const double x =
        (packet->queries[query * dimension + axis] - packet->origin[axis]) * packet->scale;
    packet->query_columns[axis * NF_PACKET + query] = (float)x;
    packet->query_rows[query * dimension + axis] = (float)x * factor;
    norm += space->metric == NF_EUCLIDEAN ? x * x : fabs(x);
  }
  return norm;
}

// Starts the waiting queries that fit in the frame. Returns those that have no limit yet.
static uint64_t admit_queries(nf_packet *packet) {
  const double relative = relative_error(packet);
  const double rounding[] = {double_rounding(packet, false), double_rounding(packet, true)};
  uint64_t unlimited = 0;
  packet->growth = (float)(1 + 3 * relative);
  packet->walking = 0;
  uint32_t home = packet->homes[__builtin_ctzll(packet->waiting)];
  for (uint64_t rest = packet->waiting; rest;) {
    const size_t query = nf_bits_take(&rest);
    // Queries are in the tree's order, so those after one that is too far are mostly farther.
    if (packet->homes[query] != home && is_too_coarse(packet, query, packet->origin))
      break;
    home = packet->homes[query];
    packet->tried |= UINT64_C(1) << query;
    const double norm = place_query(packet, query);
    const double slack = 3 * (4 * relative * norm + rounding[query == packet->centre]);
    const bool is_bounded = packet->bounds[query] < INFINITY;
    const double reach = is_bounded ? measure_of(packet, packet->bounds[query]) : 0;
    if (norm + slack + reach > MOST_MEASURE)
      continue;
    packet->norms[query] = (float)norm;
    packet->slacks[query] = (float)slack;
    packet->limits[query] = is_bounded ? nf_packet_widen(packet, query, (float)reach) : INFINITY;
    packet->candidates[query].count = 0;
    packet->walking |= UINT64_C(1) << query;
    unlimited |= (uint64_t)!is_bounded << query;
  }
  return unlimited;
}

static void seed_queries(nf_packet *packet, uint64_t queries) {
  while (queries) {
    const nf_node node = find_seed_node(packet, packet->homes[__builtin_ctzll(queries)]);
    uint64_t inside = 0;
    for (uint64_t rest = queries; rest;) {
      const size_t query = nf_bits_take(&rest);
      if (packet->homes[query] - node.first_leaf >= node.leaves)
        break;
      inside |= UINT64_C(1) << query;
    }
    NF_KERNEL_PICK(packet->level, nf_packet_seed)(packet, node, inside);
    queries &= ~inside;
    while (inside) {
      const size_t query = nf_bits_take(&inside);
      packet->walking &= ~((uint64_t)(packet->limits[query] > MOST_MEASURE) << query);
    }
  }
}

// A walk with a query at its origin either finishes that query or finds it a far smaller bound.
static void walk_all(nf_packet *packet, size_t k, double bound) {
  packet->k = k;
  packet->blurred = packet->tried = 0;
  for (size_t query = 0; query < packet->count; query++) {
    packet->bounds[query] = bound;
    packet->candidates[query].count = 0;
  }
  packet->waiting = packet->tree->sites > 0 ? UINT64_MAX >> (NF_PACKET - packet->count) : 0;
  while (packet->waiting && packet->status == NF_OK) {
    choose_frame(packet);
    seed_queries(packet, admit_queries(packet));
    NF_KERNEL_PICK(packet->level, nf_packet_walk)(packet);
    packet->waiting &= ~packet->walking;
  }
}

nf_status nf_packet_find_nearest(nf_packet *packet, size_t k) {
  k = nf_size_min(k, packet->tree->sites);
  for (size_t query = 0; query < packet->count; query++)
    packet->candidates[query].room = (uint32_t)(2 * k + 16);
  walk_all(packet, k, INFINITY);
  NF_TRY(packet->status);
  uint64_t loose = 0;
  for (size_t query = 0; query < packet->count; query++)
    loose |= (uint64_t)(packet->candidates[query].count > nf_packet_enough(packet)) << query;
  NF_KERNEL_PICK(packet->level, nf_packet_thin)(packet, loose);
  return NF_OK;
}

nf_status nf_packet_find_within(nf_packet *packet, double reach) {
  walk_all(packet, 0, fmin(reach, DBL_MAX));
  return packet->status;
}

// ---- Crowded lists ----

static bool needs_finer_frame(const nf_packet *packet, size_t query) {
  const bool is_finest = query == packet->centre && packet->scale == NF_MOST_SCALE;
  return !is_finest && packet->slacks[query] > measure_of(packet, packet->bounds[query]) / 8;
}

// Keeps exactly the best k, for when single precision cannot tell the candidates apart.
static void keep_best(nf_packet *packet, size_t query) {
  nf_candidates *list = packet->candidates + query;
  NF_KERNEL_PICK(packet->level, nf_packet_decide)(packet, query);
  list->count = (uint32_t)packet->k;
  for (size_t i = 0; i < packet->k; i++) {
    list->sites[i] = packet->desk.sorted_items[i];
    list->measures[i] = (float)measure_of(packet, packet->desk.distances[i]);
  }
  packet->bounds[query] = packet->desk.distances[packet->k - 1];
  packet->last_rows[query] = packet->tree->site_rows[list->sites[packet->k - 1]];
  packet->blurred |= UINT64_C(1) << query;
  const float limit = nf_packet_widen(packet, query, list->measures[packet->k - 1]);
  packet->limits[query] = fminf(packet->limits[query], limit);
}

static void relieve(nf_packet *packet, size_t query) {
  nf_candidates *list = packet->candidates + query;
  if (packet->k > 0) {
    if (list->count <= list->room - (list->room - packet->k) / 4)
      return;
    keep_best(packet, query);
  }
  if (needs_finer_frame(packet, query)) {
    packet->walking &= ~(UINT64_C(1) << query);
  } else if (packet->k == 0 && !enlarge_list(packet, query)) {
    nf_packet_report(packet, NF_NO_MEMORY);
  }
}

void nf_packet_make_room(nf_packet *packet, uint64_t queries) {
  if (packet->k > 0)
    NF_KERNEL_PICK(packet->level, nf_packet_thin)(packet, queries);
  while (queries)
    relieve(packet, nf_bits_take(&queries));
}
