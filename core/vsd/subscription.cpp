#include <vtb/node.hpp>

#include <fmt/core.h>

namespace vtb {

void Subscriber::leave() {
    if (list_ == nullptr) return;
    Subscriber*& first = list_->first_;
    (next_ != nullptr ? next_ : first)->previous_ = previous_;
    (first == this ? first : previous_->next_) = next_;
    list_ = nullptr;
}

// Not inlined, or GCC takes the marks in notifyEach for dangling pointers.
[[gnu::noinline]] void SubscriberList::insertBefore(Subscriber& subscriber, Subscriber* next) {
    subscriber.leave();
    subscriber.list_ = this;
    subscriber.next_ = next;
    if (first_ == nullptr) {
        first_ = subscriber.previous_ = &subscriber;
        return;
    }
    Subscriber*& backLink = (next != nullptr ? next : first_)->previous_;
    subscriber.previous_ = backLink;
    (next == first_ ? first_ : backLink->next_) = &subscriber;
    backLink = &subscriber;
}

// Two silent entries mark the place and the end, so the walk survives whatever the callbacks do to the list.
void SubscriberList::notifyEach(void* subject) {
    constexpr Subscriber::Callback silent = [](Subscriber&, void*, double) {};
    Subscriber end(silent);
    Subscriber place(silent);
    insertBefore(end, nullptr);
    for (Subscriber* current = first_; current != &end; current = place.next_) {
        insertBefore(place, current->next_);
        current->callback_(*current, subject, Subscriber::noReal);
        if (!end.isListed()) return;
    }
}

namespace {
[[noreturn]] void refuse(const std::string& path, int limit) {
    throw Error(
        fmt::format("subscribers keep notifying one another, {} deep at {}; break the loop with an event", limit, path),
        ErrorCode::RunFailed);
}
}  // namespace

void Subscription::refuseNesting(const Property& subject) {
    refuse(subject.path(), deepestNesting);
}

void Subscription::refuseNesting(const Node& subject) {
    refuse(subject.path(), deepestNesting);
}

}  // namespace vtb
