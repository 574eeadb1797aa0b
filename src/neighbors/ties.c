// Where single precision cannot decide: pruning and sorting by exact distance, and then by row.
#include "neighbors/packet.h"

#include <stdlib.h>

// Rounding is monotonic, so no site in the node has a smaller computed distance.
static double distance_to_box(nf_packet *packet, nf_node node, const double *query) {
  const nf_space *space = &packet->tree->space;
  const double *low = nf_node_box(packet->tree, node);
  const double *high = low + space->dimension;
  for (size_t axis = 0; axis < space->dimension; axis++) {
    const double x = query[axis] < low[axis] ? low[axis] : query[axis];
    packet->corner[axis] = packet->tree->periods[axis] > 0 ? query[axis]
                           : x > high[axis]                ? high[axis]
                                                           : x;
  }
  return nf_space_distance(space, query, packet->corner);
}

// A lower bound on the rows of a node's sites.
static uint32_t least_row(const nf_tree *tree, nf_node node) {
  if (node.leaves > 1)
    return 0;
  const uint32_t *rows = tree->site_rows + (size_t)node.first_leaf * NF_LEAF;
  uint32_t least = NF_NO_ROW;
  for (size_t i = 0; i < NF_LEAF; i++)
    least = rows[i] < least ? rows[i] : least;
  return least;
}

uint64_t nf_packet_rule_out(nf_packet *packet, nf_node node, uint64_t queries) {
  const uint32_t row = least_row(packet->tree, node);
  uint64_t out = 0;
  while (queries) {
    const size_t query = nf_bits_take(&queries);
    const double *point = packet->queries + query * packet->tree->space.dimension;
    const nf_neighbor last = {packet->bounds[query], packet->last_rows[query], 0};
    const nf_neighbor best = {distance_to_box(packet, node, point), row, 0};
    out |= (uint64_t)nf_neighbor_precedes(last, best) << query;
  }
  return out;
}

static int compare_neighbors(const void *a, const void *b) {
  return nf_neighbor_precedes(*(const nf_neighbor *)a, *(const nf_neighbor *)b) ? -1 : 1;
}

void nf_neighbors_sort(nf_neighbor *neighbors, size_t count) {
  size_t moves = 0;
  for (size_t i = 1; i < count && moves <= 32 * count; i++) {
    const nf_neighbor next = neighbors[i];
    size_t j = i;
    for (; j > 0 && nf_neighbor_precedes(next, neighbors[j - 1]); j--)
      neighbors[j] = neighbors[j - 1];
    neighbors[j] = next;
    moves += i - j;
  }
  if (moves > 32 * count)
    qsort(neighbors, count, sizeof *neighbors, compare_neighbors);
}
