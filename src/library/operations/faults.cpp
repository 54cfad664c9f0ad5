#include "library/operations/faults.hpp"

#include "library/operations/checks.hpp"
#include "library/operations/storage.hpp"

#include <map>

namespace plumbline::detail {
namespace {

using backend::Backend;
using backend::CallNumber;
using backend::FaultRecord;

constexpr const char* queued_earlier = ". This comes from a solve that was queued earlier";

/// Throws the fault of the earliest call. A zero pivot outranks the overflow that it causes.
void throw_first(const FaultRecord& found, const char* origin) {
  constexpr Checks checks("solve");
  if (found.singular != 0 && (found.overflowed == 0 || found.singular <= found.overflowed))
    checks.fail(ErrorCode::singular,
                "T({0}, {0}) is 0, so the triangle is singular; pass Diagonal::unit if its diagonal "
                "stands for ones, or use least_squares(){1}",
                found.zero_pivot, origin);
  if (found.overflowed != 0)
    checks.fail(ErrorCode::non_finite,
                "x overflows, although T and b are finite; scale b down, or use least_squares() if T is nearly "
                "singular{}",
                origin);
}

/// Other threads may look at a record meanwhile.
FaultRecord read(const FaultBox* box, bool clears) {
  if (box == nullptr || box->is_lost()) return {};
  const auto fetch = [clears](CallNumber& call) {
    const std::atomic_ref word(call);
    return clears && word.load() != 0 ? word.exchange(0) : word.load();
  };
  FaultRecord& record = *box->data();
  const CallNumber singular = fetch(record.singular);
  return {singular, singular != 0 ? record.zero_pivot : 0, fetch(record.overflowed)};
}

std::shared_ptr<FaultBox> make_box(Backend& backend) {
  auto box = std::make_shared<FaultBox>(backend, 1, backend::Memory::shared);
  *box->data() = {};
  return box;
}

/// One box for each back end.
class Boxes {
 public:
  std::shared_ptr<FaultBox> open(Backend& backend) {
    std::shared_ptr<FaultBox>& box = boxes_[&backend];
    if (!box || box->is_lost()) box = make_box(backend);
    return box;
  }

  [[nodiscard]] FaultRecord take(Backend& backend) const {
    const auto found = boxes_.find(&backend);
    return read(found == boxes_.end() ? nullptr : found->second.get(), true);
  }

 private:
  std::map<Backend*, std::shared_ptr<FaultBox>> boxes_;
};

/// Through a pointer, since users' destructors may call the library after this thread's own objects are gone.
Boxes& boxes_of_thread() {
  thread_local Boxes* boxes = nullptr;
  struct Closer {
    ~Closer() { delete std::exchange(boxes, nullptr); }
  };
  thread_local const Closer closer;
  if (boxes == nullptr) boxes = new Boxes;
  return *boxes;
}

struct SharedBoxes {
  std::mutex mutex;
  Boxes boxes;
};

/// A graph may run at any later time, so these last as long as the process.
SharedBoxes& boxes_of_graphs() {
  static auto* const shared = new SharedBoxes;
  return *shared;
}

}  // namespace

FaultWatch::FaultWatch(Backend& backend, Reporting reporting) : backend_(backend) {
  static std::atomic<CallNumber> calls = 0;
  if (reporting == Reporting::none) return;
  if (reporting == Reporting::at_once) {
    if (backend.gpu_index() >= 0) box_ = make_box(backend);
  } else if (backend.is_capturing()) {
    const std::scoped_lock lock(boxes_of_graphs().mutex);
    box_ = boxes_of_graphs().boxes.open(backend);
  } else {
    box_ = boxes_of_thread().open(backend);
  }
  watch_ = {box_ ? box_->data() : &on_host_, ++calls, reporting == Reporting::at_once};
}

void FaultWatch::finish() const {
  if (!watch_.is_prompt) return;
  backend_.wait();
  throw_first(*watch_.record, "");
}

void FaultWatch::attach_to(Storage& output) const {
  if (box_ && !watch_.is_prompt) output.set_writer({box_, watch_.call});
}

void throw_pending_fault(Backend& backend) {
  throw_first(boxes_of_thread().take(backend), queued_earlier);
  if (backend.gpu_index() < 0) return;
  const std::scoped_lock lock(boxes_of_graphs().mutex);
  throw_first(boxes_of_graphs().boxes.take(backend), queued_earlier);
}

void wait_for_values(Device device, Storage* storage) {
  device.synchronize();
  if (storage == nullptr) return;
  const auto [box, call] = storage->take_writer();
  FaultRecord found = read(box.get(), false);
  if (found.singular != call) found.singular = 0;
  if (found.overflowed != call) found.overflowed = 0;
  throw_first(found, ". This comes from the solve that wrote these values in another thread");
}

}  // namespace plumbline::detail
