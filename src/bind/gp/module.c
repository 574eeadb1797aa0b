#include "bind/gp/module.h"

NF_LUA_MODULE(gp) {
  lua_newtable(L);
  luaL_setfuncs(L, nf_lua_process_functions, 0);
  luaL_setfuncs(L, nf_lua_exact_functions, 0);
  luaL_setfuncs(L, nf_lua_likelihood_functions, 0);
  luaL_setfuncs(L, nf_lua_large_functions, 0);
  luaL_setfuncs(L, nf_lua_classify_functions, 0);
  luaL_setfuncs(L, nf_lua_sampler_functions, 0);
  return 1;
}
