// What Lua's own library cannot ask of the file system, and digests.
#include "bind/run/module.h"
#include "run/files.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

static int resolve(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  char full[PATH_MAX];
  if (!realpath(path, full))
    return luaL_fileresult(L, 0, path);
  lua_pushstring(L, full);
  return 1;
}

static int is_full(lua_State *L) {
  // Root may use the reserved blocks, apart from those that ext4 keeps for itself.
  enum { KEPT_BLOCKS = 4096 };
  struct statvfs disk;
  lua_pushboolean(L, statvfs(luaL_checkstring(L, 1), &disk) == 0 && disk.f_blocks > 0 &&
                         disk.f_bavail == 0 && (geteuid() != 0 || disk.f_bfree <= KEPT_BLOCKS));
  return 1;
}

static int push_digest(lua_State *L, nf_digest digest) {
  lua_pushlstring(L, digest.digits, sizeof digest.digits);
  return 1;
}

static int digest_value(lua_State *L) {
  const nf_array *array = nf_lua_test_array(L, 1);
  size_t count = array ? nf_array_size(array) * nf_type_size(array->type) : 0;
  const void *bytes = array ? array->data : luaL_checklstring(L, 1, &count);
  return push_digest(L, nf_digest_bytes(bytes, count));
}

static int digest_file(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  nf_digest digest;
  if (!nf_digest_file(path, (size_t)luaL_optinteger(L, 2, LUA_MAXINTEGER), &digest))
    return luaL_fileresult(L, 0, path);
  return push_digest(L, digest);
}

const luaL_Reg nf_lua_path_functions[] = {{"resolve", resolve},
                                          {"is_full", is_full},
                                          {"digest", digest_value},
                                          {"digest_file", digest_file},
                                          {NULL, NULL}};
