// A guess at whether multiply_rows() suits a matrix. The first product goes elsewhere while a kernel surveys the rows,
// and nobody waits for that.
#include "library/cuda/csr/rows.hpp"

#include <map>

namespace plumbline::backend::cuda {
namespace {

/// The surveys of one GPU's matrices. When it is full it starts afresh.
class Surveys {
 public:
  RowSurvey* find(Context& context, const CsrIndices& a, bool capturing) {
    const Key key{a.row_offsets, a.rows, a.entries};
    if (const auto known = known_.find(key); known != known_.end()) {
      auto& [survey, products] = known->second;
      if (!capturing && survey->is_regular() && ++products % products_per_survey == 0) survey_rows(context, a, survey);
      return survey;
    }
    if (capturing) return nullptr;
    if (slots_ == nullptr) {
      const OutsideCapture outside;
      check(cudaHostAlloc(reinterpret_cast<void**>(&slots_), capacity * sizeof(RowSurvey), cudaHostAllocMapped),
            "pin memory");
    }
    if (known_.size() == capacity) known_.clear();
    RowSurvey* survey = slots_ + known_.size();
    *survey = {};
    survey_rows(context, a, survey);
    known_.emplace(key, Known{survey});
    return nullptr;
  }

 private:
  using Key = std::tuple<const void*, Index, Index>;
  struct Known {
    RowSurvey* survey;
    Index products = 0;
  };
  static constexpr std::size_t capacity = 4096;
  /// The program may scatter the columns later, which a product does not notice.
  static constexpr Index products_per_survey = 128;

  std::map<Key, Known> known_;
  RowSurvey* slots_ = nullptr;
};

}  // namespace

RowSurvey* find_survey(Context& context, const CsrIndices& a, bool capturing) {
  static std::mutex mutex;
  static auto& surveys = *new std::map<int, Surveys>;
  const std::scoped_lock lock(mutex);
  return surveys[context.gpu_index()].find(context, a, capturing);
}

}  // namespace plumbline::backend::cuda
