// A row-major upper triangle is LAPACK's column-major lower one, L = Uᵀ, and is written so here.
#include "gp/dense.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

// Up to WHOLE rows, one call is quicker than tiles on several threads.
enum { TILE = 128, WHOLE = 320, CHUNK_PRODUCTS = 1 << 22 };

size_t nf_dense_block(size_t n) {
  return n <= 6000 ? TILE : n <= 12000 ? TILE / 2 : TILE / 4;
}

// One step of the factorisation: `width` finished columns, and `rest` rows below them.
typedef struct {
  double *corner;
  int stride, width, rest;
  bool *is_definite;
} panel;

static nf_status factor_corner(void *context, size_t begin, size_t end, int worker) {
  (void)begin, (void)end, (void)worker;
  const panel *at = context;
  *at->is_definite =
      LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', at->width, at->corner, at->stride) == 0;
  for (size_t i = 0; i < (size_t)at->width; i++)
    *at->is_definite &= isfinite(at->corner[i * ((size_t)at->stride + 1)]) != 0;
  return NF_OK;
}

static nf_status solve_panel(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const panel *at = context;
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)(end - begin),
              at->width, 1, at->corner, at->stride, at->corner + at->width + begin, at->stride);
  return NF_OK;
}

static nf_status update_rest(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const panel *at = context;
  const int count = (int)(end - begin);
  const double *rows = at->corner + at->width + begin;
  double *target = at->corner + ((size_t)at->width + begin) * ((size_t)at->stride + 1);
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, count, at->width, -1, rows, at->stride, 1,
              target, at->stride);
  if (end < (size_t)at->rest)
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, at->rest - (int)end, count, at->width, -1,
                rows + count, at->stride, rows, at->stride, 1, target + count, at->stride);
  return NF_OK;
}

static nf_status eliminate(nf_task *task, panel *at) {
  NF_TRY(nf_blas_for(task, NULL, (size_t)at->rest, nf_dense_block((size_t)at->width), solve_panel,
                     at));
  return nf_blas_for(task, NULL, (size_t)at->rest, TILE, update_rest, at);
}

nf_status nf_dense_extend(nf_task *task, double *matrix, size_t n, size_t known,
                          bool *is_definite) {
  *is_definite = true;
  if (known > 0)
    NF_TRY(eliminate(task, &(panel){matrix, (int)n, (int)known, (int)(n - known), is_definite}));
  for (size_t done = known; done < n && *is_definite;) {
    const size_t width = n - done <= WHOLE ? n - done : TILE;
    panel at = {matrix + done * (n + 1), (int)n, (int)width, (int)(n - done - width), is_definite};
    NF_TRY(nf_blas_for(task, NULL, 1, 1, factor_corner, &at));
    if (*is_definite)
      NF_TRY(eliminate(task, &at));
    done += width;
  }
  return NF_OK;
}

nf_status nf_dense_factor(nf_task *task, double *matrix, size_t n, bool *is_definite) {
  return nf_dense_extend(task, matrix, n, 0, is_definite);
}

double nf_dense_log_determinant(const double *factor, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += log(factor[i * (n + 1)]);
  return 2 * sum;
}

typedef enum { WHITEN, BACK, COLOR } operation;

typedef struct {
  const double *factor;
  size_t n;
  double *rows;
  operation does;
} triangle_job;

static nf_status transform_rows(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const triangle_job *job = context;
  const int n = (int)job->n, count = (int)(end - begin);
  const enum CBLAS_TRANSPOSE side = job->does == BACK ? CblasTrans : CblasNoTrans;
  double *rows = job->rows + begin * job->n;
  if (job->does == COLOR)
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, side, CblasNonUnit, n, count, 1, job->factor,
                n, rows, n);
  else if (count == 1)
    cblas_dtrsv(CblasColMajor, CblasLower, side, CblasNonUnit, n, job->factor, n, rows, 1);
  else
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, side, CblasNonUnit, n, count, 1, job->factor,
                n, rows, n);
  return NF_OK;
}

static nf_status transform(nf_task *task, triangle_job job, size_t count) {
  const size_t grain = nf_size_max(nf_dense_block(job.n), CHUNK_PRODUCTS / (job.n * job.n + 1));
  return job.n == 0 ? NF_OK : nf_blas_for(task, NULL, count, grain, transform_rows, &job);
}

nf_status nf_dense_whiten(nf_task *task, const double *factor, size_t n, double *rows,
                          size_t count) {
  return transform(task, (triangle_job){factor, n, rows, WHITEN}, count);
}

nf_status nf_dense_back(nf_task *task, const double *factor, size_t n, double *rows, size_t count) {
  return transform(task, (triangle_job){factor, n, rows, BACK}, count);
}

nf_status nf_dense_color(nf_task *task, const double *factor, size_t n, double *rows,
                         size_t count) {
  return transform(task, (triangle_job){factor, n, rows, COLOR}, count);
}

typedef struct {
  const double *factor;
  size_t n;
  double *result;
} inverse_job;

// Columns [begin, end) of L⁻¹ from row `begin` down, and with `both` those of K⁻¹. Neither needs
// the part of L above that row, so blocks of columns are independent.
static void invert_columns(const inverse_job *job, size_t begin, size_t end, double *block,
                           size_t stride, bool both) {
  const size_t rows = job->n - begin;
  for (size_t j = 0; j < end - begin; j++) {
    memset(block + j * stride, 0, rows * sizeof *block);
    block[j * stride + j] = 1;
  }
  for (int pass = 0; pass <= (int)both; pass++)
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, pass ? CblasTrans : CblasNoTrans,
                CblasNonUnit, (int)rows, (int)(end - begin), 1, job->factor + begin * (job->n + 1),
                (int)job->n, block, (int)stride);
}

static nf_status invert_block(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const inverse_job *job = context;
  const size_t n = job->n;
  if (n > WHOLE) {
    invert_columns(job, begin, end, job->result + begin * (n + 1), n, true);
    return NF_OK;
  }
  for (size_t i = 0; i < n; i++)
    memcpy(job->result + i * (n + 1), job->factor + i * (n + 1), (n - i) * sizeof(double));
  (void)LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', (int)n, job->result, (int)n);
  return NF_OK;
}

nf_status nf_dense_invert(nf_task *task, const double *factor, size_t n, double *inverse) {
  return nf_blas_for(task, NULL, n, n > WHOLE ? nf_dense_block(n) / 2 : n, invert_block,
                     &(inverse_job){factor, n, inverse});
}

static nf_status invert_diagonal_block(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const inverse_job *job = context;
  const size_t rows = job->n - begin;
  double *block = nf_memory_new(rows * (end - begin), sizeof(double));
  if (!block)
    return NF_NO_MEMORY;
  invert_columns(job, begin, end, block, rows, false);
  for (size_t j = 0; j < end - begin; j++)
    job->result[begin + j] = nf_dense_dot(block + j * rows, block + j * rows, rows);
  free(block);
  return NF_OK;
}

nf_status nf_dense_invert_diagonal(nf_task *task, const double *factor, size_t n,
                                   double *diagonal) {
  return nf_blas_for(task, NULL, n, nf_dense_block(n) / 2, invert_diagonal_block,
                     &(inverse_job){factor, n, diagonal});
}

typedef struct {
  double *matrix;
  const double *rows;
  size_t n, width;
  double scale;
} subtraction_job;

static nf_status subtract_rows(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const subtraction_job *job = context;
  const int n = (int)job->n, width = (int)job->width, count = (int)(end - begin);
  const double *rows = job->rows + begin * job->width;
  double *target = job->matrix + begin * (job->n + 1);
  cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, count, width, -job->scale, rows, width, 1,
              target, n);
  if (end < job->n)
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, n - (int)end, count, width, -job->scale,
                job->rows + end * job->width, width, rows, width, 1, target + count, n);
  return NF_OK;
}

nf_status nf_dense_subtract(nf_task *task, double *matrix, size_t n, const double *rows,
                            size_t width, double scale) {
  subtraction_job job = {matrix, rows, n, width, scale};
  return width == 0 ? NF_OK : nf_blas_for(task, NULL, n, TILE, subtract_rows, &job);
}

double nf_dense_dot(const double *a, const double *b, size_t count) {
  enum { WAYS = 8 };
  double sums[WAYS] = {0};
  size_t at = 0;
  for (; at + WAYS <= count; at += WAYS)
    for (size_t way = 0; way < WAYS; way++)
      sums[way] += a[at + way] * b[at + way];
  double sum =
      ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
  for (; at < count; at++)
    sum += a[at] * b[at];
  return sum;
}
