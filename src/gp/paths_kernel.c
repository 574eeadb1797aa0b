#include "gp/paths.h"

#include "base/simd_math.h"

void NF_KERNEL(nf_waves_basis)(const nf_covariance *covariance, const nf_waves *waves,
                               const double *point, double *basis) {
  const size_t count = waves->count;
  memset(basis, 0, count * sizeof *basis);
  for (size_t a = 0; a < covariance->axis_count; a++) {
    const nf_axis *axis = &covariance->axes[a];
    const double step = nf_axis_place(axis, point) - nf_axis_place(axis, waves->origin);
    const double *frequencies = waves->frequencies + a * count;
    for (size_t at = 0; at < count; at += NF_F64_LANES)
      nf_f64v_store(basis + at, nf_f64v_fma(nf_f64v_load(frequencies + at), nf_f64v_fill(step),
                                            nf_f64v_load(basis + at)));
  }
  for (size_t at = 0; at < count; at += NF_F64_LANES) {
    // Taking whole turns out first keeps the sine on its quick path.
    const nf_f64v phase = nf_f64v_load(basis + at);
    const nf_f64v turns = phase * 0.15915494309189535 + 0x1.8p52 - 0x1.8p52;
    const __auto_type both = NF_SLEEF(sincos)(phase - turns * 6.283185307179586);
    nf_f64v_store(basis + at, (nf_f64v)both.y);
    nf_f64v_store(basis + count + at, (nf_f64v)both.x);
  }
}
