// nanoflann as a library for neighbors.py, with the dimension fixed at compile time where it can
// be.
#include <nanoflann.hpp>

#include <cstdint>
#include <type_traits>

namespace {

template <int D> struct Cloud {
  const double *points;
  size_t count;

  size_t kdtree_get_point_count() const {
    return count;
  }
  double kdtree_get_pt(size_t row, size_t axis) const {
    return points[row * D + axis];
  }
  template <class Box> bool kdtree_get_bbox(Box &) const {
    return false;
  }
};

struct Job {
  const double *points, *queries;
  size_t dimension, count, query_count, k;
  uint32_t *index;
  double *squares;
};

template <int D> void search(const Job &job) {
  using Metric = std::conditional_t<D <= 4, nanoflann::L2_Simple_Adaptor<double, Cloud<D>>,
                                    nanoflann::L2_Adaptor<double, Cloud<D>>>;
  const Cloud<D> cloud{job.points, job.count};
  const nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud<D>, D> tree(D, cloud, {16});
#pragma omp parallel for schedule(dynamic, 64)
  for (size_t i = 0; i < job.query_count; i++)
    tree.knnSearch(job.queries + i * D, job.k, job.index + i * job.k, job.squares + i * job.k);
}

template <int... D> void search_in_dimension(const Job &job) {
  ((job.dimension == D ? search<D>(job) : void()), ...);
}

} // namespace

extern "C" void knn(const double *points, const double *queries, size_t dimension, size_t count,
                    size_t query_count, size_t k, uint32_t *index, double *squares) {
  search_in_dimension<2, 4, 8, 16, 64>(
      {points, queries, dimension, count, query_count, k, index, squares});
}
