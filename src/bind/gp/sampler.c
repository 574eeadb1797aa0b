// Chains of hybrid Monte Carlo, on a kriging process or on labelled sites.
#include "bind/gp/classify.h"
#include "classify/latents.h"
#include "hmc/kriging.h"

#include <string.h>

typedef struct {
  nf_chains chains;
  size_t cells; // how many latents each chain has
} sampler;

static void release_sampler(void *object) {
  nf_chains_close(&((sampler *)object)->chains);
}

static const nf_lua_handle_type SAMPLER = {"nearfield.chains", sizeof(sampler), release_sampler};

static nf_prior check_prior(lua_State *L, int table, size_t count) {
  const size_t each = sizeof(double);
  const nf_prior prior = {
      count,
      (const void *)nf_lua_field_numbers(L, table, "freedoms", count * sizeof(nf_freedom) / each),
      (const void *)nf_lua_field_numbers(L, table, "descents", count * sizeof(nf_descent) / each)};
  for (size_t a = 0; a < count; a++)
    luaL_argcheck(L, prior.descents[a].parent >= 0 && prior.descents[a].parent <= (double)count,
                  table, "no such parent");
  return prior;
}

// Pushes open chains for the plan at 3, which holds the model at 2, and returns them.
static sampler *new_sampler(lua_State *L, const nf_model *model, size_t parameters) {
  luaL_checktype(L, 3, LUA_TTABLE);
  lua_pushvalue(L, 2);
  lua_setfield(L, 3, "model");
  const nf_array *starts = nf_lua_field_array(L, 3, "starts", NF_NUMBER);
  luaL_argcheck(L, starts && starts->columns >= parameters, 3, "starts expected");
  const nf_chains chains = {model, check_prior(L, 3, starts->columns), starts->rows, NULL};
  const uint64_t seed = (uint64_t)nf_lua_field_integer(L, 3, "seed");
  sampler *own = nf_lua_new_handle(L, &SAMPLER);
  lua_pushvalue(L, 3);
  lua_setiuservalue(L, -2, 1);
  own->chains = chains;
  nf_lua_call call;
  nf_lua_begin(L, &call, luaL_checkstring(L, 1));
  nf_lua_end(&call, nf_chains_open(&own->chains, starts->numbers, seed));
  return own;
}

static void *allocated(lua_State *L, void *self) {
  nf_lua_call call;
  nf_lua_begin(L, &call, luaL_checkstring(L, 1));
  nf_lua_end(&call, self ? NF_OK : NF_NO_MEMORY);
  return self;
}

// kriging_chains(who, process, plan)
static int kriging_chains(lua_State *L) {
  lua_settop(L, 3);
  const nf_process process = nf_lua_check_process(L, 2);
  const sampler *own = new_sampler(L, &nf_kriging_model, nf_process_parameter_count(&process));
  for (size_t c = 0; c < own->chains.count; c++)
    own->chains.chains[c].self = allocated(L, nf_kriging_new(&process));
  return 1;
}

// latent_chains(who, labeled, plan)
static int latent_chains(lua_State *L) {
  lua_settop(L, 3);
  const nf_labeled data = nf_lua_check_labeled(L, 2);
  sampler *own = new_sampler(L, &nf_latents_model, data.covariance->parameter_count);
  own->cells = data.functions * data.sites.count;
  for (size_t c = 0; c < own->chains.count; c++)
    own->chains.chains[c].self = allocated(L, nf_latents_new(&data));
  return 1;
}

// order_sites(who, labeled, parameters)
static int order_sites(lua_State *L) {
  const nf_array *parameters = nf_lua_check_array(L, 3, NF_NUMBER);
  const nf_labeled data = nf_lua_check_labeled(L, 2);
  luaL_argcheck(L, nf_array_size(parameters) == data.covariance->parameter_count, 3,
                "wrong number of parameters");
  int64_t *order = nf_lua_new_vector(L, NF_INTEGER, data.sites.count)->integers;
  nf_lua_call call;
  nf_lua_end(&call, nf_latents_order(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &data,
                                     parameters->numbers, order));
  return 1;
}

// move_chains(who, chains, trajectory)
static int move_chains(lua_State *L) {
  nf_chains *chains = &((sampler *)nf_lua_check_handle(L, 2, &SAMPLER))->chains;
  luaL_checktype(L, 3, LUA_TTABLE);
  const size_t count = chains->prior.count;
  const nf_trajectory trajectory = {nf_lua_field_number(L, 3, "step"),
                                    nf_lua_field_number(L, 3, "fineness"),
                                    (size_t)nf_lua_field_integer(L, 3, "steps"),
                                    nf_lua_field_numbers(L, 3, "spread", count * count)};
  luaL_argcheck(L, trajectory.step > 0 && trajectory.fineness > 0, 3, "steps must be positive");
  nf_lua_call call;
  nf_lua_end(&call,
             nf_chains_move(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), chains, &trajectory));
  double *positions = nf_lua_new_matrix(L, NF_NUMBER, chains->count, count)->numbers;
  double *acceptances = nf_lua_new_vector(L, NF_NUMBER, chains->count)->numbers;
  for (size_t c = 0; c < chains->count; c++) {
    memcpy(positions + c * count, chains->chains[c].position, count * sizeof(double));
    acceptances[c] = chains->chains[c].acceptance;
  }
  return 2;
}

// whitened(chains)
static int whitened(lua_State *L) {
  const sampler *own = nf_lua_check_handle(L, 1, &SAMPLER);
  luaL_argcheck(L, own->cells > 0, 1, "these chains have no latents");
  double *values = nf_lua_new_matrix(L, NF_NUMBER, own->chains.count, own->cells)->numbers;
  for (size_t c = 0; c < own->chains.count; c++)
    nf_latents_get(own->chains.chains[c].self, values + c * own->cells);
  return 1;
}

const luaL_Reg nf_lua_sampler_functions[] = {{"kriging_chains", kriging_chains},
                                             {"latent_chains", latent_chains},
                                             {"order_sites", order_sites},
                                             {"move_chains", move_chains},
                                             {"whitened", whitened},
                                             {NULL, NULL}};
