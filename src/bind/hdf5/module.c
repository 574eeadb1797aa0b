#include "base/memory.h"
#include "base/numbers.h"
#include "bind/common/bind.h"
#include "hdf5/dataset.h"

#include <string.h>

enum { FILE_ARGUMENT = 1, PATH_ARGUMENT, FIRST, COUNT, STEP, CHOSEN };

static void release_file(void *object) {
  const hid_t *file = object;
  if (*file > 0)
    H5Fclose(*file);
}

static void release_dataset(void *set) {
  nf_hdf5_dataset_release(set);
}

// Names are gathered in C memory, since a Lua error must not unwind through the library.
typedef struct {
  char **names;
  size_t count, capacity;
} name_list;

static void release_names(void *object) {
  name_list *list = object;
  for (size_t i = 0; i < list->count; i++)
    free(list->names[i]);
  free((void *)list->names);
}

static const nf_lua_handle_type HDF5_FILE = {"nearfield.hdf5", sizeof(hid_t), release_file};
static const nf_lua_handle_type DATASET = {"nearfield.hdf5_dataset", sizeof(nf_hdf5_dataset),
                                           release_dataset};
static const nf_lua_handle_type NAMES = {"nearfield.hdf5_names", sizeof(name_list), release_names};

static nf_task *begin(lua_State *L, nf_lua_call *call) {
  lua_getiuservalue(L, FILE_ARGUMENT, 1);
  const char *label = lua_tostring(L, -1);
  lua_pop(L, 1);
  return nf_lua_begin(L, call, label);
}

static hid_t check_file(lua_State *L) {
  return *(hid_t *)nf_lua_check_handle(L, FILE_ARGUMENT, &HDF5_FILE);
}

static int open_file(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  luaL_checkstring(L, 2);
  lua_settop(L, 2);
  hid_t *file = nf_lua_new_handle(L, &HDF5_FILE);
  lua_insert(L, FILE_ARGUMENT);
  lua_setiuservalue(L, FILE_ARGUMENT, 1);
  nf_lua_call call;
  nf_lua_end(&call, nf_hdf5_open(begin(L, &call), path, file));
  lua_settop(L, FILE_ARGUMENT);
  return 1;
}

static H5I_type_t type_of_object(hid_t group, const char *path) {
  const hid_t object = H5Oopen(group, path, H5P_DEFAULT);
  if (object < 0)
    return H5I_BADID;
  const H5I_type_t type = H5Iget_type(object);
  H5Oclose(object);
  return type;
}

static herr_t keep_dataset(hid_t group, const char *name, const H5L_info_t *link, void *object) {
  name_list *list = object;
  const H5I_type_t type = type_of_object(group, name);
  if (type != H5I_DATASET)
    return type == H5I_BADID && link->type == H5L_TYPE_HARD ? -1 : 0;
  char **names =
      (char **)nf_memory_grow((void *)list->names, &list->capacity, list->count + 1, sizeof *names);
  if (!names)
    return -1;
  list->names = names;
  names[list->count] = strdup(name);
  return names[list->count++] ? 0 : -1;
}

// Pushes the datasets in a group, in the order they were made if the file records it; or all below
// it.
static void push_datasets(lua_State *L, const char *path, bool is_deep) {
  const hid_t file = check_file(L);
  name_list *list = nf_lua_new_handle(L, &NAMES);
  herr_t status = -1;
  if (!is_deep)
    status = H5Literate_by_name(file, path, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, keep_dataset,
                                list, H5P_DEFAULT);
  if (status < 0 && list->count == 0)
    status = is_deep ? H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, keep_dataset, list)
                     : H5Literate_by_name(file, path, H5_INDEX_NAME, H5_ITER_INC, NULL,
                                          keep_dataset, list, H5P_DEFAULT);
  nf_lua_call call;
  if (status < 0)
    nf_lua_end(&call, nf_hdf5_fail(begin(L, &call)));
  lua_newtable(L);
  for (size_t i = 0; i < list->count; i++) {
    lua_pushstring(L, list->names[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_remove(L, -2);
}

static int datasets(lua_State *L) {
  push_datasets(L, "/", true);
  return 1;
}

// Pushes the dataset that the arguments name. It is closed when the binding returns.
static nf_hdf5_dataset *push_dataset(lua_State *L) {
  const hid_t file = check_file(L);
  const char *path = luaL_checkstring(L, PATH_ARGUMENT);
  nf_hdf5_dataset *set = nf_lua_new_handle(L, &DATASET);
  lua_toclose(L, -1);
  nf_lua_call call;
  nf_lua_end(&call, nf_hdf5_dataset_open(begin(L, &call), file, path, set));
  return set;
}

static bool is_text(const nf_hdf5_field *field) {
  return field->layout.kind == NF_HDF5_TEXT || field->layout.kind == NF_HDF5_POINTER;
}

static int describe(lua_State *L) {
  const char *path = luaL_checkstring(L, PATH_ARGUMENT);
  const H5I_type_t type = type_of_object(check_file(L), path);
  if (type == H5I_GROUP) {
    lua_newtable(L);
    push_datasets(L, path, false);
    lua_setfield(L, -2, "members");
    return 1;
  }
  if (type != H5I_DATASET)
    return 0;
  const nf_hdf5_dataset *set = push_dataset(L);
  lua_newtable(L);
  lua_newtable(L);
  for (int i = 0; i < set->rank; i++) {
    lua_pushinteger(L, (lua_Integer)nf_size_min(set->shape[i], LUA_MAXINTEGER));
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "shape");
  lua_newtable(L);
  for (size_t j = 0; j < set->field_count; j++) {
    lua_createtable(L, 0, 3);
    lua_pushstring(L, set->fields[j].name);
    lua_setfield(L, -2, "name");
    lua_pushboolean(L, set->fields[j].layout.kind != NF_HDF5_OTHER);
    lua_setfield(L, -2, "is_readable");
    lua_pushboolean(L, is_text(&set->fields[j]));
    lua_setfield(L, -2, "is_text");
    lua_rawseti(L, -2, (lua_Integer)j + 1);
  }
  lua_setfield(L, -2, "fields");
  return 1;
}

// Pushes the chosen fields, with offsets within a row, and then the list of their empty columns.
static nf_hdf5_field *push_columns(lua_State *L, const nf_hdf5_dataset *set, size_t count,
                                   size_t rows) {
  const bool is_matrix = lua_isnil(L, CHOSEN);
  nf_hdf5_field *fields = lua_newuserdatauv(L, count * sizeof *fields, 0);
  lua_newtable(L);
  for (size_t j = 0; j < count; j++) {
    size_t position = 0;
    if (!is_matrix) {
      lua_rawgeti(L, CHOSEN, (lua_Integer)j + 1);
      position = (size_t)lua_tointeger(L, -1) - 1;
      lua_pop(L, 1);
    }
    luaL_argcheck(L, set->field_count > 0 && position / set->field_count < set->width, CHOSEN,
                  "no such column");
    fields[j] = set->fields[position % set->field_count];
    nf_binary_field *layout = &fields[j].layout;
    layout->offset += position / set->field_count * set->value_size;
    nf_type type = NF_NUMBER;
    if (is_text(&fields[j]) && !is_matrix)
      lua_newtable(L);
    else if (nf_binary_type(layout->kind, layout->size, &type))
      layout->values = is_matrix ? nf_lua_new_matrix(L, type, rows, set->width)
                                 : nf_lua_new_vector(L, type, rows);
    else
      luaL_argerror(L, CHOSEN, "a column cannot be read");
    lua_rawseti(L, -2, (lua_Integer)j + 1);
  }
  return fields;
}

// Adds the texts of a block to the list at the top of the stack.
static void add_texts(lua_State *L, const nf_hdf5_dataset *set, const nf_hdf5_field *field,
                      size_t first, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const char *text = set->block + i * set->width * set->value_size + field->layout.offset;
    size_t length = 0;
    if (field->layout.kind == NF_HDF5_POINTER) {
      memcpy((void *)&text, (const void *)text, sizeof(const char *));
      length = text ? strlen(text) : 0;
    } else {
      length = strnlen(text, field->layout.size);
      while (field->is_space_padded && length > 0 && text[length - 1] == ' ')
        length--;
    }
    lua_pushlstring(L, text, length);
    lua_rawseti(L, -2, (lua_Integer)(first + i) + 1);
  }
}

static int read_rows(lua_State *L) {
  lua_settop(L, CHOSEN);
  const size_t first = (size_t)luaL_checkinteger(L, FIRST) - 1;
  const size_t rows = (size_t)luaL_checkinteger(L, COUNT);
  const size_t step = (size_t)luaL_checkinteger(L, STEP);
  const bool is_matrix = lua_isnil(L, CHOSEN);
  const size_t count = is_matrix ? 1 : (size_t)luaL_len(L, CHOSEN);
  nf_hdf5_dataset *set = push_dataset(L);
  luaL_argcheck(L, set->rank == 1 || set->rank == 2, PATH_ARGUMENT, "not a table");
  const nf_hdf5_field *fields = push_columns(L, set, count, rows);
  // The values that a row gives to each column, and the bytes between them.
  const size_t run = is_matrix ? set->width : 1;
  const size_t stride = is_matrix ? set->value_size : set->width * set->value_size;
  const bool is_direct = count == 1 && nf_binary_is_native(&fields->layout, stride);
  nf_lua_call call;
  nf_task *task = begin(L, &call);
  nf_status status = NF_OK;
  for (size_t done = 0, taken = 0; done < rows && status == NF_OK; done += taken) {
    const size_t row = first + done * step;
    taken = nf_size_min(rows - done, nf_size_blocks(set->block_rows - row % set->block_rows, step));
    status = nf_hdf5_dataset_read(task, set, row, taken, step,
                                  is_direct ? fields->layout.values->numbers + done * run : NULL);
    for (size_t j = 0; j < count && !is_direct && status == NF_OK; j++) {
      lua_rawgeti(L, -1, (lua_Integer)j + 1);
      if (is_text(&fields[j]))
        add_texts(L, set, &fields[j], done, taken);
      else
        nf_binary_convert(set->block, taken * run, stride, &fields[j].layout, done * run);
      lua_pop(L, 1);
    }
    if (status == NF_OK)
      status = nf_task_poll(task, "reading", (double)done / (double)rows);
  }
  for (size_t j = 0; j < count && status == NF_OK; j++)
    status = nf_binary_check_range(task, &fields[j].layout, rows * run);
  nf_lua_end(&call, status);
  return 1;
}

NF_LUA_MODULE(hdf5) {
  static const luaL_Reg functions[] = {{"open", open_file},
                                       {"datasets", datasets},
                                       {"describe", describe},
                                       {"read", read_rows},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
