// A covariance function: a sum of terms, each a variance times a product of factors, each a shape
// of the scaled distance over some axes. Its parameters are a separate vector of positive numbers,
// and every derivative is with respect to their logarithms.
#ifndef NF_GP_COVARIANCE_H
#define NF_GP_COVARIANCE_H

#include "base/task.h"

typedef enum {
  NF_MATERN52,
  NF_MATERN32,
  NF_EXPONENTIAL, // exp(-r)
  NF_GAUSSIAN,    // exp(-r² / 2)
  NF_POWEXP,      // exp(-r^power)
  NF_SPHERICAL,
  NF_NUGGET, // 1 where two points coincide, 0 elsewhere; it has no lengths
} nf_shape;

// A periodic column is two axes, the cosine and sine of a circle whose perimeter is the period.
// Distance is then the chord, under which every shape stays positive definite.
typedef struct {
  size_t column;
  size_t length; // which parameter; axes may share one
  double period; // 0 if there is none
  bool is_sine;
} nf_axis;

typedef struct {
  nf_shape shape;
  size_t power; // which parameter, for NF_POWEXP
  size_t first_axis, end_axis;
} nf_factor;

typedef struct {
  size_t variance; // which parameter
  size_t first_factor, end_factor;
} nf_term;

// Describes memory and never owns it.
typedef struct {
  size_t dimension, parameter_count, term_count, factor_count, axis_count;
  const nf_term *terms;
  const nf_factor *factors;
  const nf_axis *axes;
} nf_covariance;

// A nugget is the only factor of its term.
static inline bool nf_term_is_nugget(const nf_covariance *covariance, const nf_term *term) {
  return covariance->factors[term->first_factor].shape == NF_NUGGET;
}

// Points as the kernels read them: axis a of point i is values[a * stride + i].
typedef struct {
  size_t count, stride;
  const double *values;
} nf_sites;

// Kernels read whole vectors, so each axis is followed by this many zeros.
enum { NF_SITES_PADDING = 8 };

// A point's place along one axis, and that place's derivative with respect to its column.
double nf_axis_place(const nf_axis *axis, const double *point);
double nf_axis_slope(const nf_axis *axis, const double *point);

// Lays out row-major points in `storage`, of axis_count * (count + NF_SITES_PADDING) numbers.
nf_sites nf_sites_embed(const nf_covariance *covariance, const double *points, size_t count,
                        double *storage);

// The variance at any point.
double nf_covariance_sill(const nf_covariance *covariance, const double *parameters);

// Fills the upper triangle of a row-major n × n matrix, and leaves the rest alone.
nf_status nf_covariance_matrix(nf_task *task, const nf_covariance *covariance,
                               const double *parameters, const nf_sites *sites, double *matrix);

// Fills a matrix with a row for each of `count` row-major queries and a column for each site.
nf_status nf_covariance_cross(nf_task *task, const nf_covariance *covariance,
                              const double *parameters, const nf_sites *sites,
                              const double *queries, size_t count, double *matrix);

// With D the derivative of the sites' matrix for parameter p, sets traces[p] = Σ weights ∘ D and,
// unless `vector` is NULL, row p of `products` to D vector. `weights` is symmetric, and only its
// upper triangle is read. No D is stored. O(n² parameters) time.
nf_status nf_covariance_contract(nf_task *task, const nf_covariance *covariance,
                                 const double *parameters, const nf_sites *sites,
                                 const double *weights, double *traces, const double *vector,
                                 double *products);

#endif
