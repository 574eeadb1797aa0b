// Frequencies from the spectrum of a covariance, by importance sampling.
#include "gp/paths.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

enum { RUNGS = 6 };

typedef struct {
  const nf_covariance *covariance;
  const double *parameters, *spacings;
  nf_random random;
} sampler;

// A Matérn spectrum is Student's t with twice the smoothness as its degrees of freedom.
static int freedom_of(nf_shape shape) {
  return shape == NF_MATERN52 ? 5 : shape == NF_MATERN32 ? 3 : shape == NF_EXPONENTIAL ? 1 : 0;
}

static double chi_square(nf_random *random, int freedom) {
  double sum = 0;
  for (int i = 0; i < freedom; i++)
    sum += pow(nf_random_normal(random), 2);
  return sum;
}

// exp(-r^power) is a mixture of Gaussians over a positive stable law (Kanter's representation).
// `tail` is uniform, and small values give high frequencies.
static double stable_spread(nf_random *random, double power, double tail) {
  const double index = power / 2, angle = M_PI * (1 - tail);
  const double waiting = -log(nf_random_uniform(random));
  return sqrt(2 * sin(index * angle) / pow(sin(angle), 1 / index) *
              pow(sin((1 - index) * angle) / waiting, (1 - index) / index));
}

// How far the data's spacing lies out in a factor's spectrum.
static double reach_of(const sampler *from, const nf_factor *factor) {
  double reach = 1;
  for (size_t a = factor->first_axis; a < factor->end_axis; a++) {
    const nf_axis *axis = &from->covariance->axes[a];
    reach = fmax(reach, 16 * from->parameters[axis->length] / from->spacings[axis->column]);
  }
  // Beyond this, a Gaussian spectrum is below rounding.
  return freedom_of(factor->shape) ? reach : fmin(reach, 5);
}

// The logarithm of the density, less a constant, of a frequency with this square.
static double log_density(int freedom, size_t dimension, double square) {
  return freedom ? -0.5 * (freedom + (double)dimension) * log1p(square / freedom) : -0.5 * square;
}

// One frequency of a factor with unit lengths is a standard normal vector times `spread`.
typedef struct {
  double spread, weight;
} scaling;

// With probability `share`, the frequency is stretched by one of RUNGS powers of the reach.
static scaling scale_by_rungs(sampler *from, const nf_factor *factor, double share, double square) {
  nf_random *random = &from->random;
  const size_t dimension = factor->end_axis - factor->first_axis;
  const int freedom = freedom_of(factor->shape);
  const double rung = log(reach_of(from, factor)) / RUNGS;
  const bool is_stretched = nf_random_uniform(random) < share;
  double spread = is_stretched ? exp(rung * (double)(1 + nf_random_below(random, RUNGS))) : 1;
  if (freedom)
    spread *= sqrt(freedom / chi_square(random, freedom));
  square *= spread * spread;
  double ratio = 1 - share;
  for (int k = 1; k <= RUNGS; k++)
    ratio += share / RUNGS *
             exp(log_density(freedom, dimension, square * exp(-2 * k * rung)) -
                 log_density(freedom, dimension, square) - k * rung * (double)dimension);
  return (scaling){spread * (factor->shape == NF_POWEXP ? M_SQRT2 : 1), 1 / ratio};
}

// With probability `share`, the frequency comes from further out in the tail of its law.
static scaling scale_by_tail(sampler *from, const nf_factor *factor, double share, double square) {
  nf_random *random = &from->random;
  for (;;) {
    const double exponent = nf_random_uniform(random) < share ? 3 : 1;
    const double tail = fmax(pow(nf_random_uniform(random), exponent), 1e-9);
    const double weight = 1 / (1 - share + share / 3 * pow(tail, -2.0 / 3));
    if (factor->shape == NF_POWEXP)
      return (scaling){fmin(stable_spread(random, from->parameters[factor->power], tail), 1e12),
                       weight};
    // In three dimensions, half the frequency of the spherical shape has a density that goes as
    // (sin u - u cos u)² / u⁴, which is below Cauchy's 1.3 / (1 + u²).
    const double u = 1 / tan(M_PI_2 * tail);
    const int hidden = 3 - (int)(factor->end_axis - factor->first_axis);
    if (1.3 * nf_random_uniform(random) < (1 + u * u) * pow((sin(u) - u * cos(u)) / (u * u), 2))
      return (scaling){2 * u / sqrt(square + chi_square(random, hidden)), weight};
  }
}

// Writes one frequency for each of a factor's axes, `stride` apart, and returns its weight.
static double draw_factor(sampler *from, const nf_factor *factor, double share, double *frequencies,
                          size_t stride) {
  double square = 0;
  for (size_t a = factor->first_axis; a < factor->end_axis; a++) {
    frequencies[a * stride] = nf_random_normal(&from->random);
    square += frequencies[a * stride] * frequencies[a * stride];
  }
  const bool has_tail = factor->shape == NF_SPHERICAL ||
                        (factor->shape == NF_POWEXP && from->parameters[factor->power] < 2);
  const scaling drawn = (has_tail ? scale_by_tail : scale_by_rungs)(from, factor, share, square);
  for (size_t a = factor->first_axis; a < factor->end_axis; a++)
    frequencies[a * stride] *= drawn.spread / from->parameters[from->covariance->axes[a].length];
  return drawn.weight;
}

// Fills the waves [begin, end) from one term, with variances that add up to the term's.
static void draw_term(sampler *from, const nf_term *term, const nf_waves *waves, size_t begin,
                      size_t end, double *variances) {
  const double share = fmin(0.75, 2.0 / (double)(term->end_factor - term->first_factor));
  double total = 0;
  for (size_t w = begin; w < end; w++) {
    variances[w] = 1;
    for (size_t f = term->first_factor; f < term->end_factor; f++)
      variances[w] *= draw_factor(from, &from->covariance->factors[f], share,
                                  waves->frequencies + w, waves->count);
    total += variances[w];
  }
  for (size_t w = begin; w < end; w++)
    variances[w] *= from->parameters[term->variance] / total;
}

static void draw_batch(sampler *from, const nf_waves *batch, double *sizes) {
  const nf_covariance *covariance = from->covariance;
  const size_t count = batch->count;
  for (size_t i = 0; i < covariance->axis_count * count; i++)
    batch->frequencies[i] = 0;
  // A nugget comes last.
  const size_t terms =
      covariance->term_count -
      nf_term_is_nugget(covariance, &covariance->terms[covariance->term_count - 1]);
  for (size_t t = 0; t < terms; t++)
    draw_term(from, &covariance->terms[t], batch, t * count / terms, (t + 1) * count / terms,
              sizes);
  for (size_t w = 0; w < count; w++)
    sizes[w] = sqrt(sizes[w]);
  for (size_t path = 0; path < batch->paths; path++) {
    double *amplitudes = batch->amplitudes + path * 2 * count;
    nf_random random = nf_random_start(batch->seed, "gp.amplitudes", batch->first + path);
    nf_random_normals(&random, amplitudes, 2 * count);
    for (size_t w = 0; w < count; w++) {
      amplitudes[w] *= sizes[w];
      amplitudes[count + w] *= sizes[w];
    }
  }
}

nf_status nf_waves_draw(nf_task *task, const nf_covariance *covariance, const double *parameters,
                        const double *spacings, const nf_waves *waves) {
  double *sizes = nf_memory_zeroed(waves->count, sizeof(double));
  if (!sizes)
    return NF_NO_MEMORY;
  sampler from = {covariance, parameters, spacings, nf_random_start(waves->seed, "gp.waves", 0)};
  nf_status status = NF_OK;
  for (size_t path = 0; path < waves->paths && status == NF_OK; path += NF_WAVES_BATCH) {
    const nf_waves batch = nf_waves_batch(covariance, waves, path);
    draw_batch(&from, &batch, sizes);
    status = nf_task_poll(task, NULL, 0);
  }
  free(sizes);
  return status;
}
