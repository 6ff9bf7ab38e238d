#include "event_store.hpp"

#include <algorithm>

namespace vtb {

EventStore::Block& EventStore::makeBlock(std::size_t index) {
    const auto first = static_cast<std::uint32_t>(index * blockSize);
    Block& block = *made_.emplace_back(std::make_unique<Block>());
    for (std::uint32_t i = 0; i < blockSize; ++i) {
        block[i].slot = first + i;
        block[i].nextFree = i + 1 < blockSize ? first + i + 1 : noSlot;
    }
    if (index >= blocks_.size()) blocks_.resize(index + 1);
    blocks_[index] = &block;
    queue_.reserve(capacity());
    return block;
}

void EventStore::grow() {
    while (hasBlock(firstGap_)) ++firstGap_;
    free_ = makeBlock(firstGap_).data();
}

void EventStore::cancel(Event& event) {
    event.target = nullptr;
    event.value = {};
    // A cancelled event waits for its time, unless so many do that memory would grow with the run.
    if (++cancelled_ < blockSize + (queue_.size() / 2) + due_.size() + round_.size()) return;
    queue_.removeIf([this](const void* record) {
        auto& queued = *static_cast<Event*>(const_cast<void*>(record));
        if (queued.target != nullptr) return false;
        release(queued);
        return true;
    });
}

void EventStore::forgetDeletedNodes() {
    for (const auto& block : made_) {
        for (Event& event : *block) {
            if (event.ticket == 0) continue;
            if (event.source != nullptr && !event.source->isAlive()) event.source = nullptr;
            if (event.target != nullptr && !event.target->isAlive()) cancel(event);
        }
    }
}

void EventStore::clear(std::int64_t lastTicket) {
    *this = EventStore();
    lastTicket_ = lastTicket;
}

Event& EventStore::put(EventHandle handle, Time time, Time now, Component& target) {
    // Slots are added only when all are taken, so there are hardly more than there have been events.
    if (handle.ticket > lastTicket_ || std::int64_t{handle.slot} - blockSize > lastTicket_ || handle.slot > noSlot / 2)
        throw Error("a saved event has never been scheduled");
    if (!hasBlock(handle.slot / blockSize)) makeBlock(handle.slot / blockSize);
    Event& event = at(handle.slot);
    if (event.ticket != 0 || handle.ticket <= 0) throw Error("two saved events claim one place");
    event.ticket = handle.ticket;
    event.time = time;
    event.target = &target;
    enqueue(event, now);
    return event;
}

void EventStore::collectFreeSlots() {
    free_ = nullptr;
    std::ranges::sort(made_, {}, [](const auto& block) { return block->front().slot; });
    for (auto block = made_.rbegin(); block != made_.rend(); ++block) {
        for (auto event = (*block)->rbegin(); event != (*block)->rend(); ++event) {
            if (event->ticket != 0) continue;
            event->nextFree = free_ != nullptr ? free_->slot : noSlot;
            free_ = &*event;
        }
    }
}

// A deleted node has no place in the model any more, so what it scheduled goes last.
void EventStore::sortRound() {
    const auto sourceOf = [](const Event* event) {
        return event->source != nullptr && event->source->isAlive() ? event->source : nullptr;
    };
    std::sort(round_.begin(), round_.end(), [&](const Event* a, const Event* b) {
        const Component* const first = sourceOf(a);
        const Component* const second = sourceOf(b);
        if (first == second) return a->ticket < b->ticket;
        return second == nullptr || (first != nullptr && first->precedes(*second));
    });
}

}  // namespace vtb
