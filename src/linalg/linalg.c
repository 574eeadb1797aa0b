#include "linalg/linalg.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <cblas.h>
#include <dlfcn.h>
#include <float.h>
#include <lapacke.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK_PRODUCTS = 1 << 18, LEAST_CHUNK_ROWS = 256 };

// OpenBLAS follows this setting, and rounds differently on each thread count. Returns the old one.
static int keep_blas_serial(void) {
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  return threads;
}

typedef struct {
  const nf_array *a, *b, *product;
} product_job;

static nf_status multiply_rows(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const product_job *job = context;
  const int rows = (int)(end - begin);
  const int inner = (int)job->b->rows;
  const int width = (int)job->b->columns;
  const double *a = job->a->numbers + begin * job->b->rows;
  double *product = job->product->numbers + begin * job->b->columns;
  if (width == 1)
    cblas_dgemv(CblasRowMajor, CblasNoTrans, rows, inner, 1, a, inner, job->b->numbers, 1, 0,
                product, 1);
  else
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, width, inner, 1, a, inner,
                job->b->numbers, width, 0, product, width);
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
  // Fixed chunks can be cancelled, and round alike for any thread count.
  product_job job = {a, b, product};
  const int threads = keep_blas_serial();
  const nf_status status = nf_parallel_for(
      task, NULL, a->rows, nf_size_max(CHUNK_PRODUCTS / nf_array_size(b), LEAST_CHUNK_ROWS),
      multiply_rows, &job);
  omp_set_num_threads(threads);
  return status;
}

static nf_status status_of(nf_task *task, lapack_int info) {
  if (info == LAPACK_WORK_MEMORY_ERROR)
    return NF_NO_MEMORY;
  return info == 0 ? NF_OK : nf_task_fail(task, NF_FAILED, "LAPACK failed with code %d", (int)info);
}

nf_status nf_matrix_eigen(nf_task *task, nf_array *matrix, double *values) {
  const lapack_int n = (lapack_int)matrix->rows;
  if (n == 0)
    return NF_OK;
  const int threads = keep_blas_serial();
  const lapack_int info = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, matrix->numbers, n, values);
  omp_set_num_threads(threads);
  return status_of(task, info);
}

nf_status nf_matrix_solve(nf_task *task, nf_array *a, nf_array *b) {
  NF_TRY(check_size(task, a));
  NF_TRY(check_size(task, b));
  double *singular_values = nf_memory_new(a->rows, sizeof(double));
  if (!singular_values)
    return NF_NO_MEMORY;
  lapack_int rank = 0;
  const int threads = keep_blas_serial();
  const lapack_int info = LAPACKE_dgelsd(LAPACK_COL_MAJOR, (lapack_int)a->columns,
                                         (lapack_int)a->rows, (lapack_int)b->rows, a->numbers,
                                         (lapack_int)a->columns, b->numbers, (lapack_int)b->columns,
                                         singular_values, DBL_EPSILON * (double)b->columns, &rank);
  omp_set_num_threads(threads);
  free(singular_values);
  return status_of(task, info);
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
