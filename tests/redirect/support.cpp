#include "support.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <random>

namespace scenario {
namespace {

namespace model = plumbline::model;

std::atomic<bool> failed = false;

}  // namespace

void expect(bool holds, Where where) {
  if (holds) return;
  failed = true;
  std::printf("failed at %s:%u, in %s\n", where.file_name(), where.line(), where.function_name());
}

void succeeds(int status, Where where) { expect(status == 0, where); }

int draw(int low, int high) {
  thread_local std::minstd_rand engine(5);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  return low + static_cast<int>(engine() % (high - low + 1));
}

Number draw_number(Element element) {
  const auto part = [] { return (2 * draw(-64, 63) + 1) / 128.0; };
  return {part(), model::is_complex(element) ? part() : 0};
}

Values draw_values(Element element, int count) {
  Values values(count);
  for (Number& value : values) value = draw_number(element);
  return values;
}

Array::Array(Element element, const Values& values, bool on_host)
    : element_(element), count_(values.size()), host_(on_host ? count_ : 0), data_(host_.data()) {
  if (!on_host) succeeds(cudaMalloc(&data_, count_ * model::size_of(element)));
  write(values);
}

Array::~Array() {
  if (host_.empty()) cudaFree(data_);
}

void Array::write(const Values& values) const {
  const std::size_t width = model::size_of(element_);
  std::vector<char> bytes(values.size() * width);
  for (std::size_t i = 0; i < values.size(); ++i) model::store(element_, &bytes[i * width], values[i]);
  succeeds(cudaDeviceSynchronize());
  succeeds(cudaMemcpy(data_, bytes.data(), bytes.size(), cudaMemcpyDefault));
  succeeds(cudaDeviceSynchronize());
}

Values Array::read() const {
  const std::size_t width = model::size_of(element_);
  std::vector<char> bytes(count_ * width);
  succeeds(cudaDeviceSynchronize());
  succeeds(cudaMemcpy(bytes.data(), data_, bytes.size(), cudaMemcpyDefault));
  Values values(count_);
  for (std::size_t i = 0; i < count_; ++i) values[i] = model::load(element_, &bytes[i * width]);
  return values;
}

void Array::expect_values(const Values& wanted, Where where) const {
  const Values found = read();
  const double tolerance = 256 * model::traits(element_).epsilon;
  for (std::size_t i = 0; i < count_; ++i) {
    const bool agrees = model::is_finite(wanted[i])
                            ? std::abs(found[i] - wanted[i]) <= tolerance * (1 + std::abs(wanted[i]))
                            : !model::is_finite(found[i]);
    if (agrees) continue;
    std::printf("element %zu is %s, not %s\n", i, model::to_string(found[i]).c_str(),
                model::to_string(wanted[i]).c_str());
    expect(false, where);
    return;
  }
}

Table::Table(Element element, int height, int width, int leading_dimension)
    : rows(height), columns(width), ld(leading_dimension), cells(height + (width - 1) * std::abs(ld), nan) {
  for (int j = 0; j < columns; ++j)
    for (int i = 0; i < rows; ++i) (*this)(i, j) = draw_number(element);
}

Number Table::of(int op, int i, int j) {
  if (op == 0) return (*this)(i, j);
  return op == 1 ? (*this)(j, i) : std::conj((*this)(j, i));
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  succeeds(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void stall(cudaStream_t stream) {
  succeeds(cudaLaunchHostFunc(stream, [](void*) { usleep(50'000); }, nullptr));
}

cudaGraphExec_t capture(cudaStream_t stream, const std::function<void()>& queue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  succeeds(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue();
  succeeds(cudaStreamEndCapture(stream, &graph));
  succeeds(cudaGraphInstantiate(&executable, graph, 0));
  succeeds(cudaGraphDestroy(graph));
  return executable;
}

}  // namespace scenario

#define SCENARIO(name) \
  std::pair { std::string_view(#name), &scenario::name }

/// Runs the scenarios that are named, or else all of them.
int main(int argc, char** argv) {
  const std::array all{SCENARIO(band_products),      SCENARIO(long_band_product),
                       SCENARIO(additions),          SCENARIO(triangular_solves),
                       SCENARIO(large_solve),        SCENARIO(zero_pivots),
                       SCENARIO(blas_refusals),      SCENARIO(blas_stream_order),
                       SCENARIO(blas_graph),         SCENARIO(threads),
                       SCENARIO(small_calls),        SCENARIO(least_squares),
                       SCENARIO(hard_least_squares), SCENARIO(inner_calls),
                       SCENARIO(sparse_products),    SCENARIO(sparse_iteration),
                       SCENARIO(sparse_rewrites),    SCENARIO(sparse_graph),
                       SCENARIO(sparse_other_forms), SCENARIO(destroyed_streams),
                       SCENARIO(device_reset)};
  int found = 0;
  for (const auto& [name, run] : all) {
    if (argc > 1 && std::find(argv + 1, argv + argc, name) == argv + argc) continue;
    run();
    ++found;
  }
  scenario::expect(found >= argc - 1);
  return scenario::failed ? 1 : 0;
}
