// A packet's walk through the tree. A box is tested with the queries in the lanes. A leaf is
// brought into the frame once, and then measured, with its sites in the lanes, by each query that
// reaches it.
#include "neighbors/lanes.h"
#include "neighbors/packet.h"

enum {
  VALUES_BETWEEN_POLLS = 1 << 16,
  STRIP = 4, // vectors in hand at once
  STRIP_LANES = STRIP * NF_F32_LANES,
  BATCH = NF_VECTOR_BYTES == 64 ? 4 : 2, // queries that share each load of a strip
};

// Passed as constants, so that each kind of space gets loops of its own.
typedef struct {
  nf_metric metric;
  bool periodic;
} geometry;

NF_INLINE bool uses_products(geometry kind) {
  return kind.metric == NF_EUCLIDEAN && !kind.periodic;
}

NF_INLINE nf_f32v add_step(geometry kind, nf_f32v total, nf_f32v step) {
  if (kind.metric == NF_EUCLIDEAN)
    return nf_f32v_fma(step, step, total);
  return kind.metric == NF_MANHATTAN ? total + nf_f32v_abs(step)
                                     : nf_f32v_max(total, nf_f32v_abs(step));
}

// ---- Boxes ----

NF_INLINE void frame_box(geometry kind, nf_packet *packet, nf_node node) {
  const size_t dimension = packet->tree->space.dimension;
  const double *box = nf_node_box(packet->tree, node);
  const double *origin = packet->origin;
  const double scale = packet->scale;
  float *framed = packet->box;
  for (size_t i = 0; i < 2 * dimension; i += NF_F32_LANES) {
    const size_t j = i + NF_F64_LANES;
    nf_f32v_store(framed + i,
                  nf_f32v_narrow((nf_f64v_load(box + i) - nf_f64v_load(origin + i)) * scale,
                                 (nf_f64v_load(box + j) - nf_f64v_load(origin + j)) * scale));
  }
  for (size_t axis = 0; kind.periodic && axis < dimension; axis++) {
    const double period = packet->tree->periods[axis] > 0 ? packet->tree->periods[axis] : INFINITY;
    framed[2 * dimension + axis] = (float)((box[axis] - origin[axis] + period) * scale);
    framed[3 * dimension + axis] = (float)((box[dimension + axis] - origin[axis] - period) * scale);
  }
}

// Which of the queries in some vectors, from `first` on, reach the framed box.
NF_INLINE uint64_t test_strip(geometry kind, const nf_packet *packet, size_t first,
                              size_t vectors) {
  const size_t dimension = packet->tree->space.dimension;
  const float *box = packet->box;
  nf_f32v totals[STRIP] = {0};
  for (size_t axis = 0; axis < dimension; axis++) {
    const nf_f32v low = nf_f32v_fill(box[axis]);
    const nf_f32v high = nf_f32v_fill(box[dimension + axis]);
    NF_UNROLL
    for (size_t v = 0; v < vectors; v++) {
      const nf_f32v x =
          nf_f32v_load(packet->query_columns + axis * NF_PACKET + first + v * NF_F32_LANES);
      nf_f32v gap = x - nf_f32v_min(nf_f32v_max(x, low), high);
      if (kind.periodic)
        gap = nf_f32v_min(nf_f32v_abs(gap), nf_f32v_min(box[2 * dimension + axis] - x,
                                                        x - box[3 * dimension + axis]));
      totals[v] = add_step(kind, totals[v], gap);
    }
  }
  uint64_t reached = 0;
  NF_UNROLL
  for (size_t v = 0; v < vectors; v++) {
    const size_t at = first + v * NF_F32_LANES;
    reached |= (uint64_t)nf_f32v_at_most(totals[v], nf_f32v_load(packet->limits + at)) << at;
  }
  return reached;
}

NF_INLINE uint64_t test_box(geometry kind, nf_packet *packet, nf_node node, uint64_t queries) {
  frame_box(kind, packet, node);
  const size_t lowest = (size_t)__builtin_ctzll(queries) / NF_F32_LANES * NF_F32_LANES;
  if (queries >> lowest >> NF_F32_LANES == 0)
    return queries & test_strip(kind, packet, lowest, 1);
  uint64_t reached = 0;
  for (size_t first = 0; first < NF_PACKET; first += STRIP_LANES)
    reached |= test_strip(kind, packet, first, STRIP);
  return queries & reached;
}

// ---- Leaves ----

NF_INLINE void frame_leaf(geometry kind, nf_packet *packet, size_t leaf) {
  const nf_tree *tree = packet->tree;
  const size_t dimension = tree->space.dimension;
  const size_t stride = tree->stride;
  const double *origin = packet->origin;
  const double scale = packet->scale;
  for (size_t first = 0; first < NF_LEAF; first += STRIP_LANES) {
    const double *column = tree->columns + leaf * NF_LEAF + first;
    float *framed = packet->leaf + first;
    nf_f32v norms[STRIP] = {0};
    for (size_t axis = 0; axis < dimension; axis++, column += stride, framed += NF_LEAF) {
      const double centre = origin[axis];
      NF_UNROLL
      for (size_t v = 0; v < STRIP; v++) {
        nf_f64v low = nf_f64v_load(column + v * NF_F32_LANES) - centre;
        nf_f64v high = nf_f64v_load(column + v * NF_F32_LANES + NF_F64_LANES) - centre;
        if (kind.periodic) {
          low = nf_f64v_wrap(low, tree->periods[axis]);
          high = nf_f64v_wrap(high, tree->periods[axis]);
        }
        const nf_f32v x = nf_f32v_narrow(low * scale, high * scale);
        nf_f32v_store(framed + v * NF_F32_LANES, x);
        norms[v] = nf_f32v_fma(x, x, norms[v]);
      }
    }
    for (size_t v = 0; uses_products(kind) && v < STRIP; v++)
      nf_f32v_store(framed + v * NF_F32_LANES, norms[v]);
  }
}

NF_INLINE nf_f32v add_axis(geometry kind, nf_f32v total, nf_f32v sites, float query, float period) {
  if (uses_products(kind))
    return nf_f32v_fma(sites, nf_f32v_fill(query), total);
  nf_f32v step = sites - query;
  if (kind.periodic)
    step = nf_f32v_min(nf_f32v_abs(period - nf_f32v_abs(step)), nf_f32v_abs(step));
  return add_step(kind, total, step);
}

// Measures the framed leaf from `batch` queries into their rows of packet->measures, and returns
// the set of those that have a site within their limits. NaN stands for a site that is out of
// range.
NF_INLINE uint64_t measure_batch(geometry kind, nf_packet *packet, const float *framed,
                                 uint64_t *rest, size_t batch) {
  const size_t dimension = packet->tree->space.dimension;
  size_t queries[BATCH];
  const float *rows[BATCH];
  NF_UNROLL
  for (size_t b = 0; b < batch; b++) {
    queries[b] = nf_bits_take(rest);
    rows[b] = packet->query_rows + queries[b] * dimension;
  }
  uint64_t hit = 0;
  for (size_t first = 0; first < NF_LEAF; first += STRIP_LANES) {
    const float *leaf = framed + first;
    nf_f32v totals[BATCH][STRIP];
    NF_UNROLL
    for (size_t i = 0; i < batch * STRIP; i++) {
      const float *norms = leaf + dimension * NF_LEAF + i % STRIP * NF_F32_LANES;
      totals[i / STRIP][i % STRIP] = uses_products(kind)
                                         ? nf_f32v_load(norms) + packet->norms[queries[i / STRIP]]
                                         : (nf_f32v){0};
    }
    size_t axis = 0;
    do {
      NF_UNROLL
      for (size_t i = 0; i < batch * STRIP; i++)
        totals[i / STRIP][i % STRIP] =
            add_axis(kind, totals[i / STRIP][i % STRIP],
                     nf_f32v_load(leaf + axis * NF_LEAF + i % STRIP * NF_F32_LANES),
                     rows[i / STRIP][axis], packet->periods[axis]);
    } while (++axis < dimension);
    NF_UNROLL
    for (size_t b = 0; b < batch; b++) {
      nf_f32v least = nf_f32v_fill(INFINITY);
      NF_UNROLL
      for (size_t v = 0; v < STRIP; v++) {
        nf_f32v_store(packet->measures[queries[b]] + first + v * NF_F32_LANES, totals[b][v]);
        least = nf_f32v_min(totals[b][v], least);
      }
      const unsigned within = nf_f32v_at_most(least, nf_f32v_fill(packet->limits[queries[b]]));
      hit |= (uint64_t)(within != 0) << queries[b];
    }
  }
  return hit;
}

NF_INLINE uint64_t measure_leaf(geometry kind, nf_packet *packet, size_t leaf, uint64_t queries) {
  const float *framed = packet->leaf;
  if (nf_packet_shares_frame(packet))
    framed = nf_shared_leaf(packet->tree, leaf);
  else
    frame_leaf(kind, packet, leaf);
  uint64_t hit = 0;
  for (int batches = __builtin_popcountll(queries) / BATCH; batches > 0; batches--)
    hit |= measure_batch(kind, packet, framed, &queries, BATCH);
  while (queries)
    hit |= measure_batch(kind, packet, framed, &queries, 1);
  return hit;
}

// Calls `function` with the packet's geometry as a constant.
#define WITH_METRIC(function, periodic, packet, ...)                                               \
  ((packet)->tree->space.metric == NF_EUCLIDEAN                                                    \
       ? function((geometry){NF_EUCLIDEAN, periodic}, packet, __VA_ARGS__)                         \
   : (packet)->tree->space.metric == NF_MANHATTAN                                                  \
       ? function((geometry){NF_MANHATTAN, periodic}, packet, __VA_ARGS__)                         \
       : function((geometry){NF_MAXIMUM, periodic}, packet, __VA_ARGS__))
#define WITH_GEOMETRY(function, packet, ...)                                                       \
  ((packet)->tree->space.periods ? WITH_METRIC(function, true, packet, __VA_ARGS__)                \
                                 : WITH_METRIC(function, false, packet, __VA_ARGS__))

static uint64_t find_reaching(nf_packet *packet, nf_node node, uint64_t queries) {
  return WITH_GEOMETRY(test_box, packet, node, queries);
}

static uint64_t find_hitting(nf_packet *packet, size_t leaf, uint64_t queries) {
  return WITH_GEOMETRY(measure_leaf, packet, leaf, queries);
}

// Adds the measured sites that pass to the queries' lists, and returns those with no more room.
static uint64_t collect(nf_packet *packet, size_t leaf, uint64_t queries) {
  const nf_i32v sites = nf_i32v_lanes() + (int32_t)(leaf * NF_LEAF);
  uint64_t crowded = 0;
  while (queries) {
    const size_t query = nf_bits_take(&queries);
    nf_candidates list = packet->candidates[query];
    const nf_f32v limit = nf_f32v_fill(packet->limits[query]);
    NF_UNROLL
    for (int i = 0; i < NF_LEAF; i += NF_F32_LANES) {
      const nf_f32v measures = nf_f32v_load(packet->measures[query] + i);
      const unsigned within = nf_f32v_at_most(measures, limit);
      if (NF_VECTOR_BYTES == 16 && !within)
        continue;
      nf_i32v_pack(list.measures + list.count, (nf_i32v)measures, within);
      nf_i32v_pack(list.sites + list.count, sites + i, within);
      list.count += nf_lanes_count(within);
    }
    packet->candidates[query].count = list.count;
    crowded |= (uint64_t)(list.count > list.room) << query;
  }
  return crowded;
}

// ---- The walk ----

// Testing a box pays only on every other level, counted from the leaves.
static bool is_worth_testing(nf_node node) {
  return node.leaves == 1 || __builtin_clz(node.leaves - 1) % 2 == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced, so at most 26 deep.
static void visit(nf_packet *packet, nf_node node, uint64_t queries) {
  queries &= packet->walking;
  if (queries && is_worth_testing(node))
    queries = find_reaching(packet, node, queries);
  if (queries & packet->blurred)
    queries &= ~nf_packet_rule_out(packet, node, queries & packet->blurred);
  if (!queries)
    return;
  if (node.leaves > 1) {
    const size_t leader = (size_t)__builtin_ctzll(queries);
    const bool side =
        nf_node_side(packet->tree, node, packet->queries + leader * packet->tree->space.dimension);
    visit(packet, nf_node_child(node, side), queries);
    visit(packet, nf_node_child(node, !side), queries);
    return;
  }
  const size_t leaf = node.first_leaf;
  const uint64_t crowded = collect(packet, leaf, find_hitting(packet, leaf, queries));
  if (crowded)
    nf_packet_make_room(packet, crowded);
  packet->values_read += NF_LEAF * packet->tree->space.dimension;
  if (packet->values_read > VALUES_BETWEEN_POLLS && packet->task) {
    packet->values_read = 0;
    nf_packet_report(packet, nf_task_poll(packet->task, NULL, 0));
  }
}

void NF_KERNEL(nf_packet_walk)(nf_packet *packet) {
  visit(packet, nf_node_root(packet->tree), packet->walking);
}

void NF_KERNEL(nf_packet_seed)(nf_packet *packet, nf_node node, uint64_t queries) {
  for (size_t leaf = 0; leaf < node.leaves; leaf++) {
    find_hitting(packet, node.first_leaf + leaf, queries);
    for (uint64_t rest = queries; rest;) {
      const size_t query = nf_bits_take(&rest);
      float *measures = packet->candidates[query].measures + leaf * NF_LEAF;
      for (size_t i = 0; i < NF_LEAF; i += NF_F32_LANES)
        nf_f32v_store(measures + i, nf_f32v_min(nf_f32v_load(packet->measures[query] + i),
                                                nf_f32v_fill(INFINITY)));
    }
  }
  for (uint64_t rest = queries; rest;)
    packet->candidates[nf_bits_take(&rest)].count = (uint32_t)nf_node_sites(packet->tree, node);
  NF_KERNEL(nf_packet_tighten)(packet, queries);
  while (queries)
    packet->candidates[nf_bits_take(&queries)].count = 0;
}
