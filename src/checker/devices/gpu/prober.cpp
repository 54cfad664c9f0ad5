#include "checker/devices/gpu/prober.hpp"

#include <map>

#include "checker/devices/gpu/driver.hpp"
#include "checker/devices/gpu/probe_job.hpp"

namespace plumbline::devices::gpu {
namespace {

using explain::Cells;
using explain::Vector;
using model::Element;

static_assert(sizeof(ProbeTally) == sizeof(explain::Tally));

constexpr const char* probe_source =
#include "probe.ptx.inc"
    ;

/// The part of the GPU's memory that stays reserved between calls.
constexpr std::size_t kept_fraction = 128;

void require(CUresult status) {
  if (status != CUDA_SUCCESS) throw explain::Undecided("the GPU could not run the probes");
}

ProbeJob::Part part_of(Element element) {
  using enum ProbeJob::Part;
  static const std::map<Element, ProbeJob::Part> parts{{Element::i8, i8},   {Element::u8, u8},     {Element::i32, i32},
                                                       {Element::f16, f16}, {Element::bf16, bf16}, {Element::f32, f32},
                                                       {Element::f64, f64}};
  const auto found = parts.find(model::traits(element).part);
  if (found == parts.end()) throw explain::Undecided("the probes do not know its element type");
  return found->second;
}

ProbeJob probe_job(const explain::Pass& pass) {
  const model::Footprint& cells = pass.cells;
  ProbeJob job{.matrix = reinterpret_cast<const void*>(cells.address),
               .rows = cells.rows,
               .columns = cells.columns,
               .leading = cells.column_stride,
               .lower = cells.lower,
               .upper = cells.upper,
               .diagonal = 0,
               .x = nullptr,
               .y = nullptr,
               .floor = pass.floor,
               .part = part_of(pass.element),
               .complex = model::is_complex(pass.element),
               .transposed = pass.transposed,
               .conjugated = pass.conjugated,
               .real_diagonal = pass.real_diagonal};
  if (cells.row_stride == 1) return job;
  std::swap(job.rows, job.columns);
  std::swap(job.lower, job.upper);
  job.leading = cells.row_stride;
  job.transposed = !job.transposed;
  return job;
}

/// Leaves out the lines of the matrix that meet the zeros at the two ends of x: all but one, for a unit vector.
std::span<const explain::Tally> trim(ProbeJob& job, std::span<const explain::Tally> x, Index element_bytes) {
  const auto counts = [](const explain::Tally& tally) { return tally.size != 0; };
  const Index skipped = std::ranges::find_if(x, counts) - x.begin();
  x = x.subspan(skipped);
  while (!x.empty() && !counts(x.back())) x = x.first(x.size() - 1);
  job.matrix = static_cast<const char*>(job.matrix) + skipped * (job.transposed ? 1 : job.leading) * element_bytes;
  (job.transposed ? job.rows : job.columns) = std::ssize(x);
  job.diagonal = job.transposed ? -skipped : skipped;
  return x;
}

class Prober : public explain::Gpu {
 public:
  /// Throws explain::Undecided.
  Prober() {
    CUmodule module = nullptr;
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUdevice& device = properties.location.id;
    std::size_t kept = 0;
    require(DRIVER(cuCtxGetDevice)(&device));
    require(DRIVER(cuDeviceTotalMem)(&kept, device));
    require(DRIVER(cuDeviceGetAttribute)(&processors_, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    require(DRIVER(cuModuleLoadData)(&module, probe_source));
    require(DRIVER(cuModuleGetFunction)(&kernel_, module, "plumbline_probe"));
    require(DRIVER(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING));
    require(DRIVER(cuMemPoolCreate)(&pool_, &properties));
    kept /= kept_fraction;
    require(DRIVER(cuMemPoolSetAttribute)(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept));
  }

  std::optional<Cells> duplicate(const model::Footprint& cells) override {
    const OwnWork own;
    const model::ByteRange range = cells.range();
    Cells copy{cells, allocate(range.size()), this};
    if (!copy.owner) return std::nullopt;
    copy.at.address += reinterpret_cast<Address>(copy.owner.get()) - range.begin;
    move(copy.owner.get(), reinterpret_cast<const void*>(range.begin), range.size());
    require(DRIVER(cuStreamSynchronize)(stream_));
    return copy;
  }

  void accumulate(const explain::Pass& pass, const Vector& whole_x, Vector& y) override {
    ProbeJob job = probe_job(pass);
    const auto x = trim(job, whole_x, pass.cells.element_bytes);
    if (x.empty()) return;
    const OwnWork own;
    const std::shared_ptr<void> vectors = allocate((x.size() + y.size()) * sizeof(ProbeTally));
    if (!vectors) throw explain::Undecided("the GPU has no memory to spare");
    job.y = static_cast<ProbeTally*>(vectors.get());
    job.x = job.y + y.size();
    move(job.x, x.data(), x.size() * sizeof(ProbeTally));
    require(DRIVER(cuMemsetD8Async)(reinterpret_cast<CUdeviceptr>(job.y), 0, y.size() * sizeof(ProbeTally), stream_));
    constexpr int blocks_per_processor = 8;  // About as many as are resident at once.
    void* argument = &job;
    require(DRIVER(cuLaunchKernel)(kernel_, blocks_per_processor * processors_, 1, 1, probe_threads, 1, 1, 0, stream_,
                                   &argument, nullptr));
    Vector product(y.size());
    move(product.data(), job.y, y.size() * sizeof(ProbeTally));
    require(DRIVER(cuStreamSynchronize)(stream_));
    y += product;
  }

 private:
  std::shared_ptr<void> allocate(std::size_t bytes) {
    CUdeviceptr memory = 0;
    if (DRIVER(cuMemAllocFromPoolAsync)(&memory, bytes, pool_, stream_) != CUDA_SUCCESS) return nullptr;
    return {reinterpret_cast<void*>(memory), [this, memory](void*) {
              const OwnWork own;
              DRIVER(cuMemFreeAsync)(memory, stream_);
            }};
  }

  void move(const void* to, const void* from, std::size_t bytes) {
    require(
        DRIVER(cuMemcpyAsync)(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from), bytes, stream_));
  }

  CUfunction kernel_ = nullptr;
  CUstream stream_ = nullptr;
  CUmemoryPool pool_ = nullptr;
  int processors_ = 0;
};

}  // namespace

explain::Gpu* prober() {
  static auto& probers = *new std::map<unsigned long long, std::unique_ptr<Prober>>;
  const OwnWork own;
  unsigned long long context = 0;
  if (DRIVER(cuCtxGetId)(nullptr, &context) != CUDA_SUCCESS) return nullptr;
  const auto [found, is_new] = probers.try_emplace(context);
  try {
    if (is_new) found->second = std::make_unique<Prober>();
  } catch (const explain::Undecided&) {
    return nullptr;  // The operands are copied to the host instead.
  }
  return found->second.get();
}

}  // namespace plumbline::devices::gpu
