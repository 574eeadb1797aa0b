// Symmetric positive definite matrices, in tiles that LAPACK and BLAS work on with one thread each.
// The tiles are fixed, so results are the same for any thread count, and the work can be cancelled.
// Matrices are row-major, and only their upper triangles are read or written.
#ifndef NF_GP_DENSE_H
#define NF_GP_DENSE_H

#include "base/task.h"

// How many rows to solve at once with a factor of n rows: enough for speed, few enough to cancel.
size_t nf_dense_block(size_t n);

// Replaces K by U, where K = UᵀU. If K is not positive definite, clears *is_definite, spoils the
// matrix and still returns NF_OK. n³/3 operations.
nf_status nf_dense_factor(nf_task *task, double *matrix, size_t n, bool *is_definite);

// The same when the leading known × known block already holds its own factor: O(n² (n - known)).
nf_status nf_dense_extend(nf_task *task, double *matrix, size_t n, size_t known, bool *is_definite);

// log |K|.
double nf_dense_log_determinant(const double *factor, size_t n);

// Replaces each of `count` rows b by U⁻ᵀb, or by U⁻¹b. One after the other, they give K⁻¹b.
nf_status nf_dense_whiten(nf_task *task, const double *factor, size_t n, double *rows,
                          size_t count);
nf_status nf_dense_back(nf_task *task, const double *factor, size_t n, double *rows, size_t count);

// Replaces each row z by Uᵀz, which has covariance K if z is standard normal.
nf_status nf_dense_color(nf_task *task, const double *factor, size_t n, double *rows, size_t count);

// Writes the upper triangle of K⁻¹ to another n × n matrix, and scratch below it. 2n³/3 operations.
nf_status nf_dense_invert(nf_task *task, const double *factor, size_t n, double *inverse);

// Writes the diagonal of K⁻¹. n³/3 operations.
nf_status nf_dense_invert_diagonal(nf_task *task, const double *factor, size_t n, double *diagonal);

// matrix -= scale * rows rowsᵀ, for n rows of `width` numbers.
nf_status nf_dense_subtract(nf_task *task, double *matrix, size_t n, const double *rows,
                            size_t width, double scale);

// A sum that needs no guard against BLAS's threads.
double nf_dense_dot(const double *a, const double *b, size_t count);

#endif
