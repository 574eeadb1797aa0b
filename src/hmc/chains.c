#include "hmc/chains.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/dense.h"

#include <string.h>

// A trajectory that needs more bounces in half a step has diverged.
enum { VECTORS = 6, MOST_BOUNCES = 100 };

nf_status nf_chains_open(nf_chains *chains, const double *starts, uint64_t seed) {
  const size_t count = chains->prior.count;
  chains->chains = nf_memory_zeroed(chains->count, sizeof(nf_chain));
  for (size_t c = 0; chains->chains && c < chains->count; c++) {
    nf_chain *chain = &chains->chains[c];
    *chain = (nf_chain){.random = nf_random_start(seed, "hmc.chain", c),
                        .position = nf_memory_new(VECTORS * count, sizeof(double)),
                        .potential = NAN};
    if (!chain->position)
      return NF_NO_MEMORY;
    memcpy(chain->position, starts + c * count, count * sizeof(double));
  }
  return chains->chains ? NF_OK : NF_NO_MEMORY;
}

void nf_chains_close(nf_chains *chains) {
  for (size_t c = 0; chains->chains && c < chains->count; c++) {
    if (chains->chains[c].self)
      chains->model->release(chains->chains[c].self);
    free(chains->chains[c].position);
  }
  free(chains->chains);
}

typedef struct {
  nf_task *task;
  const nf_chains *chains;
  const nf_trajectory *trajectory;
} move_job;

typedef struct {
  nf_task serial;
  const nf_model *model;
  const nf_prior *prior;
  const double *spread;
  void *self;
  double *at, *momentum, *velocity, *impulse, *parameters;
  bool is_valid;
} flight;

static bool is_free(const nf_freedom *freedom) {
  return freedom->least < freedom->most;
}

// The parameter that first meets a bound within *time, which is then shortened; or else `count`.
static size_t find_wall(const flight *state, double *time) {
  const size_t count = state->prior->count;
  size_t wall = count;
  for (size_t a = 0; a < count; a++) {
    const nf_freedom *freedom = &state->prior->freedoms[a];
    const double speed = state->velocity[a];
    if (speed == 0)
      continue;
    const double due = (log(speed > 0 ? freedom->most : freedom->least) - state->at[a]) / speed;
    if (due < *time) {
      *time = fmax(due, 0);
      wall = a;
    }
  }
  return wall;
}

static void drift(flight *state, double time) {
  const size_t count = state->prior->count;
  for (int bounce = 0; bounce < MOST_BOUNCES; bounce++) {
    for (size_t a = 0; a < count; a++)
      state->velocity[a] = nf_dense_dot(state->spread + a * count, state->momentum, count);
    double part = time;
    const size_t wall = find_wall(state, &part);
    for (size_t a = 0; a < count; a++)
      state->at[a] += part * state->velocity[a];
    if (wall == count)
      return;
    const double *normal = state->spread + wall * count;
    const double share = 2 * state->velocity[wall] / nf_dense_dot(normal, normal, count);
    for (size_t a = 0; a < count; a++)
      state->momentum[a] -= share * normal[a];
    time -= part;
  }
  state->is_valid = false;
}

static nf_status place(flight *state) {
  for (size_t a = 0; a < state->prior->count; a++) {
    const nf_freedom *freedom = &state->prior->freedoms[a];
    state->parameters[a] = is_free(freedom) ? exp(state->at[a]) : freedom->least;
    state->is_valid &= isfinite(state->parameters[a]) != 0;
  }
  return state->is_valid
             ? state->model->place(&state->serial, state->self, state->parameters, &state->is_valid)
             : NF_OK;
}

static nf_status kick(flight *state, double time, double fineness) {
  const size_t count = state->prior->count;
  memset(state->impulse, 0, count * sizeof(double));
  NF_TRY(state->model->run(&state->serial, state->self, time, fineness, state->impulse));
  nf_prior_density(state->prior, state->at, time, state->impulse);
  for (size_t a = 0; a < count; a++)
    for (size_t b = 0; is_free(&state->prior->freedoms[a]) && b < count; b++)
      state->momentum[b] += state->spread[a * count + b] * state->impulse[a];
  return NF_OK;
}

static double kinetic_energy(const flight *state) {
  return 0.5 * nf_dense_dot(state->momentum, state->momentum, state->prior->count);
}

// Both are infinite if the trajectory has failed.
static nf_status measure(flight *state, double *potential, double *kinetic) {
  *potential = *kinetic = INFINITY;
  NF_TRY(place(state));
  if (state->is_valid) {
    state->model->measure(state->self, potential, kinetic);
    *potential -= nf_prior_density(state->prior, state->at, 0, NULL);
    *kinetic += kinetic_energy(state);
  }
  return NF_OK;
}

static nf_status fly(const move_job *job, flight *state) {
  const double step = job->trajectory->step;
  for (size_t taken = 0; taken < job->trajectory->steps && state->is_valid; taken++) {
    NF_TRY(nf_task_poll(job->task, NULL, 0));
    drift(state, step / 2);
    NF_TRY(place(state));
    if (state->is_valid) {
      NF_TRY(kick(state, step, job->trajectory->fineness));
      drift(state, step / 2);
    }
  }
  return NF_OK;
}

static nf_status move_chain(const move_job *job, nf_chain *chain, flight *state) {
  const size_t count = state->prior->count;
  double potential = 0, kinetic = 0;
  memcpy(state->at, chain->position, count * sizeof(double));
  nf_random_normals(&chain->random, state->momentum, count);
  if (isnan(chain->potential))
    NF_TRY(measure(state, &chain->potential, &kinetic));
  const double energy =
      chain->potential + kinetic_energy(state) +
      (state->model->begin ? state->model->begin(state->self, &chain->random) : 0);
  NF_TRY(fly(job, state));
  NF_TRY(measure(state, &potential, &kinetic));
  const double gain = energy - potential - kinetic;
  chain->acceptance = isnan(gain) ? 0 : exp(fmin(gain, 0));
  if (nf_random_uniform(&chain->random) < chain->acceptance) {
    memcpy(chain->position, state->at, count * sizeof(double));
    chain->potential = potential;
  } else if (state->model->undo) {
    state->model->undo(state->self);
  }
  return NF_OK;
}

static bool watch_parent(void *parent, const char *stage, double fraction) {
  (void)stage;
  return nf_task_poll(parent, NULL, fraction) == NF_OK;
}

static nf_status move_one(void *context, size_t begin, size_t end, int worker) {
  (void)end, (void)worker;
  const move_job *job = context;
  nf_chain *chain = &job->chains->chains[begin];
  const size_t count = job->chains->prior.count;
  flight state = {.serial = nf_task_serial(job->task),
                  .model = job->chains->model,
                  .prior = &job->chains->prior,
                  .spread = job->trajectory->spread,
                  .self = chain->self,
                  .at = chain->position + count,
                  .momentum = chain->position + 2 * count,
                  .velocity = chain->position + 3 * count,
                  .impulse = chain->position + 4 * count,
                  .parameters = chain->position + 5 * count,
                  .is_valid = true};
  state.serial.watcher = watch_parent;
  state.serial.owner = job->task;
  const nf_status status = move_chain(job, chain, &state);
  return state.serial.message[0] ? nf_task_fail(job->task, status, "%s", state.serial.message)
                                 : status;
}

nf_status nf_chains_move(nf_task *task, nf_chains *chains, const nf_trajectory *trajectory) {
  return nf_blas_for(task, NULL, chains->count, 1, move_one, &(move_job){task, chains, trajectory});
}
