// The distinct places among some points, in coordinates that neither overflow nor underflow.
#ifndef NF_GEOMETRY_SITES_H
#define NF_GEOMETRY_SITES_H

#include "graph/graph.h"

// The relative error of a coordinate that has been through a few operations.
#define NF_ROUNDINGS 0x1p-49

// Sites are whole numbers below 2^bits. The first suits exact determinants, the second squares.
enum { NF_EXACT_BITS = 61, NF_SQUARE_BITS = 490 };

typedef struct {
  nf_space space; // without the axes on which all points agree
  size_t count;
  double *points;
  double *periods; // what `space` points to, if anything
  uint32_t *rows;  // the first row at each site, rising
  int64_t *labels; // the site of each row, from 1
  double slack;    // how far rounding of the input may have moved a typical site
} nf_sites;

// Fills zeroed sites, which the caller frees whether or not this succeeds. Takes linear time.
nf_status nf_sites_find(nf_task *task, const nf_places *places, size_t count, int bits,
                        nf_sites *sites);
void nf_sites_free(nf_sites *sites);

// Adds to `slack` what rounding may have done to a point that is far out.
static inline double nf_point_slack(const double *point, size_t dimension, double slack) {
  for (size_t axis = 0; axis < dimension; axis++)
    slack += NF_ROUNDINGS * fabs(point[axis]);
  return slack;
}

// The flat of least dimension that holds some points.
typedef struct {
  size_t rank;
  uint32_t *corners; // rank + 1 points that span it
  double *basis;     // rank orthonormal rows
} nf_flat;

// Points within their slack of a flat count as on it, but distinct points span at least a line.
// There must be a point. Fills a zeroed flat, which the caller frees in any case.
nf_status nf_flat_find(nf_task *task, const double *points, size_t count, size_t dimension,
                       double slack, nf_flat *flat);
void nf_flat_free(nf_flat *flat);

// A new count × rank matrix of the points' coordinates in the flat, or NULL if memory runs out.
double *nf_flat_project(const nf_flat *flat, const double *points, size_t count, size_t dimension);

// Writes the lower corner of the points' bounding box, and then the upper one.
void nf_box_find(const double *points, size_t count, size_t dimension, double *box);

#endif
