// What the classifier's and the sampler's bindings share.
#ifndef NF_BIND_GP_CLASSIFY_H
#define NF_BIND_GP_CLASSIFY_H

#include "bind/gp/module.h"
#include "classify/labeled.h"

// Reads a table with `covariance`, `sites`, `functions`, `labels` and `constant`, which it keeps
// alive.
nf_labeled nf_lua_check_labeled(lua_State *L, int table);

#endif
