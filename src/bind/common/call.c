#include "bind/common/bind.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char LEVEL_KEY[] = "nearfield.level";
static const double FIRST_REPORT_SECONDS = 0.5;
static const double REPORT_SECONDS = 0.1;

static void push_module_function(lua_State *L, const char *module, const char *name) {
  lua_getglobal(L, "require");
  lua_pushstring(L, module);
  lua_call(L, 1, 1);
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
}

void nf_lua_fail(lua_State *L, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  luaL_checkstack(L, 3, message);
  push_module_function(L, "nearfield.errors", "locate");
  lua_pushstring(L, message);
  lua_call(L, 1, 1);
  lua_error(L);
  __builtin_unreachable();
}

nf_level nf_lua_level(lua_State *L) {
  const bool chosen = lua_getfield(L, LUA_REGISTRYINDEX, LEVEL_KEY) == LUA_TNUMBER;
  const nf_level level = chosen ? (nf_level)lua_tointeger(L, -1) : nf_level_detect();
  lua_pop(L, 1);
  return level;
}

void nf_lua_set_level(lua_State *L, nf_level level) {
  lua_pushinteger(L, level);
  lua_setfield(L, LUA_REGISTRYINDEX, LEVEL_KEY);
}

typedef struct {
  const char *stage; // NULL clears the bar
  double fraction;
} report;

static int forward_report(lua_State *L) {
  const report *news = lua_touserdata(L, 1);
  push_module_function(L, "nearfield.progress", news->stage ? "show" : "clear");
  lua_pushstring(L, news->stage);
  lua_pushnumber(L, news->fraction);
  lua_call(L, 2, 0);
  return 0;
}

// Protected, because no error may unwind through the engine.
static bool send_report(lua_State *L, report news) {
  if (!lua_checkstack(L, 2))
    return true;
  lua_pushcfunction(L, forward_report);
  lua_pushlightuserdata(L, &news);
  if (lua_pcall(L, 1, 0, 0) == LUA_OK)
    return true;
  lua_pop(L, 1);
  return false;
}

// Our host and the stock interpreter both answer Ctrl-C by hooking every event of the main state.
static bool is_interrupted(lua_State *main_state) {
  return lua_gethookcount(main_state) == 1 &&
         lua_gethookmask(main_state) == (LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT);
}

static bool watch(void *owner, const char *stage, double fraction) {
  nf_lua_call *call = owner;
  if (is_interrupted(call->main_state))
    return false;
  if (!stage)
    return true;
  const double now = omp_get_wtime();
  if (call->next_report == 0)
    call->next_report = now + FIRST_REPORT_SECONDS;
  if (now < call->next_report)
    return true;
  call->next_report = now + REPORT_SECONDS;
  call->reported = true;
  return send_report(call->state, (report){stage, fraction});
}

nf_task *nf_lua_begin(lua_State *L, nf_lua_call *call, const char *name) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  lua_State *main_state = lua_tothread(L, -1);
  lua_pop(L, 1);
  *call = (nf_lua_call){
      .task = {.threads = omp_get_max_threads(),
               .level = nf_lua_level(L),
               .watcher = watch,
               .owner = call},
      .state = L,
      .main_state = main_state,
      .name = name,
  };
  return &call->task;
}

void nf_lua_end(nf_lua_call *call, nf_status status) {
  lua_State *L = call->state;
  if (call->reported && !send_report(L, (report){0}))
    status = NF_CANCELLED;
  if (status == NF_CANCELLED) {
    lua_pushliteral(L, "interrupted!");
    lua_error(L);
  }
  if (status == NF_NO_MEMORY && call->task.message[0] == '\0')
    nf_lua_fail(L, "%s: not enough memory", call->name);
  if (status != NF_OK)
    nf_lua_fail(L, "%s: %s", call->name, call->task.message);
}
