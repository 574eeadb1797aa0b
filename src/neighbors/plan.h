// The division of a search's queries into packets of near ones.
#ifndef NF_NEIGHBORS_PLAN_H
#define NF_NEIGHBORS_PLAN_H

#include "neighbors/packet.h"

typedef struct {
  nf_task *task;
  const nf_tree *tree;
  const double *queries; // NULL for the tree's own sites
  size_t count;          // of queries, or of sites
  uint32_t *order;       // the query in each slot, if there are queries
  uint32_t *homes;       // the leaf of each query, likewise
  nf_packet **packets;   // one for each worker, made on first use
  int workers;
  size_t most_k;
} nf_plan;

// Checks and orders the queries. Close the plan even if this fails.
nf_status nf_plan_open(nf_task *task, const nf_tree *tree, const double *queries, size_t count,
                       size_t most_k, nf_plan *plan);
void nf_plan_close(nf_plan *plan);

// A worker's packet, loaded with `count` slots from `first` on. NULL if memory runs out.
nf_packet *nf_plan_load(const nf_plan *plan, int worker, size_t first, size_t count);

// Slots for each chunk of a parallel loop: a whole number of packets.
size_t nf_plan_grain(const nf_plan *plan);

// Makes a point, which falls in the leaf `home`, one of a packet's queries.
void nf_packet_put(nf_packet *packet, size_t query, const double *point, uint32_t home);

// The leaf whose cell holds a point.
uint32_t nf_tree_locate(const nf_tree *tree, const double *point);

#endif
