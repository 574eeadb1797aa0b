// Files, pipes and queues that programs do not inherit, with no buffer for a fork to copy.
#include "bind/run/module.h"
#include "run/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 12, LONGEST_MESSAGE = 1 << 16 };

static void release_descriptor(void *descriptor) {
  nf_descriptor_close(descriptor);
}

static const nf_lua_handle_type DESCRIPTOR = {"nearfield.descriptor", sizeof(int),
                                              release_descriptor};

int *nf_lua_new_descriptor(lua_State *L) {
  int *descriptor = nf_lua_new_handle(L, &DESCRIPTOR);
  *descriptor = -1;
  return descriptor;
}

int nf_lua_check_descriptor(lua_State *L, int index) {
  return *(int *)nf_lua_check_handle(L, index, &DESCRIPTOR);
}

static int open_file(lua_State *L) {
  static const char *const MODES[] = {"read", "append", "new", NULL};
  static const int FLAGS[] = {O_RDONLY, O_RDWR | O_APPEND | O_CREAT,
                              O_RDWR | O_APPEND | O_CREAT | O_EXCL};
  const char *path = luaL_checkstring(L, 1);
  const int flags = FLAGS[luaL_checkoption(L, 2, NULL, MODES)];
  int *file = nf_lua_new_descriptor(L);
  *file = open(path, flags | O_CLOEXEC, 0666);
  return *file >= 0 ? 1 : luaL_fileresult(L, 0, path);
}

static int open_memory(lua_State *L) {
  int *file = nf_lua_new_descriptor(L);
  *file = memfd_create("nearfield", MFD_CLOEXEC);
  return *file >= 0 ? 1 : luaL_fileresult(L, 0, NULL);
}

static int write_text(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 2, &length);
  return luaL_fileresult(L, nf_descriptor_write(nf_lua_check_descriptor(L, 1), text, length), NULL);
}

static int read_file(lua_State *L) {
  const int file = nf_lua_check_descriptor(L, 1);
  off_t offset = luaL_checkinteger(L, 2);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  ssize_t count = 0;
  while ((count = pread(file, luaL_prepbuffsize(&buffer, READ_BYTES), READ_BYTES, offset)) > 0) {
    luaL_addsize(&buffer, (size_t)count);
    offset += count;
  }
  if (count < 0)
    return luaL_fileresult(L, 0, NULL);
  luaL_pushresult(&buffer);
  return 1;
}

static int sync_file(lua_State *L) {
  return luaL_fileresult(L, fsync(nf_lua_check_descriptor(L, 1)) == 0, NULL);
}

static int lock(lua_State *L) {
  const bool done = nf_descriptor_lock(nf_lua_check_descriptor(L, 1), (int)luaL_checkinteger(L, 2),
                                       lua_toboolean(L, 3));
  if (!done && errno != EAGAIN && errno != EACCES)
    return luaL_fileresult(L, 0, NULL);
  lua_pushboolean(L, done);
  return 1;
}

static int is_locked(lua_State *L) {
  lua_pushboolean(
      L, nf_descriptor_is_locked(nf_lua_check_descriptor(L, 1), (int)luaL_checkinteger(L, 2)));
  return 1;
}

static int open_queue(lua_State *L) {
  int *back = nf_lua_new_descriptor(L);
  int *front = nf_lua_new_descriptor(L);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return luaL_fileresult(L, 0, NULL);
  *back = ends[0];
  *front = ends[1];
  return 2;
}

static int close_queue(lua_State *L) {
  shutdown(nf_lua_check_descriptor(L, 1), SHUT_RDWR);
  return 0;
}

static int send_message(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 2, &length);
  luaL_argcheck(L, length <= LONGEST_MESSAGE, 2, "too long");
  const bool sent = send(nf_lua_check_descriptor(L, 1), text, length, MSG_DONTWAIT) >= 0;
  if (!sent && errno != EAGAIN)
    return luaL_fileresult(L, 0, NULL);
  lua_pushboolean(L, sent);
  return 1;
}

static int receive(lua_State *L) {
  char text[LONGEST_MESSAGE];
  const ssize_t count = read(nf_lua_check_descriptor(L, 1), text, sizeof text);
  if (count <= 0)
    return 0;
  lua_pushlstring(L, text, (size_t)count);
  return 1;
}

static int wait_for_any(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const double seconds = fmin(fmax(luaL_checknumber(L, 2), 0), 1e6);
  const int count = (int)lua_rawlen(L, 1);
  struct pollfd *sources = lua_newuserdatauv(L, (size_t)count * sizeof *sources, 0);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, 1, i + 1);
    sources[i] = (struct pollfd){nf_lua_check_descriptor(L, -1), POLLIN, 0};
    lua_pop(L, 1);
  }
  poll(sources, (nfds_t)count, (int)ceil(seconds * 1000));
  lua_newtable(L);
  for (int i = 0; i < count; i++) {
    if (!sources[i].revents)
      continue;
    lua_pushboolean(L, true);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

const luaL_Reg nf_lua_descriptor_functions[] = {{"open", open_file},
                                                {"open_memory", open_memory},
                                                {"write", write_text},
                                                {"read", read_file},
                                                {"sync", sync_file},
                                                {"lock", lock},
                                                {"is_locked", is_locked},
                                                {"open_queue", open_queue},
                                                {"close_queue", close_queue},
                                                {"send", send_message},
                                                {"receive", receive},
                                                {"wait", wait_for_any},
                                                {NULL, NULL}};
