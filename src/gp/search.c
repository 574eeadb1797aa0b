// Newton's method within bounds, in the logarithms of the parameters. The Hessian is the
// objective's information, corrected by BFGS updates from the last few steps.
#include "gp/search.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/dense.h"

#include <string.h>

enum { REMEMBERED = 2, MOST_TRIALS = 5 };

// No parameter changes by more than this in its logarithm in one step.
static const double WIDEST_STEP = 2.5;

typedef struct {
  const nf_objective *objective;
  nf_search *search;
  size_t count, remembered;
  double *parameters, *at, *trial, *step, *gradient, *work;
  double *moves, *changes; // REMEMBERED × count: past steps, and the fall of the gradient in each
  double *hessian, *limits;
  double reach;
} climb;

static bool is_free(const nf_freedom *freedom) {
  return freedom->least < freedom->most;
}

static double precision_at(const nf_freedom *freedom, double place) {
  return place < log(freedom->center) ? freedom->precision_below : freedom->precision_above;
}

static void set_parameters(const climb *state, const double *place) {
  for (size_t a = 0; a < state->count; a++) {
    const nf_freedom *freedom = &state->search->freedoms[a];
    if (is_free(freedom))
      state->parameters[a] = fmin(fmax(exp(place[a]), freedom->least), freedom->most);
  }
}

static nf_status evaluate(nf_task *task, const climb *state, const double *place, double *value) {
  set_parameters(state, place);
  NF_TRY(state->objective->evaluate(task, state->objective->self, state->parameters, value));
  state->search->evaluations++;
  for (size_t a = 0; a < state->count; a++) {
    const nf_freedom *freedom = &state->search->freedoms[a];
    if (is_free(freedom))
      *value -= 0.5 * precision_at(freedom, place[a]) * pow(place[a] - log(freedom->center), 2);
  }
  return NF_OK;
}

static void correct_hessian(const climb *state, const double *move, const double *change) {
  const size_t count = state->count;
  for (size_t a = 0; a < count; a++)
    state->work[a] = nf_dense_dot(state->hessian + a * count, move, count);
  const double expected = nf_dense_dot(state->work, move, count);
  const double seen = nf_dense_dot(change, move, count);
  if (!(expected > 1e-12))
    return;
  // Powell's damping keeps the matrix positive definite.
  const double mix = seen >= 0.2 * expected ? 1 : 0.8 * expected / (expected - seen);
  const double mixed = mix * seen + (1 - mix) * expected;
  for (size_t a = 0; a < count; a++)
    for (size_t b = 0; b < count; b++)
      state->hessian[a * count + b] += (mix * change[a] + (1 - mix) * state->work[a]) *
                                           (mix * change[b] + (1 - mix) * state->work[b]) / mixed -
                                       state->work[a] * state->work[b] / expected;
}

static nf_status differentiate(nf_task *task, climb *state, bool has_moved) {
  const size_t count = state->count;
  const nf_freedom *freedoms = state->search->freedoms;
  NF_TRY(state->objective->differentiate(task, state->objective->self));
  const size_t slot = state->remembered % REMEMBERED * count;
  for (size_t a = 0; a < count; a++) {
    const bool moves = is_free(&freedoms[a]);
    const double precision = moves ? precision_at(&freedoms[a], state->at[a]) : 0;
    const double gradient =
        moves ? state->objective->gradient[a] - precision * (state->at[a] - log(freedoms[a].center))
              : 0;
    state->moves[slot + a] = state->step[a];
    state->changes[slot + a] = state->gradient[a] - gradient;
    state->gradient[a] = gradient;
    for (size_t b = 0; b < count; b++)
      state->hessian[a * count + b] =
          moves && is_free(&freedoms[b]) ? state->objective->information[a * count + b] : 0;
    state->hessian[a * (count + 1)] += precision;
  }
  state->remembered += has_moved;
  const size_t kept = nf_size_min(state->remembered, REMEMBERED);
  for (size_t i = state->remembered - kept; i < state->remembered; i++)
    correct_hessian(state, state->moves + i % REMEMBERED * count,
                    state->changes + i % REMEMBERED * count);
  return NF_OK;
}

// Maximises the quadratic model within the bounds and the reach, by projected Gauss-Seidel sweeps.
// Returns the gain that the model promises.
static double plan_step(const climb *state) {
  const size_t count = state->count;
  double *least = state->limits, *most = least + count, *step = state->step;
  for (size_t a = 0; a < count; a++) {
    const nf_freedom *freedom = &state->search->freedoms[a];
    least[a] = is_free(freedom) ? fmax(log(freedom->least) - state->at[a], -state->reach) : 0;
    most[a] = is_free(freedom) ? fmin(log(freedom->most) - state->at[a], state->reach) : 0;
    step[a] = 0;
  }
  double gain = 0;
  for (int sweep = 0; sweep < 500; sweep++) {
    const double before = gain;
    for (size_t a = 0; a < count; a++) {
      const double *row = state->hessian + a * count;
      const double slope = state->gradient[a] - nf_dense_dot(row, step, count);
      const double bend = fmax(row[a], 1e-9);
      const double move = fmin(fmax(step[a] + slope / bend, least[a]), most[a]) - step[a];
      step[a] += move;
      gain += move * (slope - 0.5 * bend * move);
    }
    if (!(gain - before > 1e-6 * gain))
      break;
  }
  return gain;
}

// Tries shorter and shorter steps until one gains. Sets *gain to 0 if none does.
static nf_status take_step(nf_task *task, climb *state, double *gain) {
  nf_search *search = state->search;
  *gain = 0;
  for (int attempt = 0; attempt < MOST_TRIALS; attempt++) {
    const double promised = plan_step(state);
    if (!(promised > search->tolerance))
      break;
    double longest = 0, value = 0;
    for (size_t a = 0; a < state->count; a++) {
      state->trial[a] = state->at[a] + state->step[a];
      longest = fmax(longest, fabs(state->step[a]));
    }
    NF_TRY(evaluate(task, state, state->trial, &value));
    const double gained = value - search->reached;
    if (!(gained > 0.25 * promised))
      state->reach = longest * (gained > 0 ? 0.5 : 0.3);
    else if (gained > 0.7 * promised)
      state->reach = fmin(2 * state->reach, WIDEST_STEP);
    if (gained > 0) {
      memcpy(state->at, state->trial, state->count * sizeof(double));
      search->reached = value;
      *gain = fmax(gained, promised);
      break;
    }
  }
  return NF_OK;
}

static nf_status ascend(nf_task *task, climb *state) {
  nf_search *search = state->search;
  for (size_t a = 0; a < state->count; a++) {
    const nf_freedom *freedom = &search->freedoms[a];
    if (is_free(freedom))
      state->at[a] = log(fmin(fmax(state->parameters[a], freedom->least), freedom->most));
  }
  NF_TRY(evaluate(task, state, state->at, &search->reached));
  for (size_t steps = 0; steps < search->most_steps; steps++) {
    double gain = 0;
    NF_TRY(nf_task_poll(task, "fitting", 1 - pow(0.7, (double)steps)));
    NF_TRY(differentiate(task, state, steps > 0));
    NF_TRY(take_step(task, state, &gain));
    search->has_overshot = gain == 0;
    // Gains fall quickly, so a small one is not worth another gradient.
    if (gain < 2 * search->tolerance || (steps > 0 && search->reached + 5 * gain < search->rival))
      break;
  }
  set_parameters(state, state->at);
  return NF_OK;
}

nf_status nf_search_maximize(nf_task *task, const nf_objective *objective, nf_search *search,
                             double *parameters) {
  const size_t count = objective->count;
  double *storage = nf_memory_zeroed((7 + 2 * REMEMBERED + count) * count, sizeof(double));
  if (!storage)
    return NF_NO_MEMORY;
  climb state = {.objective = objective,
                 .search = search,
                 .count = count,
                 .parameters = parameters,
                 .at = storage,
                 .trial = storage + count,
                 .step = storage + 2 * count,
                 .gradient = storage + 3 * count,
                 .work = storage + 4 * count,
                 .limits = storage + 5 * count,
                 .moves = storage + 7 * count,
                 .changes = storage + (7 + REMEMBERED) * count,
                 .hessian = storage + (7 + 2 * REMEMBERED) * count,
                 .reach = WIDEST_STEP};
  const nf_status status = ascend(task, &state);
  free(storage);
  return status;
}
