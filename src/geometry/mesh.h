// The Delaunay triangulation of sites in 2 or 3 dimensions, by exact arithmetic.
#ifndef NF_GEOMETRY_MESH_H
#define NF_GEOMETRY_MESH_H

#include "geometry/sites.h"

// The corner that closes the mesh around its hull. An unused simplex has it at every corner.
#define NF_FAR UINT32_MAX

typedef struct {
  int dimension;
  size_t count, capacity;
  // For each simplex its corners, in positive orientation. Then, opposite each, the next simplex
  // times 4, plus the position there of the corner that is not shared.
  uint32_t *simplices;
} nf_mesh;

static inline uint32_t *nf_mesh_corners(const nf_mesh *mesh, size_t simplex) {
  return mesh->simplices + simplex * 2 * (size_t)(mesh->dimension + 1);
}

static inline uint32_t *nf_mesh_across(const nf_mesh *mesh, size_t simplex) {
  return nf_mesh_corners(mesh, simplex) + mesh->dimension + 1;
}

// Triangulates sites of NF_EXACT_BITS that fill their `flat`, in O(n log n) time on all but
// contrived input. The caller frees `simplices` in any case.
nf_status nf_mesh_build(nf_task *task, const double *points, size_t count, const nf_flat *flat,
                        nf_mesh *mesh);

// Triangulates points in the plane, ignoring periods. Corners are rows, the first at each place.
// Points on a line give no simplices.
nf_status nf_mesh_of_plane(nf_task *task, const double *points, size_t count, nf_mesh *mesh);

// Takes the slivers off the rim of such a mesh, since they join points that are far apart. Every
// corner stays in some triangle.
nf_status nf_mesh_peel(nf_mesh *mesh, const double *points, size_t count);

static inline bool nf_triangle_is_real(const uint32_t *corners) {
  return corners[0] != NF_FAR && corners[1] != NF_FAR && corners[2] != NF_FAR;
}

// Writes an order of insertion: random rounds of growing size, each along a short tour.
nf_status nf_mesh_order(nf_task *task, const double *points, size_t count, size_t dimension,
                        uint32_t *order);

#endif
