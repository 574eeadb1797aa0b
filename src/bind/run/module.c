// nearfield.native.run: workers and programs, with the files and the database that studies need.
#include "bind/run/module.h"
#include "run/files.h"
#include "run/watch.h"
#include "run/worker.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  lua_State *state;
  int *line, *timer;
} worker_call;

// No error may leave this call: the frames above it are the parent's.
static void call_body(void *context, int line, int timer) {
  const worker_call *call = context;
  lua_State *L = call->state;
  *call->line = line;
  *call->timer = timer;
  lua_sethook(L, NULL, 0, 0);
  lua_pushvalue(L, 1);
  lua_insert(L, -3);
  if (lua_pcall(L, 2, 0, 0) == LUA_OK)
    return;
  size_t length = 0;
  const char *message = lua_tolstring(L, -1, &length);
  nf_descriptor_write(line, "!", 1);
  nf_descriptor_write(line, message, length);
}

static int start_worker(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  const double grace = luaL_checknumber(L, 2);
  const int unshared = lua_isnoneornil(L, 3) ? -1 : nf_lua_check_descriptor(L, 3);
  worker_call call = {.state = L};
  call.line = nf_lua_new_descriptor(L);
  call.timer = nf_lua_new_descriptor(L);
  const pid_t keeper = nf_worker_start(call_body, &call, grace, unshared, call.line);
  if (keeper < 0)
    return luaL_fileresult(L, 0, NULL);
  lua_pushinteger(L, keeper);
  lua_pushvalue(L, -3);
  return 2;
}

static pid_t check_keeper(lua_State *L) {
  const lua_Integer keeper = luaL_checkinteger(L, 1);
  luaL_argcheck(L, keeper > 0 && keeper <= INT_MAX, 1, "out of range");
  return (pid_t)keeper;
}

static int stop_worker(lua_State *L) {
  kill(check_keeper(L), SIGTERM);
  return 0;
}

static int reap_worker(lua_State *L) {
  while (waitpid(check_keeper(L), NULL, 0) < 0 && errno == EINTR) {
  }
  return 0;
}

static int set_timer(lua_State *L) {
  lua_pushboolean(L, nf_timer_set(nf_lua_check_descriptor(L, 1), luaL_checknumber(L, 2)));
  return 1;
}

static int execute(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const char *folder = luaL_checkstring(L, 2);
  const char *const logs[] = {luaL_checkstring(L, 3), luaL_checkstring(L, 4)};
  const double timeout = luaL_checknumber(L, 5);
  const double grace = luaL_checknumber(L, 6);
  const size_t count = lua_rawlen(L, 1);
  luaL_argcheck(L, count > 0, 1, "no program");
  char **words = lua_newuserdatauv(L, (count + 1) * sizeof *words, 0);
  for (size_t i = 0; i < count; i++) {
    luaL_argcheck(L, lua_rawgeti(L, 1, (lua_Integer)i + 1) == LUA_TSTRING, 1, "texts expected");
    words[i] = (char *)lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  words[count] = NULL;
  const nf_ending ending = nf_watch_program(words, folder, logs, timeout, grace);
  lua_pushstring(L, nf_ending_name(ending.kind));
  lua_pushinteger(L, ending.code);
  return 2;
}

static int is_stopped(lua_State *L) {
  lua_pushboolean(L, nf_watch_is_stopped(0));
  return 1;
}

static int explain(lua_State *L) {
  const bool is_signal = strcmp(luaL_checkstring(L, 1), nf_ending_name(NF_ENDING_SIGNAL)) == 0;
  const int code = (int)luaL_checkinteger(L, 2);
  lua_pushstring(L, is_signal ? strsignal(code) : strerror(code));
  return 1;
}

static int set_variable(lua_State *L) {
  return luaL_fileresult(L, setenv(luaL_checkstring(L, 1), luaL_checkstring(L, 2), 1) == 0, NULL);
}

static int flush_all(lua_State *L) {
  return luaL_fileresult(L, fflush(NULL) == 0, NULL);
}

static int now(lua_State *L) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  lua_pushnumber(L, (double)time.tv_sec + (double)time.tv_nsec * 1e-9);
  return 1;
}

static int host_name(lua_State *L) {
  char name[HOST_NAME_MAX + 1] = "";
  gethostname(name, HOST_NAME_MAX);
  lua_pushstring(L, name);
  return 1;
}

NF_LUA_MODULE(run) {
  static const luaL_Reg functions[] = {
      {"start_worker", start_worker}, {"stop_worker", stop_worker},
      {"reap_worker", reap_worker},   {"set_timer", set_timer},
      {"execute", execute},           {"is_stopped", is_stopped},
      {"explain", explain},           {"set_variable", set_variable},

      {"flush_all", flush_all},       {"now", now},
      {"host_name", host_name},       {NULL, NULL}};
  luaL_newlib(L, functions);
  luaL_setfuncs(L, nf_lua_descriptor_functions, 0);
  luaL_setfuncs(L, nf_lua_path_functions, 0);
  luaL_setfuncs(L, nf_lua_database_functions, 0);
  return 1;
}
