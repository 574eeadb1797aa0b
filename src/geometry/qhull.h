// One run of Qhull, which prints nothing and reports failure as a status.
#ifndef NF_GEOMETRY_QHULL_H
#define NF_GEOMETRY_QHULL_H

#include "base/task.h"

#include <libqhull_r/qhull_ra.h>

typedef nf_status (*nf_qhull_reader)(void *context, qhT *qh);

// Hands the result to `read`. The points must be centred, of about unit size, and not flat.
// NF_INVALID, at once, if the facets would be too many for the dimension.
nf_status nf_qhull_run(nf_task *task, double *points, size_t count, size_t dimension, bool delaunay,
                       nf_qhull_reader read, void *context);

// Writes the points moved to the centre of their box, and scaled so that each axis spans -1 to 1
// or, if `alike`, so that the longest does. `frame` receives the centre and then the half-widths.
void nf_points_normalize(const double *points, size_t count, size_t dimension, bool alike,
                         double *frame, double *normalized);

#endif
