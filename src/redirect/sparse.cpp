// cusparseSpMV. No result depends on anything kept from an earlier call. What is kept is a guess at who is faster: a
// matrix's first call goes to the vendor while a kernel surveys its rows, and nobody waits for that.
#include "redirect/kernels.hpp"
#include "redirect/operations.hpp"

#include <plumbline/csr.hpp>

#include <map>

namespace plumbline::redirect {
namespace {

using backend::CsrIndices;

Verdict verdict_on(RowSurvey* survey) {
  if (survey == nullptr || std::atomic_ref(survey->finished) == 0) return Verdict::structure_unknown;
  return std::atomic_ref(survey->irregular) == 0 ? Verdict::replaced : Verdict::structure_irregular;
}

/// The surveys of one GPU's matrices. When it is full it starts afresh.
class Surveys {
 public:
  /// Null for a matrix that is new. Unless `capturing`, it queues the survey if one is due.
  RowSurvey* find(Context& context, const CsrIndices& a, bool capturing) {
    const Key key{a.row_offsets, a.rows, a.entries};
    if (const auto known = known_.find(key); known != known_.end()) {
      auto& [survey, products] = known->second;
      if (!capturing && verdict_on(survey) == Verdict::replaced && ++products % products_per_survey == 0)
        survey_rows(context, a, survey);
      return survey;
    }
    if (capturing) return nullptr;
    if (slots_ == nullptr) {
      const backend::cuda::OutsideCapture outside;
      backend::cuda::check(
          cudaHostAlloc(reinterpret_cast<void**>(&slots_), capacity * sizeof(RowSurvey), cudaHostAllocMapped),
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

RowSurvey* find_survey(Context& context, const CsrIndices& a, bool capturing) {
  static std::mutex mutex;
  static auto& surveys = *new std::map<int, Surveys>;
  const std::scoped_lock lock(mutex);
  return surveys[context.gpu_index()].find(context, a, capturing);
}

template <class T> LateScalar<T> scalar_at(Address address, bool on_gpu) {
  return on_gpu ? LateScalar<T>{pointer_to<T>(address), {}} : LateScalar<T>{nullptr, *pointer_to<T>(address)};
}

/// The CPU device analyses the matrix anew each time.
template <class T> void multiply_on_cpu(const SparseProduct& p, const CsrIndices& a, Scaling<T> scaling) {
  const Device cpu = Device::cpu();
  const CsrMatrix<T> matrix = a.visit([&](const auto* offsets, const auto* columns) {
    return CsrMatrix<T>::view(cpu, a.rows, a.columns, a.entries, offsets, columns, pointer_to<T>(p.values.address),
                              a.base == 0 ? IndexBase::zero : IndexBase::one);
  });
  multiply(matrix, view(cpu, pointer_to<T>(p.x.address), a.columns), view(cpu, pointer_to<T>(p.y.address), a.rows),
           scaling);
}

}  // namespace

Verdict run_sparse(const SparseProduct& product, Device device, bool capturing, bool always) {
  const CsrIndices a{product.y.rows,
                     product.x.rows,
                     product.values.rows,
                     pointer_to<void>(product.offsets.address),
                     pointer_to<void>(product.indices.address),
                     product.indices.element_bytes == sizeof(Index),
                     product.base};
  return with_type(product.element, [&]<class T>(T) {
    const bool late = product.device_scalars && device.is_gpu();
    const auto alpha = scalar_at<T>(product.alpha, late);
    const auto beta = scalar_at<T>(product.beta, late);
    if (!late && alpha.value == T{}) return Verdict::no_faster;
    if (!device.is_gpu()) {
      multiply_on_cpu<T>(product, a, {alpha.value, beta.value});
      return Verdict::replaced;
    }
    if (!always && !may_gain(a, sizeof(T))) return Verdict::no_faster;
    Context& context = context_of(device);
    RowSurvey* survey = always ? nullptr : find_survey(context, a, capturing);
    const Verdict verdict = always ? Verdict::replaced : verdict_on(survey);
    if (verdict == Verdict::replaced)
      multiply_rows<T>(context, a, pointer_to<T>(product.values.address), alpha, pointer_to<T>(product.x.address), beta,
                       pointer_to<T>(product.y.address), survey);
    return verdict;
  });
}

}  // namespace plumbline::redirect
