#include "base/reduce.h"
#include "base/simd.h"

NF_INLINE void take_rows(nf_reduction reduction, const double *values, size_t rows, size_t width,
                         const double *centres, double *restrict totals) {
  for (size_t row = 0; row < rows; row++)
    for (size_t i = 0; i < width; i++)
      totals[i] = nf_reduction_step(reduction, totals[i], values[row * width + i], centres[i]);
}

void NF_KERNEL(nf_reduce_block)(nf_reduction reduction, const double *values, size_t rows,
                                size_t width, const double *centres, double *totals) {
  if (reduction == NF_SUM)
    take_rows(NF_SUM, values, rows, width, centres, totals);
  else if (reduction == NF_SQUARES)
    take_rows(NF_SQUARES, values, rows, width, centres, totals);
  else if (reduction == NF_LEAST)
    take_rows(NF_LEAST, values, rows, width, centres, totals);
  else
    take_rows(NF_GREATEST, values, rows, width, centres, totals);
}

size_t NF_KERNEL(nf_reduce_find)(const double *values, size_t count, double wanted) {
  enum { STRIDE = 64 };
  size_t at = 0;
  for (; at + STRIDE <= count; at += STRIDE) {
    int64_t found = 0;
    for (size_t i = 0; i < STRIDE; i++)
      found += (values[at + i] == wanted) | (isnan(values[at + i]) != 0);
    if (found)
      break;
  }
  while (values[at] != wanted && !isnan(values[at]))
    at++;
  return at + 1;
}
