// A grouped convolution is an ordinary one for each group, on dense copies of the group's channels.
#include "kernels/grouped_convolution.h"

#include <algorithm>

#include "suiro/tensor.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Room for one group's columns of a matrix whose columns are those of each group in turn.
template <class T>
class GroupColumns {
 public:
  GroupColumns(int64_t rows, int64_t columns, int64_t groups)
      : rows_(rows),
        stride_(columns),
        width_(columns / groups),
        dense_(dtype_of<T>(), Shape{rows_, width_}) {}

  int64_t width() const { return width_; }
  T* data() { return dense_.data<T>(); }

  const T* load(const T* all, int64_t group) {
    copy_rows(all + group * width_, stride_, data(), width_);
    return data();
  }
  void store(T* all, int64_t group) { copy_rows(data(), width_, all + group * width_, stride_); }

 private:
  void copy_rows(const T* from, int64_t from_stride, T* to, int64_t to_stride) const {
    for (int64_t row = 0; row < rows_; ++row)
      std::copy_n(from + row * from_stride, width_, to + row * to_stride);
  }

  int64_t rows_;
  int64_t stride_;
  int64_t width_;
  Tensor dense_;
};

/// One group's convolution, and its three arrays.
template <class T>
struct Group {
  Group(const Window& whole, int64_t groups, int64_t filters)
      : window(whole),
        input(whole.batch * whole.input_pixels(), whole.channels, groups),
        filter(whole.taps() * whole.channels / groups, filters, groups),
        output(whole.batch * whole.output_pixels(), filters, groups) {
    window.channels = input.width();
  }

  Window window;
  GroupColumns<T> input;
  GroupColumns<T> filter;
  GroupColumns<T> output;
};

}  // namespace

template <class T>
void Grouped<T>::convolve(const T* input, const T* filter, T* output,
                          const Epilogue<T>& epilogue) const {
  if (groups == 1) return kernels::convolve(window, filters, input, filter, output, epilogue);
  Group<T> one(window, groups, filters);
  for (int64_t i = 0; i < groups; ++i) {
    kernels::convolve(one.window, one.output.width(), one.input.load(input, i),
                      one.filter.load(filter, i), one.output.data(),
                      epilogue.from(i * one.output.width()));
    one.output.store(output, i);
  }
}

template <class T>
void Grouped<T>::input_gradient(const T* filter, const T* output_grad, T* input_grad) const {
  if (groups == 1) return convolve_input_gradient(window, filters, filter, output_grad, input_grad);
  Group<T> one(window, groups, filters);
  for (int64_t i = 0; i < groups; ++i) {
    convolve_input_gradient(one.window, one.output.width(), one.filter.load(filter, i),
                            one.output.load(output_grad, i), one.input.data());
    one.input.store(input_grad, i);
  }
}

template <class T>
void Grouped<T>::filter_gradient(const T* input, const T* output_grad, T* filter_grad) const {
  if (groups == 1)
    return convolve_filter_gradient(window, filters, input, output_grad, filter_grad);
  Group<T> one(window, groups, filters);
  for (int64_t i = 0; i < groups; ++i) {
    convolve_filter_gradient(one.window, one.output.width(), one.input.load(input, i),
                             one.output.load(output_grad, i), one.filter.data());
    one.filter.store(filter_grad, i);
  }
}

template struct Grouped<float>;
template struct Grouped<double>;

}  // namespace suiro::kernels
