#include "classify/single.h"

#include "base/simd.h"

// A tile of ROWS × WIDE vectors fills the registers.
enum { LANES = NF_F32_LANES, ROWS = 4, WIDE = NF_VECTOR_BYTES == 64 ? 4 : 3 };

typedef struct {
  size_t row, column, first, end; // the last two bound the depth
} tile;

NF_INLINE void multiply_tile(const nf_product *product, tile at, int rows, int vectors) {
  const size_t down = product->down, along = product->along, stride = product->b_stride;
  const float *a = product->a + at.row * down + at.first * along;
  const float *b = product->b + at.first * stride + at.column;
  nf_f32v sums[ROWS][WIDE] = {0};
  for (size_t k = at.first; k < at.end; k++, a += along, b += stride) {
#pragma GCC unroll 4
    for (int r = 0; r < rows; r++) {
      const nf_f32v factor = nf_f32v_fill(a[(size_t)r * down]);
#pragma GCC unroll 4
      for (int v = 0; v < vectors; v++)
        sums[r][v] = nf_f32v_fma(factor, nf_f32v_load(b + (size_t)v * LANES), sums[r][v]);
    }
  }
  const float scale = product->scale;
  const bool adds = product->adds;
  const size_t c_stride = product->c_stride;
  float *const corner = product->c + at.row * c_stride + at.column;
#pragma GCC unroll 4
  for (int r = 0; r < rows; r++) {
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++) {
      float *c = corner + (size_t)r * c_stride + (size_t)v * LANES;
      nf_f32v_store(c, adds ? nf_f32v_load(c) + sums[r][v] * scale : sums[r][v] * scale);
    }
  }
}

NF_INLINE void multiply_columns(const nf_product *product, size_t column, int vectors) {
  const size_t beyond = column + (size_t)vectors * LANES;
  const size_t rows =
      product->pattern == NF_UPPER_C ? nf_size_min(beyond, product->rows) : product->rows;
  tile at = {0, column, product->pattern == NF_LOWER_B ? column : 0,
             product->pattern == NF_UPPER_B ? nf_size_min(beyond, product->depth) : product->depth};
  for (; at.row + ROWS <= rows; at.row += ROWS)
    multiply_tile(product, at, ROWS, vectors);
  if (rows - at.row == 3)
    multiply_tile(product, at, 3, vectors);
  else if (rows - at.row == 2)
    multiply_tile(product, at, 2, vectors);
  else if (rows - at.row == 1)
    multiply_tile(product, at, 1, vectors);
}

void NF_KERNEL(nf_single_multiply)(const nf_product *product) {
  const size_t wide = (size_t)WIDE * LANES, pair = (size_t)2 * LANES;
  size_t column = 0;
  for (; column + wide <= product->columns; column += wide)
    multiply_columns(product, column, WIDE);
  if (column + pair <= product->columns) {
    multiply_columns(product, column, 2);
    column += pair;
  }
  if (column < product->columns)
    multiply_columns(product, column, 1);
}

void NF_KERNEL(nf_single_add_products)(float *to, const float *a, const float *b, size_t count) {
  for (size_t at = 0; at < count; at += LANES)
    nf_f32v_store(to + at,
                  nf_f32v_fma(nf_f32v_load(a + at), nf_f32v_load(b + at), nf_f32v_load(to + at)));
}
