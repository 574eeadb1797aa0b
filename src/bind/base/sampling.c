#include "base/sampling.h"
#include "bind/base/module.h"

// Reads (seed, purpose, draw).
static nf_sampling check_stream(lua_State *L) {
  return (nf_sampling){.seed = (uint64_t)luaL_checkinteger(L, 1),
                       .purpose = luaL_checkstring(L, 2),
                       .draw = nf_lua_check_size(L, 3)};
}

static int draw(lua_State *L) {
  static const char *const distributions[] = {"uniform", "normal", "below", "poisson", NULL};
  nf_sampling sampling = check_stream(L);
  sampling.distribution = luaL_checkoption(L, 4, NULL, distributions);
  if (sampling.distribution == NF_BELOW) {
    sampling.bound = nf_lua_check_size(L, 5);
    luaL_argcheck(L, sampling.bound > 0, 5, "a positive bound expected");
  } else if (sampling.distribution == NF_POISSON) {
    sampling.mean = luaL_checknumber(L, 5);
    luaL_argcheck(L, sampling.mean >= 0 && sampling.mean <= 1e10, 5, "from 0 to 1e10 expected");
  }
  nf_array *values =
      nf_lua_new_sized(L, sampling.distribution >= NF_BELOW ? NF_INTEGER : NF_NUMBER, 6);
  nf_lua_call call;
  nf_lua_end(&call, nf_sampling_fill(nf_lua_begin(L, &call, "nf.random"), &sampling, values));
  return 1;
}

static int shuffle(lua_State *L) {
  const nf_sampling sampling = check_stream(L);
  const size_t count = nf_lua_check_size(L, 4);
  const size_t chosen = nf_lua_check_size(L, 5);
  luaL_argcheck(L, chosen <= count, 5, "at most the count expected");
  nf_sampling_choose(&sampling, nf_lua_new_vector(L, NF_INTEGER, count)->integers, count, chosen);
  return 1;
}

void nf_lua_add_sampling(lua_State *L) {
  static const luaL_Reg functions[] = {{"draw", draw}, {"shuffle", shuffle}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
