// Graphs that follow from the positions alone, without a radius or a count to choose.
#ifndef NF_GEOMETRY_PROXIMITY_H
#define NF_GEOMETRY_PROXIMITY_H

#include "geometry/edges.h"
#include "geometry/sites.h"
#include "neighbors/tree.h"

typedef enum { NF_DELAUNAY, NF_GABRIEL, NF_RELATIVE, NF_SPANNING } nf_proximity;

// Links the distinct places, and each further object at a place to the first one there. Counts
// those in `copies`. Only NF_SPANNING heeds the metric. Fills a zeroed, symmetric graph.
nf_status nf_graph_proximity(nf_task *task, const nf_places *places, size_t count,
                             nf_proximity rule, nf_lists *graph, size_t *copies);

// ---- The parts, which add edges between distinct sites. An edge may come more than once. ----

// The sites fill their `flat`.
nf_status nf_delaunay_edges(nf_task *task, const nf_sites *sites, const nf_flat *flat,
                            nf_edges *edges);
nf_status nf_qhull_edges(nf_task *task, const nf_sites *sites, nf_edges *edges);

// NF_GABRIEL or NF_RELATIVE, from the sites of one leaf to all later ones.
NF_KERNEL_DECLARE(nf_status, nf_unblocked_edges,
                  (nf_task * task, const nf_tree *tree, nf_proximity rule, size_t leaf,
                   nf_edges *edges));

// Ties go to the edge whose lower end, and then whose higher end, has the lowest row.
nf_status nf_spanning_edges(nf_task *task, const nf_tree *tree, nf_edges *edges);

// Finds the nearest site of another component, if one is within *distance. Sites are named by
// their positions in the tree. `of_nodes` is the component of a whole node, or NF_NO_ROW.
// `scratch` holds two points. Returns NF_NO_ROW if there is none.
NF_KERNEL_DECLARE(uint32_t, nf_nearest_stranger,
                  (const nf_tree *tree, const uint32_t *of_sites, const uint32_t *of_nodes,
                   size_t site, double *scratch, double *distance));

#endif
