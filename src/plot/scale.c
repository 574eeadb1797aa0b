#include "plot/scale.h"

#include <math.h>

// In lengths of the scale: out of sight, yet within the integers that gnuplot clips with.
static const double FARTHEST = 1000;

nf_extent nf_scale_extent(const double *values, size_t count, size_t stride, double floor) {
  nf_extent extent = {INFINITY, -INFINITY};
  for (size_t i = 0; i < count; i++) {
    const double value = values[i * stride];
    if (value > floor && value < INFINITY) {
      extent.low = value < extent.low ? value : extent.low;
      extent.high = value > extent.high ? value : extent.high;
    }
  }
  return extent;
}

static double on_scale(nf_scale scale, double value) {
  if (!scale.log)
    return value;
  return value <= 0 ? -INFINITY : log10(value);
}

// Halving first keeps the differences of the largest doubles finite.
static double fraction_of(nf_scale scale, double scaled) {
  return (scaled / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2);
}

void nf_scale_place(nf_scale scale, const double *values, size_t count, size_t stride,
                    bool saturate, double *places) {
  for (size_t i = 0; i < count; i++) {
    const double scaled = on_scale(scale, values[i * stride]);
    double fraction = fraction_of(scale, scaled);
    if (fabs(fraction) > FARTHEST)
      fraction = isinf(scaled) && !saturate ? NAN : copysign(FARTHEST, fraction);
    places[i * stride] = fraction * scale.length;
  }
}

void nf_scale_shade(nf_scale scale, const nf_array *values, const nf_array *palette,
                    int64_t missing, int64_t *colors) {
  const double last = (double)(nf_array_size(palette) - 1);
  const size_t count = nf_array_size(values);
  for (size_t i = 0; i < count; i++) {
    double level = fraction_of(scale, on_scale(scale, values->numbers[i])) * last + 0.5;
    level = level < 0 ? 0 : level;
    level = level > last ? last : level;
    colors[i] = isnan(level) ? missing : palette->integers[(size_t)level];
  }
}
