// Makes allocations fail and presses Ctrl-C on a timer. It is preloaded, to stand before the
// engine's allocator, and is also a Lua module.
#include <dlfcn.h>
#include <errno.h>
#include <lauxlib.h>
#include <lua.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

typedef enum { NONE, ENGINE, USERDATA, LUA } pool;

// No test may fill the machine.
static const size_t LARGEST_BLOCK = 64 << 20;
static const time_t HANG_SECONDS = 20;

static lua_State *state;
static lua_Alloc lua_allocator;
static pool failing;
static long fails_at;
static atomic_long counted;
static atomic_size_t refused_bytes;
static bool fails_retry;
static volatile sig_atomic_t pressed;

static bool fails(pool from, size_t bytes) {
  if (bytes > LARGEST_BLOCK) {
    refused_bytes = bytes;
    return true;
  }
  return from == failing && ++counted == fails_at;
}

// OpenMP and BLAS end the process when they get no memory.
static bool engine_fails(void *caller, size_t bytes) {
  Dl_info about;
  return (failing == ENGINE || bytes > LARGEST_BLOCK) && dladdr(caller, &about) &&
         strstr(about.dli_fname, "/nearfield/native/") && fails(ENGINE, bytes);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED int posix_memalign(void **block, size_t alignment, size_t bytes) {
  if (engine_fails(__builtin_return_address(0), bytes))
    return ENOMEM;
  *block = aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
  return *block ? 0 : ENOMEM;
}

EXPORTED void *reallocarray(void *block, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) ||
      engine_fails(__builtin_return_address(0), bytes))
    return NULL;
  return realloc(block, bytes);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// After a failure Lua collects its garbage and asks again. For a new block, `old` is its type.
static void *allocate(void *context, void *block, size_t old, size_t bytes) {
  if (bytes > (block ? old : 0)) {
    const bool is_retry = fails_retry;
    const bool is_userdata = !block && old == LUA_TUSERDATA;
    fails_retry = !is_retry && fails(is_userdata && failing != LUA ? USERDATA : LUA, bytes);
    if (is_retry || fails_retry)
      return NULL;
  }
  return lua_allocator(context, block, old, bytes);
}

static void interrupt(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, NULL, 0, 0);
  luaL_error(L, "interrupted!");
}

static void on_timer(int signal_number) {
  (void)signal_number;
  if (pressed)
    abort();
  pressed = 1;
  lua_sethook(state, interrupt, LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT, 1);
}

// Lua: call(body, seconds, pool, n) calls `body` with the pool's n-th allocation failing, and
// presses Ctrl-C after so much processor time. It returns whether the call ended well, its error,
// the pool's allocations, whether Ctrl-C was pressed, and the size of a block too large to try.
static int call(lua_State *L) {
  static const char *const POOLS[] = {"none", "engine", "userdata", "lua", NULL};
  const long microseconds = (long)(1e6 * luaL_checknumber(L, 2));
  const pool chosen = (pool)luaL_checkoption(L, 3, "none", POOLS);
  fails_at = (long)luaL_optinteger(L, 4, 0);
  counted = 0;
  refused_bytes = 0;
  pressed = 0;
  lua_settop(L, 1);
  const struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000},
                                  .it_interval = {HANG_SECONDS, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, NULL);
  failing = chosen;
  const int status = lua_pcall(L, 0, 1, 0);
  failing = NONE;
  fails_retry = false;
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
  lua_sethook(L, NULL, 0, 0);
  lua_pushboolean(L, status == LUA_OK);
  lua_insert(L, 1);
  lua_pushinteger(L, counted);
  lua_pushboolean(L, pressed);
  lua_pushnumber(L, (double)refused_bytes);
  return 5;
}

EXPORTED int luaopen_faults(lua_State *L) {
  unsetenv("LD_PRELOAD");
  state = L;
  void *context = NULL;
  lua_allocator = lua_getallocf(L, &context);
  lua_setallocf(L, allocate, context);
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
  lua_pushcfunction(L, call);
  return 1;
}
