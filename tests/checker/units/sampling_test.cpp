// The samples from which an array's type is judged after its call has returned.
#include "mock_gpu.hpp"

namespace plumbline::rules {
namespace {

class KeptSample : public state::Keepsake {
 public:
  template <class T>
  KeptSample(ByteRange range, T value)
      : range_(range), words_(range.size() / sizeof(T), std::bit_cast<std::uint64_t>(value)) {}

  [[nodiscard]] bool is_ready() const override { return true; }
  [[nodiscard]] std::optional<Address> find(ByteRange bytes) const override {
    if (!range_.contains(bytes)) return std::nullopt;
    return reinterpret_cast<Address>(words_.data()) + (bytes.begin - range_.begin);
  }

 private:
  ByteRange range_;
  std::vector<std::uint64_t> words_;
};

class Samples : public MockGpu {
 protected:
  static constexpr Address n = 32;

  Sampling take() { return sampling_for_types(Inspection(call, tracker, {}, {})); }

  std::string headline_for(const Sampling& sampling, const KeptSample& copy) {
    Inspection later(call, tracker, {}, {});
    later.late = later.thorough = true;
    later.kept = &copy;
    Diagnosis diagnosis;
    later.hold = [&](Rule /*rule*/, const Explain& explain) { explain(diagnosis); };
    sampling.judge(later);
    return diagnosis.headline;
  }

  Address vectors = allocate(3 * n);
  Address a = allocate(n * n);
  Call call = call_of("cublasDgemv_v2",
                      {{"m", n}, {"n", n}, {"lda", n}, {"A", a}, {"x", vectors}, {"y", vectors + n * sizeof(double)}});
};

TEST_F(Samples, AreTheStartOfEachArrayThatFitsItsAllocation) {
  EXPECT_EQ(take().ranges, (std::vector<ByteRange>{{a, a + 2048}}));
}

TEST_F(Samples, AreJudgedByTheAllocationOfTheirTime) {
  const Sampling sampling = take();
  tracker.freed(a);
  tracker.allocated({a, a + 24}, state::MemoryKind::device, {});
  EXPECT_EQ(headline_for(sampling, {sampling.ranges.at(0), 0.7}), "");
  EXPECT_EQ(headline_for(sampling, {sampling.ranges.at(0), std::int64_t{7}}),
            "reads A as doubles, but it looks like 64-bit integers");
}

}  // namespace
}  // namespace plumbline::rules
