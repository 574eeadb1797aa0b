// The nearfield program. It finds its modules and hands over to lua/nearfield/cli/main.lua.
#include "host/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <lauxlib.h>
#include <limits.h>
#include <lua.h>
#include <lualib.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  int count;
  char **words;
} command_line;

static int close_folder(lua_State *L) {
  DIR **folder = lua_touserdata(L, 1);
  if (*folder)
    closedir(*folder);
  return 0;
}

// Lua: list(folder) returns the names in a folder, or none if it cannot be read.
static int list_folder(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  DIR **folder = lua_newuserdatauv(L, sizeof(DIR *), 0);
  *folder = NULL;
  lua_newtable(L);
  lua_pushcfunction(L, close_folder);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
  lua_toclose(L, -1);

  lua_newtable(L);
  *folder = opendir(path);
  lua_Integer count = 0;
  for (const struct dirent *entry; *folder && (entry = readdir(*folder));) {
    lua_pushstring(L, entry->d_name);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

static void register_host_module(lua_State *L, const char *program) {
  static const luaL_Reg functions[] = {
      {"protect", nf_interrupt_protect}, {"list", list_folder}, {NULL, NULL}};
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  luaL_newlib(L, functions);
  lua_pushstring(L, program);
  lua_setfield(L, -2, "program");
  lua_pushboolean(L, isatty(STDIN_FILENO));
  lua_setfield(L, -2, "interactive");
  lua_setfield(L, -2, "nearfield.host");
  lua_pop(L, 1);
}

// Puts `templates`, with each "@" replaced by the prefix, at the front of package[field].
static void prepend_path(lua_State *L, const char *field, const char *templates,
                         const char *prefix) {
  lua_getglobal(L, LUA_LOADLIBNAME);
  luaL_gsub(L, templates, "@", prefix);
  lua_getfield(L, -2, field);
  lua_concat(L, 2);
  lua_setfield(L, -2, field);
  lua_pop(L, 1);
}

// The program is PREFIX/bin/nearfield, in the build tree as in an installation.
static void locate_modules(lua_State *L) {
  char path[PATH_MAX];
  if (!realpath("/proc/self/exe", path))
    luaL_error(L, "cannot find the program's own file: %s", strerror(errno));
  register_host_module(L, path);
  for (int level = 0; level < 2; level++) {
    char *slash = strrchr(path, '/');
    if (slash)
      *slash = '\0';
  }
  prepend_path(L, "path", "@/" NF_LUA_DIR "/?.lua;@/" NF_LUA_DIR "/?/init.lua;", path);
  prepend_path(L, "cpath", "@/" NF_MODULE_DIR "/?.so;", path);
}

// By default an idle OpenMP thread spins for milliseconds, which makes every short loop that slow
// when another program has one of the cores. The runtime reads its variable once, as it loads, so
// the user's simulators need not inherit it.
static void load_engine(lua_State *L) {
  static const char SPINS[] = "GOMP_SPINCOUNT";
  const bool ours = !getenv(SPINS) && !getenv("OMP_WAIT_POLICY") && setenv(SPINS, "5000", 0) == 0;
  lua_getglobal(L, "require");
  lua_pushliteral(L, "nearfield.native.base");
  lua_call(L, 1, 0);
  if (ours)
    unsetenv(SPINS);
}

static int protected_main(lua_State *L) {
  const command_line *line = lua_touserdata(L, 1);
  luaL_checkversion(L);
  luaL_openlibs(L);
  nf_interrupt_track_coroutines(L);
  locate_modules(L);
  load_engine(L);

  lua_getglobal(L, "require");
  lua_pushliteral(L, "nearfield.cli.main");
  lua_call(L, 1, 1);
  lua_createtable(L, line->count, 1);
  for (int i = 0; i < line->count; i++) {
    lua_pushstring(L, line->words[i]);
    lua_rawseti(L, -2, i);
  }
  lua_call(L, 1, 1);
  return 1;
}

static int fail(const char *message) {
  (void)fprintf(stderr, "nearfield: %s\n", message ? message : "unknown error");
  return EXIT_FAILURE;
}

// Array arithmetic frees and takes large blocks all the time. Handing each back to the system would
// cost more in page faults than the arithmetic does.
static void keep_freed_memory(void) {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
}

int main(int argc, char **argv) {
  keep_freed_memory();
  lua_State *L = luaL_newstate();
  if (!L)
    return fail("not enough memory");
  command_line line = {argc, argv};
  lua_pushcfunction(L, protected_main);
  lua_pushlightuserdata(L, &line);
  const int status =
      lua_pcall(L, 1, 1, 0) == LUA_OK ? (int)lua_tointeger(L, -1) : fail(lua_tostring(L, -1));
  lua_close(L);
  // A full disk must not pass for success.
  if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout)))
    return fail("could not write to standard output");
  return status;
}
