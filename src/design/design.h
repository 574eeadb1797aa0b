// Points that fill the unit cube evenly. Each function fills a row-major matrix.
#ifndef NF_DESIGN_DESIGN_H
#define NF_DESIGN_DESIGN_H

#include "base/array.h"
#include "base/task.h"

enum { NF_SOBOL_DIMENSIONS = 100, NF_SOBOL_BITS = 32 };

// Points `first` onward (from 0) of Sobol's sequence, below 2^NF_SOBOL_BITS. Scrambling is
// Matoušek's, a random triangular matrix and a digital shift, and keeps points off the faces.
void nf_sobol_fill(nf_array *points, uint64_t first, bool is_scrambled, uint64_t seed);

// A Latin hypercube of cell centres, with close points moved apart. The search is cut off after a
// fixed amount of work, so a very large design is hardly better than a random Latin hypercube.
nf_status nf_latin_fill(nf_task *task, nf_array *points, uint64_t seed);

#endif
