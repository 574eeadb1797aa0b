#include "host/interrupt.h"

#include <lauxlib.h>
#include <signal.h>
#include <stdbool.h>

// A signal handler takes no context.
static lua_State *running_state;
static volatile sig_atomic_t interrupted;

static int raise_interruption(lua_State *L) {
  lua_pushliteral(L, "interrupted!");
  return lua_error(L);
}

static bool is_library_function(lua_State *L, const char *library, const char *name) {
  const int top = lua_gettop(L);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  const bool same = lua_getfield(L, -1, library) == LUA_TTABLE &&
                    lua_getfield(L, -1, name) == LUA_TFUNCTION && lua_rawequal(L, top, -1);
  lua_settop(L, top);
  return same;
}

// Raises again whenever a protected call fails, but lets __close handlers run to their end.
static void keep_unwinding(lua_State *L, lua_Debug *event) {
  lua_getinfo(L, "fr", event);
  const bool catches = is_library_function(L, "_G", "pcall") ||
                       is_library_function(L, "_G", "xpcall") ||
                       is_library_function(L, "coroutine", "resume");
  if (catches && lua_getlocal(L, event, event->ftransfer) && !lua_toboolean(L, -1))
    raise_interruption(L);
}

static void start_unwinding(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, keep_unwinding, LUA_MASKRET, 0);
  raise_interruption(L);
}

// The stock interpreter sets the same mask, which long engine calls watch for.
static void on_interrupt(int signal_number) {
  (void)signal_number;
  interrupted = 1;
  lua_sethook(running_state, start_unwinding,
              LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT, 1);
}

int nf_interrupt_protect(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_settop(L, 2);
  lua_insert(L, 1);
  running_state = L;
  interrupted = 0;

  // Without SA_RESTART, a blocking read ends too.
  const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
  struct sigaction previous;
  sigaction(SIGINT, &action, &previous);
  const int status = lua_pcall(L, 0, 0, 1);
  sigaction(SIGINT, &previous, NULL);
  lua_sethook(L, NULL, 0, 0);

  lua_pushstring(L, interrupted ? "interrupted" : status == LUA_OK ? "ok" : "error");
  lua_replace(L, 1);
  return lua_gettop(L);
}
