// Dense linear algebra on row-major arrays of numbers, through BLAS and LAPACK.
#ifndef NF_LINALG_H
#define NF_LINALG_H

#include "base/array.h"
#include "base/task.h"

// product = a b, where a has as many columns as b has rows.
nf_status nf_matrix_multiply(nf_task *task, const nf_array *a, const nf_array *b,
                             nf_array *product);

// Replaces a finite symmetric matrix by its eigenvectors, one in each row, and writes the
// eigenvalues in ascending order.
nf_status nf_matrix_eigen(nf_task *task, nf_array *matrix, double *values);

// Finds the least-squares solution x of a x = b, the shortest one where there are many. Takes
// transposes, as LAPACK does, and destroys them: `a` has a row for each unknown, and `b` a row for
// each right side, at least as long as the unknowns. Each row of `b` then starts with its solution.
nf_status nf_matrix_solve(nf_task *task, nf_array *a, nf_array *b);

// Writes the BLAS library and the kernel that it chose for this processor.
void nf_blas_describe(char *text, size_t size);

#endif
