#include "linalg/linalg.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <cblas.h>
#include <dlfcn.h>
#include <float.h>
#include <lapacke.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK_PRODUCTS = 1 << 18, LEAST_TILE_ROWS = 256, TILE_COLUMNS = 512 };

typedef struct {
  const nf_array *a, *b, *product;
  size_t tile_rows, tiles_across;
} product_job;

static nf_status multiply_tile(void *context, size_t tile, size_t end, int worker) {
  (void)end, (void)worker;
  const product_job *job = context;
  const size_t row = tile / job->tiles_across * job->tile_rows;
  const size_t column = tile % job->tiles_across * TILE_COLUMNS;
  const int rows = (int)nf_size_min(job->tile_rows, job->a->rows - row);
  const int columns = (int)nf_size_min(TILE_COLUMNS, job->b->columns - column);
  const int inner = (int)job->b->rows;
  const int width = (int)job->b->columns;
  const double *a = job->a->numbers + row * job->b->rows;
  const double *b = job->b->numbers + column;
  double *product = job->product->numbers + row * job->b->columns + column;
  if (width == 1)
    cblas_dgemv(CblasRowMajor, CblasNoTrans, rows, inner, 1, a, inner, b, 1, 0, product, 1);
  else
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, inner, 1, a, inner, b,
                width, 0, product, width);
  return NF_OK;
}

static nf_status check_size(nf_task *task, const nf_array *matrix) {
  if (matrix->rows > INT_MAX || matrix->columns > INT_MAX)
    return nf_task_fail(task, NF_INVALID, "BLAS takes at most %d rows and columns", INT_MAX);
  return NF_OK;
}

nf_status nf_matrix_multiply(nf_task *task, const nf_array *a, const nf_array *b,
                             nf_array *product) {
  NF_TRY(check_size(task, b));
  memset(product->data, 0, nf_array_size(product) * sizeof(double));
  if (nf_array_size(b) == 0)
    return NF_OK;
  // Fixed tiles can be cancelled, and round alike for any thread count.
  product_job job = {a, b, product, nf_size_max(CHUNK_PRODUCTS / nf_array_size(b), LEAST_TILE_ROWS),
                     (b->columns + TILE_COLUMNS - 1) / TILE_COLUMNS};
  const size_t tiles_down = (a->rows + job.tile_rows - 1) / job.tile_rows;
  return nf_blas_for(task, NULL, tiles_down * job.tiles_across, 1, multiply_tile, &job);
}

static nf_status status_of(nf_task *task, lapack_int info) {
  if (info == LAPACK_WORK_MEMORY_ERROR)
    return NF_NO_MEMORY;
  return info == 0 ? NF_OK : nf_task_fail(task, NF_FAILED, "LAPACK failed with code %d", (int)info);
}

typedef struct {
  nf_task *task;
  nf_array *a, *b;
  double *values; // one for each row of `a`
} lapack_job;

static nf_status find_eigenvectors(void *context, size_t begin, size_t end, int worker) {
  (void)begin, (void)end, (void)worker;
  const lapack_job *job = context;
  const lapack_int n = (lapack_int)job->a->rows;
  return status_of(job->task,
                   LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, job->a->numbers, n, job->values));
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the job
nf_status nf_matrix_eigen(nf_task *task, nf_array *matrix, double *values) {
  return nf_blas_for(task, NULL, matrix->rows > 0, 1, find_eigenvectors,
                     &(lapack_job){task, matrix, NULL, values});
}

// Solves a square system that is far from singular, much sooner than singular values would.
// Otherwise returns false, and changes nothing.
static bool eliminate(const nf_array *a, nf_array *b) {
  const lapack_int n = (lapack_int)a->rows;
  double *factors = nf_memory_new(nf_array_size(a), sizeof *factors);
  lapack_int *pivots = nf_memory_new(a->rows, sizeof *pivots);
  double inverse_condition = 0;
  if (factors && pivots) {
    memcpy(factors, a->numbers, nf_array_size(a) * sizeof *factors);
    const double norm = LAPACKE_dlange_work(LAPACK_COL_MAJOR, '1', n, n, factors, n, NULL);
    if (isfinite(norm) && LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, factors, n, pivots) == 0)
      (void)LAPACKE_dgecon(LAPACK_COL_MAJOR, '1', n, factors, n, norm, &inverse_condition);
  }
  const bool is_regular = inverse_condition > DBL_EPSILON * n * n;
  if (is_regular)
    (void)LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', n, (lapack_int)b->rows, factors, n, pivots,
                              b->numbers, (lapack_int)b->columns);
  free(factors);
  free(pivots);
  return is_regular;
}

static nf_status solve_system(void *context, size_t begin, size_t end, int worker) {
  (void)begin, (void)end, (void)worker;
  const lapack_job *job = context;
  nf_array *a = job->a, *b = job->b;
  if (a->rows == a->columns && eliminate(a, b))
    return NF_OK;
  lapack_int rank = 0;
  const lapack_int info =
      LAPACKE_dgelsd(LAPACK_COL_MAJOR, (lapack_int)a->columns, (lapack_int)a->rows,
                     (lapack_int)b->rows, a->numbers, (lapack_int)a->columns, b->numbers,
                     (lapack_int)b->columns, job->values, DBL_EPSILON * (double)b->columns, &rank);
  return status_of(job->task, info);
}

nf_status nf_matrix_solve(nf_task *task, nf_array *a, nf_array *b) {
  NF_TRY(check_size(task, a));
  NF_TRY(check_size(task, b));
  lapack_job job = {task, a, b, nf_memory_new(a->rows, sizeof(double))};
  if (!job.values)
    return NF_NO_MEMORY;
  const nf_status status = nf_blas_for(task, NULL, 1, 1, solve_system, &job);
  free(job.values);
  return status;
}

void nf_blas_describe(char *text, size_t size) {
  Dl_info library = {.dli_fname = "unknown"};
  (void)dladdr((void *)cblas_dgemm, &library);
  // Looked up at run time, as the system may have swapped the library since the build.
  void *handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  char *(*const get_config)(void) = handle ? dlsym(handle, "openblas_get_config") : NULL;
  (void)snprintf(text, size, "%s", get_config ? get_config() : library.dli_fname);
  if (handle)
    (void)dlclose(handle);
}
