#include "classify/single.h"

#include "base/simd_math.h"

enum { LANES = NF_F32_LANES };

// Odds stop at e⁻⁴⁰, which keeps slow subnormal numbers out of later products.
static const float LEAST_LOGIT = -40;

NF_INLINE nf_f32v odds(nf_f32v logit) {
  return nf_f32v_exp(nf_f32v_max(nf_f32v_fill(LEAST_LOGIT), logit));
}

void NF_KERNEL(nf_single_softmax)(float *matrix, size_t functions, size_t columns, size_t stride,
                                  float *log_totals) {
  for (size_t at = 0; at < columns; at += LANES) {
    float *column = matrix + at;
    nf_f32v top = nf_f32v_fill(functions == 1 ? 0 : -INFINITY);
    for (size_t c = 0; c < functions; c++)
      top = nf_f32v_max(top, nf_f32v_load(column + c * stride));
    nf_f32v total = functions == 1 ? odds(-top) : nf_f32v_fill(0);
    for (size_t c = 0; c < functions; c++) {
      const nf_f32v value = odds(nf_f32v_load(column + c * stride) - top);
      nf_f32v_store(column + c * stride, value);
      total += value;
    }
    const nf_f32v share = 1 / total;
    for (size_t c = 0; c < functions; c++)
      nf_f32v_store(column + c * stride, nf_f32v_load(column + c * stride) * share);
    for (int lane = 0; log_totals && lane < LANES; lane++)
      log_totals[at + (size_t)lane] = top[lane] + logf(total[lane]);
  }
}

void NF_KERNEL(nf_single_turn)(float *positions, float *momenta, const float *force, size_t count,
                               double time, double angle) {
  // Three shears keep volume exactly, which a rounded sine and cosine would not.
  const float outer = (float)tan(angle / 2), inner = (float)sin(angle), push = (float)time;
  for (size_t at = 0; at < count; at += LANES) {
    nf_f32v momentum = nf_f32v_load(momenta + at);
    if (force)
      momentum += nf_f32v_load(force + at) * push;
    const nf_f32v position = nf_f32v_load(positions + at) + momentum * outer;
    momentum -= position * inner;
    nf_f32v_store(positions + at, position + momentum * outer);
    nf_f32v_store(momenta + at, momentum);
  }
}

void NF_KERNEL(nf_single_add_softmax)(const float *mean, const float *sd, const float *normals,
                                      size_t functions, size_t columns, float *scratch,
                                      float *sums) {
  for (int sign = -1; sign <= 1; sign += 2) {
    for (size_t c = 0; c < functions; c++)
      for (size_t at = 0; at < columns; at += LANES)
        nf_f32v_store(scratch + c * columns + at,
                      nf_f32v_load(mean + c * columns + at) +
                          nf_f32v_load(sd + at) * ((float)sign * normals[c]));
    NF_KERNEL(nf_single_softmax)(scratch, functions, columns, columns, NULL);
    for (size_t at = 0; at < functions * columns; at += LANES)
      nf_f32v_store(sums + at, nf_f32v_load(sums + at) + nf_f32v_load(scratch + at));
  }
}
