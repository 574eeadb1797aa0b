// Quadratics fitted by least squares around scattered points, and what they say of the field.
#ifndef NF_GEOMETRY_FIT_H
#define NF_GEOMETRY_FIT_H

#include "graph/graph.h"
#include "neighbors/tree.h"

typedef struct {
  nf_places places; // with axes of comparable scale
  const nf_tree *tree;
  const double *values;
} nf_scatter;

// Exact for a quadratic field, given enough points in at most 8 dimensions.
nf_status nf_scatter_gradients(nf_task *task, const nf_scatter *scatter, double *gradients);

// For each point, how far its step to its nearest neighbour departs from the fit, scaled to the
// standard deviation of independent noise. NaN where the fit leaves no freedom.
nf_status nf_scatter_residuals(nf_task *task, const nf_scatter *scatter, double *residuals);

enum {
  NF_DIP,       // how far the field may dip near the point, across the way
  NF_RISE,      // from the point to its highest neighbour
  NF_ROUNDNESS, // at the bottom of a round fit, the fit's rise in units of its error; otherwise 0
  NF_SURVEY_COLUMNS,
};

// Each of `count` rows of `passes` names a point and the two ends of a way, counting from 1.
// Writes a row of those columns for each.
nf_status nf_scatter_survey(nf_task *task, const nf_scatter *scatter, const int64_t *passes,
                            size_t count, double *survey);

// For each of the points that start the rows of `passes`, writes the place of the minimum that a
// spline finds near it, then the radius of that spline and its error. The place is NaN if there is
// no firm minimum.
nf_status nf_scatter_settle(nf_task *task, const nf_scatter *scatter, const int64_t *passes,
                            size_t count, double *floors);

// ---- One fit ----

// Terms are 1, the offsets, their squares and then their products, as far as `terms` reaches.
typedef struct {
  size_t dimension, terms, k;
  double radius;  // the unit of the offsets
  double *rows;   // k × (terms + 1): the terms at each neighbour, then its value less the centre's
  double *factor; // (terms + 1)²: the Cholesky factor of the normal equations
  double *coefficients;
} nf_fit;

// Chooses the terms and the number of neighbours for `count` points.
nf_fit nf_fit_plan(size_t dimension, size_t count);

// Nearer neighbours weigh more if `tapered`.
void nf_fit_solve(nf_fit *fit, const nf_scatter *scatter, size_t centre, const uint32_t *neighbors,
                  const double *distances, bool tapered);

// Replaces x by the solution of factor · solution = x.
void nf_fit_forward(const nf_fit *fit, double *x);

// Writes the fitted gradient at an offset.
void nf_fit_slope(const nf_fit *fit, const double *offset, double *slope);

// How far the fit falls from the centre, inside a box and at right angles to `way`, which may be
// zero. `work` holds five vectors, the first of which receives the offset reached.
double nf_fit_descend(const nf_fit *fit, const double *way, const double *low, const double *high,
                      double *work);

// If the fit curves upward about equally in all directions, its rise over the radius;
// otherwise 0. `work` holds one vector. Overwrites the factor.
double nf_fit_round_rise(const nf_fit *fit, double *work);

// The standard deviation of the values about the fit.
double nf_fit_error(const nf_fit *fit);

// A plan with enough neighbours for a spline.
nf_fit nf_spline_plan(size_t dimension, size_t count);

// Walks down a spline through the rows of a solved fit, within a box, and writes the offset where
// it rests. That starts with NaN if it is far, on the floor of a valley, or moves once a near
// point is left out. `error` is how far the spline misses such points.
nf_status nf_spline_settle(const nf_fit *fit, const double *low, const double *high, double *at,
                           double *error);

#endif
