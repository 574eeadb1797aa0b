#include "host/interrupt.h"

#include <lauxlib.h>
#include <lualib.h>
#include <signal.h>
#include <stdbool.h>

// A signal handler takes no context.
static lua_State *main_state;
static lua_State *volatile running_thread;
static volatile sig_atomic_t interrupted;

static int raise_interruption(lua_State *L) {
  lua_pushliteral(L, "interrupted!");
  return lua_error(L);
}

static bool is_global(lua_State *L, const char *name) {
  lua_getglobal(L, name);
  const bool same = lua_rawequal(L, -2, -1);
  lua_pop(L, 1);
  return same;
}

// Raises again whenever a protected call fails, but lets __close handlers run to their end.
static void keep_unwinding(lua_State *L, lua_Debug *event) {
  lua_getinfo(L, "fr", event);
  const bool catches = is_global(L, "pcall") || is_global(L, "xpcall");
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
  const int every_event = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT;
  lua_sethook(main_state, start_unwinding, every_event, 1);
  lua_State *thread = running_thread;
  if (thread)
    lua_sethook(thread, start_unwinding, every_event, 1);
}

// Calls upvalue 1, which resumes a coroutine: upvalue 2, or else the first argument.
static int call_tracked(lua_State *L) {
  lua_State *thread = lua_tothread(L, lua_upvalueindex(2));
  if (!thread) {
    luaL_checktype(L, 1, LUA_TTHREAD);
    thread = lua_tothread(L, 1);
  }
  const sig_atomic_t already_interrupted = interrupted;
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_State *outer = running_thread;
  running_thread = thread;
  const int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  running_thread = outer;
  if (interrupted && !already_interrupted)
    start_unwinding(L, NULL);
  return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int wrap_tracked(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  lua_getupvalue(L, -1, 1); // where the standard wrap keeps its coroutine
  lua_pushcclosure(L, call_tracked, 2);
  return 1;
}

void nf_interrupt_track_coroutines(lua_State *L) {
  lua_getglobal(L, LUA_COLIBNAME);
  lua_getfield(L, -1, "resume");
  lua_pushcclosure(L, call_tracked, 1);
  lua_setfield(L, -2, "resume");
  lua_getfield(L, -1, "wrap");
  lua_pushcclosure(L, wrap_tracked, 1);
  lua_setfield(L, -2, "wrap");
  lua_pop(L, 1);
}

int nf_interrupt_protect(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_settop(L, 2);
  lua_insert(L, 1);
  main_state = L;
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
