// As in Lua's io library, a failure returns nil and a message.
#include "bind/io/files.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

static int make_folder(lua_State *L) {
  return luaL_fileresult(L, mkdir(luaL_checkstring(L, 1), 0777) == 0, NULL);
}

static int describe_path(lua_State *L) {
  struct stat about;
  if (stat(luaL_checkstring(L, 1), &about) != 0)
    return luaL_fileresult(L, false, NULL);
  lua_createtable(L, 0, 4);
  const char *kind = S_ISDIR(about.st_mode) ? "folder" : "other";
  lua_pushstring(L, S_ISREG(about.st_mode) ? "file" : kind);
  lua_setfield(L, -2, "kind");
  lua_pushinteger(L, about.st_size);
  lua_setfield(L, -2, "size");
  lua_pushnumber(L, (double)about.st_mtim.tv_sec + 1e-9 * (double)about.st_mtim.tv_nsec);
  lua_setfield(L, -2, "modified");
  lua_pushboolean(L, (about.st_mode & 0111) != 0);
  lua_setfield(L, -2, "is_executable");
  return 1;
}

static void release_listing(void *object) {
  DIR **listing = object;
  if (*listing)
    closedir(*listing);
}

static int list_folder(lua_State *L) {
  static const nf_lua_handle_type LISTING = {"nearfield.listing", sizeof(DIR *), release_listing};
  const char *path = luaL_checkstring(L, 1);
  DIR **listing = nf_lua_new_handle(L, &LISTING);
  lua_toclose(L, -1);
  *listing = opendir(path);
  if (!*listing)
    return luaL_fileresult(L, false, NULL);
  lua_newtable(L);
  lua_Integer count = 0;
  for (const struct dirent *entry = NULL; (entry = readdir(*listing));) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
      continue;
    lua_pushstring(L, entry->d_name);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

const luaL_Reg nf_lua_folder_functions[] = {
    {"mkdir", make_folder}, {"stat", describe_path}, {"list", list_folder}, {NULL, NULL}};
