// A packet is up to 64 near queries that walk the tree together.
//
// The walk works in single precision, in a frame that is centred on one of the queries and scaled
// to its surroundings. It compares "measures": squared distances in Euclidean space, and distances
// otherwise. A query's limit is always widened by a bound on the rounding error, so its candidates
// include every true answer, and double precision then decides among them. A query for which the
// frame is too coarse leaves the walk, and joins a later one in a finer frame.
#ifndef NF_NEIGHBORS_PACKET_H
#define NF_NEIGHBORS_PACKET_H

#include "neighbors/layout.h"

#include <stdalign.h>

enum { NF_PACKET = 64 };

typedef struct {
  float *measures;
  uint32_t *sites;
  uint32_t count;
  uint32_t room; // a longer list is thinned or enlarged before the next leaf
} nf_candidates;

typedef struct {
  double distance;
  uint32_t row, item;
} nf_neighbor;

// Lists of `capacity` items, and NF_PAD more, for deciding about one query.
typedef struct {
  size_t capacity;
  uint32_t *keys, *items, *sorted_keys, *sorted_items;
  double *distances;
  nf_neighbor *neighbors;
} nf_desk;

typedef struct {
  const nf_tree *tree;
  nf_level level;
  size_t width;     // the most queries
  nf_task *task;    // polled during a long walk; may be NULL
  nf_status status; // any failure ends the walk
  size_t values_read;

  // The question. The caller sets `count`, `queries` and `homes`.
  size_t k; // sites to find, or 0 for all within the bounds
  size_t count;
  double *queries;           // row-major and wrapped
  uint32_t homes[NF_PACKET]; // the leaf that each falls in
  double bounds[NF_PACKET];  // no answer is farther than this

  // The queries whose candidates single precision could not tell apart. For them, no answer at the
  // bound has a higher row than `last_rows`.
  uint64_t blurred;
  uint32_t last_rows[NF_PACKET];
  double *corner; // scratch for one point

  // The frame of the current walk. Sets of queries are bit masks.
  uint64_t walking, waiting, tried;
  size_t centre;  // the query at the origin, or NF_PACKET in the tree's shared frame
  double *origin; // twice over, to match a box
  double scale;
  float growth;
  float *periods;       // infinite where there is none
  float *query_columns; // dimension × NF_PACKET
  float *query_rows;    // width × dimension; times -2 where distances use dot products
  float *leaf;          // dimension × NF_LEAF, then the squared norms
  float *box;           // as in the tree, then the nearest ends of its periodic images
  alignas(64) float limits[NF_PACKET];
  float norms[NF_PACKET], slacks[NF_PACKET];
  alignas(64) float measures[NF_PACKET][NF_LEAF];

  nf_candidates candidates[NF_PACKET];
  float *first_lists, *enlarged_lists[NF_PACKET]; // their memory
  nf_desk desk;
} nf_packet;

// A packet of up to `width` queries, for any k up to `most_k` (0 for radius searches), or NULL.
nf_packet *nf_packet_new(const nf_tree *tree, nf_level level, size_t width, size_t most_k);
void nf_packet_free(nf_packet *packet); // accepts NULL

// Gives each query candidates that include its k nearest sites, or all if there are fewer.
nf_status nf_packet_find_nearest(nf_packet *packet, size_t k);

// Gives each query candidates that include every site within `reach`.
nf_status nf_packet_find_within(nf_packet *packet, double reach);

// Thins or enlarges lists that have outgrown their room, or sends their queries to a finer frame.
void nf_packet_make_room(nf_packet *packet, uint64_t queries);

// Those of some blurred queries that, in double precision, have no answer in `node`.
uint64_t nf_packet_rule_out(nf_packet *packet, nf_node node, uint64_t queries);

// Ends the walk unless `status` is NF_OK.
static inline void nf_packet_report(nf_packet *packet, nf_status status) {
  if (status != NF_OK) {
    packet->status = status;
    packet->walking = 0;
  }
}

// The contents are lost if it grows. Returns false if memory runs out.
bool nf_desk_reserve(nf_desk *desk, size_t capacity);

// By distance and then row. Fastest on a list that is nearly in order.
void nf_neighbors_sort(nf_neighbor *neighbors, size_t count);

static inline bool nf_neighbor_precedes(nf_neighbor a, nf_neighbor b) {
  return a.distance < b.distance || (a.distance == b.distance && a.row < b.row);
}

static inline bool nf_space_uses_products(const nf_space *space) {
  return space->metric == NF_EUCLIDEAN && !space->periods;
}

// How many candidates may stay when k are wanted. Cutting closer costs more than it saves.
static inline size_t nf_packet_enough(const nf_packet *packet) {
  return packet->k + packet->k / 16 + 2;
}

// A limit that passes every site as near as one of this measure, whatever the rounding.
static inline float nf_packet_widen(const nf_packet *packet, size_t query, float measure) {
  return measure * packet->growth + packet->slacks[query];
}

// The position of the lowest bit, which is then cleared.
static inline size_t nf_bits_take(uint64_t *bits) {
  const size_t lowest = (size_t)__builtin_ctzll(*bits);
  *bits &= *bits - 1;
  return lowest;
}

static inline bool nf_packet_shares_frame(const nf_packet *packet) {
  return packet->centre == NF_PACKET;
}

// Sets the first limits of `queries` from the sites of `node`, which has at least k.
NF_KERNEL_DECLARE(void, nf_packet_seed, (nf_packet * packet, nf_node node, uint64_t queries));

// Collects the sites within the limits of the walking queries.
NF_KERNEL_DECLARE(void, nf_packet_walk, (nf_packet * packet));

// Lowers the limits of some queries until little more than k of their candidates pass.
NF_KERNEL_DECLARE(void, nf_packet_tighten, (nf_packet * packet, uint64_t queries));

// The same, and drops the other candidates.
NF_KERNEL_DECLARE(void, nf_packet_thin, (nf_packet * packet, uint64_t queries));

// Leaves a query's best candidates, at least k, in the desk's `sorted_items` and `distances`, in
// their exact order. Returns false only if no distances tie.
NF_KERNEL_DECLARE(bool, nf_packet_decide, (nf_packet * packet, size_t query));

// Sorts the desk's `items` by its distinct `keys`, below 2^31, into the two sorted lists, and finds
// the `distances` from a query to the sorted items, which are sites.
NF_KERNEL_DECLARE(void, nf_packet_list, (nf_packet * packet, size_t query, size_t count));

#endif
