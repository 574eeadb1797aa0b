#include "geometry/edges.h"
#include "geometry/mesh.h"

// The cosine of 135 degrees.
static const double BLUNT = -0.7071;

static bool is_blunt(const double *points, const uint32_t *corners, uint32_t apex) {
  const double *at = points + 2 * (size_t)corners[apex];
  const double *a = points + 2 * (size_t)corners[(apex + 1) % 3];
  const double *b = points + 2 * (size_t)corners[(apex + 2) % 3];
  const double to_a = atan2(a[1] - at[1], a[0] - at[0]), to_b = atan2(b[1] - at[1], b[0] - at[0]);
  return cos(to_a - to_b) < BLUNT;
}

// Each pair in `exposed` is a triangle and the corner that faces the outside.
static nf_status peel(nf_mesh *mesh, const double *points, uint8_t *on_rim, nf_edges *exposed) {
  for (size_t triangle = 0; triangle < mesh->count; triangle++) {
    const uint32_t *corners = nf_mesh_corners(mesh, triangle);
    for (int i = 0; i < 3; i++) {
      if (corners[i] != NF_FAR)
        continue;
      on_rim[corners[(i + 1) % 3]] = true;
      const uint32_t side = nf_mesh_across(mesh, triangle)[i];
      NF_TRY(nf_edges_add(exposed, side >> 2, side & 3));
    }
  }
  for (size_t next = 0; next < exposed->count; next++) {
    const uint32_t triangle = exposed->pairs[next].row, apex = exposed->pairs[next].item;
    uint32_t *corners = nf_mesh_corners(mesh, triangle);
    if (!nf_triangle_is_real(corners) || on_rim[corners[apex]] || !is_blunt(points, corners, apex))
      continue;
    on_rim[corners[apex]] = true;
    corners[apex] = NF_FAR;
    for (uint32_t turn = 1; turn < 3; turn++) {
      const uint32_t side = nf_mesh_across(mesh, triangle)[(apex + turn) % 3];
      NF_TRY(nf_edges_add(exposed, side >> 2, side & 3));
    }
  }
  return NF_OK;
}

nf_status nf_mesh_peel(nf_mesh *mesh, const double *points, size_t count) {
  uint8_t *on_rim = nf_memory_zeroed(count, 1);
  nf_edges exposed = {0};
  const nf_status status = on_rim ? peel(mesh, points, on_rim, &exposed) : NF_NO_MEMORY;
  free(on_rim);
  free(exposed.pairs);
  return status;
}
