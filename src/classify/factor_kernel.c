// Cholesky's factorisation and its derivative, a block of rows at a time.
#include "classify/single.h"

#include "base/simd.h"

enum { LANES = NF_F32_LANES };

// Smaller values become 0, which keeps slow subnormal numbers out of the products.
static const float NEGLIGIBLE = 1e-12F;

// The share of a latent's variance, beyond its jitter, that may count as independent.
static const double LEFT_OVER = 4 * NF_LATENT_JITTER;

static void scale_row(float *row, size_t columns, float factor) {
  for (size_t at = 0; at < columns; at += LANES) {
    const nf_f32v value = nf_f32v_load(row + at) * factor;
    nf_f32v_store(row + at, (nf_f32v)((nf_i32v)value & ~(nf_f32v_abs(value) < NEGLIGIBLE)));
  }
}

typedef struct {
  float *values;
  size_t columns, stride;
} panel;

typedef struct {
  size_t begin, end;
} span;

// target rows -= T(target, source) source rows, where T is Uᵀ or U.
static void eliminate(const nf_factor32 *factor, bool transposed, panel matrix, span target,
                      span source) {
  const size_t down = transposed ? 1 : factor->stride, along = transposed ? factor->stride : 1;
  if (source.begin == source.end)
    return;
  NF_KERNEL(nf_single_multiply)
  (&(nf_product){.rows = target.end - target.begin,
                 .columns = matrix.columns,
                 .depth = source.end - source.begin,
                 .a = factor->values + target.begin * down + source.begin * along,
                 .down = down,
                 .along = along,
                 .b = matrix.values + source.begin * matrix.stride,
                 .b_stride = matrix.stride,
                 .c = matrix.values + target.begin * matrix.stride,
                 .c_stride = matrix.stride,
                 .scale = -1,
                 .adds = true});
}

static void fill_block(const nf_factor32 *factor, nf_strip *strip, const nf_labeled *data,
                       size_t first, double *row) {
  const nf_sites *sites = &data->sites;
  for (size_t i = first; i < first + NF_BLOCK; i++) {
    float *own = factor->values + i * factor->stride;
    if (i >= sites->count) {
      own[i] = 1;
      continue;
    }
    nf_strip_from_site(strip, sites, i);
    NF_KERNEL(nf_strip_row)(strip, sites, i, row);
    for (size_t j = i; j < sites->count; j++)
      own[j] = (float)((row[j] > NEGLIGIBLE ? row[j] : 0) + data->constant);
    own[i] = (float)((row[i] + data->constant) * (1 + NF_LATENT_JITTER));
  }
}

// Adds the squares of the block's rows to `known`.
static bool factor_block(const nf_factor32 *factor, size_t first, float *known) {
  const panel rest = {factor->values + first, factor->size - first, factor->stride};
  eliminate(factor, true, rest, (span){first, first + NF_BLOCK}, (span){0, first});
  for (size_t i = first; i < first + NF_BLOCK; i++) {
    float *own = rest.values + i * rest.stride;
    eliminate(factor, true, rest, (span){i, i + 1}, (span){first, i});
    const float pivot = own[i - first];
    if (!(pivot > 0 && isfinite(pivot)))
      return false;
    scale_row(own, rest.columns, 1 / sqrtf(pivot));
    memset(own, 0, (i - first) * sizeof *own);
    NF_KERNEL(nf_single_add_products)(known + first, own, own, rest.columns);
  }
  return true;
}

static bool is_enough(const float *known, size_t begin, size_t end, float least) {
  for (size_t j = begin; j < end; j++)
    if (!(known[j] >= least))
      return false;
  return true;
}

bool NF_KERNEL(nf_single_factor)(nf_factor32 *factor, nf_strip *strip, const nf_labeled *data,
                                 double *row) {
  const nf_sites *sites = &data->sites;
  const double sill = nf_labeled_sill(data, strip->parameters);
  float *tail = nf_factor32_tail(factor, factor->values);
  memset(tail, 0, factor->size * sizeof *tail);
  factor->rank = 0;
  do {
    fill_block(factor, strip, data, factor->rank, row);
    if (!factor_block(factor, factor->rank, tail)) {
      memset(factor->values, 0, factor->size * factor->stride * sizeof(float));
      return false;
    }
    factor->rank += NF_BLOCK;
  } while (!is_enough(tail, factor->rank, sites->count, (float)(sill * (1 - LEFT_OVER))));
  for (size_t j = factor->rank; j < sites->count; j++)
    tail[j] = (float)sqrt(fmax(sill - tail[j], 0) + sill * NF_LATENT_JITTER);
  return true;
}

void NF_KERNEL(nf_single_whiten)(const nf_factor32 *factor, float *matrix, size_t columns,
                                 size_t stride) {
  const panel all = {matrix, columns, stride};
  for (size_t first = 0; first < factor->rank; first += NF_BLOCK) {
    eliminate(factor, true, all, (span){first, first + NF_BLOCK}, (span){0, first});
    for (size_t i = first; i < first + NF_BLOCK; i++) {
      eliminate(factor, true, all, (span){i, i + 1}, (span){first, i});
      scale_row(matrix + i * stride, columns, 1 / factor->values[i * (factor->stride + 1)]);
    }
  }
}

// Copies a block of rows, from column `begin` on, to the other side of the diagonal.
static void mirror(const nf_factor32 *factor, const float *from, size_t first, size_t begin,
                   float *to) {
  const size_t stride = factor->stride;
  for (size_t j = begin; j < factor->size; j++)
#pragma GCC unroll 16
    for (size_t i = 0; i < NF_BLOCK; i++)
      to[j * stride + first + i] = from[(first + i) * stride + j];
}

void NF_KERNEL(nf_single_transpose)(const nf_factor32 *factor, float *lower) {
  for (size_t first = 0; first < factor->rank; first += NF_BLOCK)
    mirror(factor, factor->values, first, first, lower);
}

static void unfactor_corner(const nf_factor32 *factor, float *gradient, size_t first) {
  const size_t stride = factor->stride, end = first + NF_BLOCK;
  for (size_t i = end; i-- > first;) {
    const float *own = factor->values + i * stride;
    float *row = gradient + i * stride, diagonal = row[i];
    eliminate(factor, false, (panel){gradient + first, NF_BLOCK, stride}, (span){i, i + 1},
              (span){i + 1, end});
    for (size_t j = i + 1; j < end; j++) {
      gradient[j * stride + i] = row[j] /= own[i];
      diagonal -= own[j] * row[j];
    }
    row[i] = diagonal / own[i];
  }
}

// The result S is the symmetric matrix for which U S has the given upper triangle.
void NF_KERNEL(nf_single_unfactor)(const nf_factor32 *factor, float *gradient) {
  const size_t stride = factor->stride, size = factor->size, rank = factor->rank;
  const float *diagonal = nf_factor32_tail(factor, factor->values);
  float *tail = nf_factor32_tail(factor, gradient);
  for (size_t j = rank; j < size; j++)
    tail[j] = diagonal[j] > 0 ? tail[j] / diagonal[j] : 0;
  for (size_t end = rank; end > 0; end -= NF_BLOCK) {
    const span block = {end - NF_BLOCK, end}, below = {end, size};
    const panel rest = {gradient + end, size - end, stride};
    eliminate(factor, false, rest, block, (span){end, rank});
    eliminate(factor, false, (panel){rest.values, rank - end, stride}, block, (span){rank, size});
    for (size_t i = block.begin; i < end; i++)
      for (size_t j = rank; j < size; j++)
        gradient[i * stride + j] -= factor->values[i * stride + j] * tail[j];
    for (size_t i = end; i-- > block.begin;) {
      eliminate(factor, false, rest, (span){i, i + 1}, (span){i + 1, end});
      scale_row(rest.values + i * stride, rest.columns, 1 / factor->values[i * (stride + 1)]);
    }
    mirror(factor, gradient, block.begin, end, gradient);
    eliminate(factor, false, (panel){gradient + block.begin, NF_BLOCK, stride}, block, below);
    unfactor_corner(factor, gradient, block.begin);
  }
}
