// Quantiles follow Wichura's rational approximations (Applied Statistics 37, 1988, AS 241).
#include "base/normal.h"

#include "base/numbers.h"

#include <math.h>

typedef struct {
  double above[8], below[8]; // lowest power first
} rational;

static const double CENTRE_HALF_WIDTH = 0.425;
static const rational CENTRE = {
    {3.3871328727963666080, 133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
     45921.953931549871457, 67265.770927008700853, 33430.575583588128105, 2509.0809287301226727},
    {1, 42.313330701600911252, 687.18700749205790830, 5394.1960214247511077, 21213.794301586595867,
     39307.895800092710610, 28729.085735721942674, 5226.4952788528545610}};
static const rational NEAR_TAIL = {
    {1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550, 3.64784832476320460504,
     1.27045825245236838258, 0.241780725177450611770, 2.27238449892691845833e-2,
     7.74545014278341407640e-4},
    {1, 2.05319162663775882187, 1.67638483018380384940, 0.689767334985100004550,
     0.148103976427480074590, 1.51986665636164571966e-2, 5.47593808499534494600e-4,
     1.05075007164441684324e-9}};
static const rational FAR_TAIL = {
    {6.65790464350110377720, 5.46378491116411436990, 1.78482653991729133580,
     0.296560571828504891230, 2.65321895265761230930e-2, 1.24266094738807843860e-3,
     2.71155556874348757815e-5, 2.01033439929228813265e-7},
    {1, 0.599832206555887937690, 0.136929880922735805310, 1.48753612908506148525e-2,
     7.86869131145613259100e-4, 1.84631831751005468180e-5, 1.42151175831644588870e-7,
     2.04426310338993978564e-15}};

static inline double evaluate(const rational *f, double x) {
  double above = f->above[7];
  double below = f->below[7];
  for (int power = 6; power >= 0; power--) {
    above = above * x + f->above[power];
    below = below * x + f->below[power];
  }
  return above / below;
}

static inline double centre_quantile(double p) {
  const double q = p - 0.5;
  return q * evaluate(&CENTRE, 0.180625 - q * q);
}

static double tail_quantile(double p) {
  const double tail = p < 0.5 ? p : 1 - p;
  if (tail == 0)
    return copysign(INFINITY, p - 0.5);
  const double r = sqrt(-log(tail));
  return copysign(r <= 5 ? evaluate(&NEAR_TAIL, r - 1.6) : evaluate(&FAR_TAIL, r - 5), p - 0.5);
}

double nf_normal_cdf(double x) {
  return 0.5 * erfc(-x * M_SQRT1_2);
}

double nf_normal_quantile(double p) {
  return fabs(p - 0.5) > CENTRE_HALF_WIDTH ? tail_quantile(p) : centre_quantile(p);
}

// Sets the tails aside first, so that the main loop has no branch and is vectorised.
void nf_normal_quantiles(const double *p, double *quantiles, size_t count) {
  enum { BLOCK = 256 };
  for (size_t begin = 0; begin < count; begin += BLOCK) {
    const size_t end = nf_size_min(begin + BLOCK, count);
    size_t places[BLOCK];
    double tails[BLOCK];
    size_t tail_count = 0;
    for (size_t i = begin; i < end; i++) {
      places[tail_count] = i;
      tails[tail_count] = p[i];
      tail_count += fabs(p[i] - 0.5) > CENTRE_HALF_WIDTH;
    }
    for (size_t i = begin; i < end; i++)
      quantiles[i] = centre_quantile(p[i]);
    for (size_t t = 0; t < tail_count; t++)
      quantiles[places[t]] = tail_quantile(tails[t]);
  }
}
