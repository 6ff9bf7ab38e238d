#include "device.hpp"

namespace vtb::spacewire {
namespace {

/// The ends that are not up to date. It is empty outside a batch, so simulations share nothing through it.
struct MarkedEnds {
    End* first = nullptr;
    End* last = nullptr;
    bool open = false;
};

thread_local MarkedEnds markedEnds;

constexpr unsigned bitOf(End::Job job) {
    return 1U << static_cast<unsigned>(job);
}

}  // namespace

End::Batch::Batch() : outermost_(!std::exchange(markedEnds.open, true)) {}

End::Batch::~Batch() {
    if (!outermost_) return;
    // Some are left only after a failure.
    for (End* end = std::exchange(markedEnds, {}).first; end != nullptr; end = end->nextMarked_) end->marks_ = 0;
}

void End::Batch::finish() const {
    if (!outermost_) return;
    MarkedEnds& marked = markedEnds;
    while (End* const end = marked.first) {
        marked.first = end->nextMarked_;
        const unsigned marks = std::exchange(end->marks_, 0);
        if ((marks & bitOf(Job::Control)) != 0) end->runControl();
        if ((marks & bitOf(Job::Receive)) != 0) end->runReceiver();
        if ((marks & bitOf(Job::Transmit)) != 0) end->runTransmitter();
    }
}

void End::mark(Job job) {
    if (std::exchange(marks_, marks_ | bitOf(job)) != 0) return;
    MarkedEnds& marked = markedEnds;
    nextMarked_ = nullptr;
    (marked.first != nullptr ? marked.last->nextMarked_ : marked.first) = this;
    marked.last = this;
}

}  // namespace vtb::spacewire
