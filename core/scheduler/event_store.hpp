#pragma once

#include "time_queue.hpp"

#include <vtb/component.hpp>

namespace vtb {

/// A pending event. It is data, never a closure, so that a snapshot can hold it.
struct alignas(64) Event {
    Value value;
    Component* target = nullptr;  ///< Null once it is cancelled.
    Component* source = nullptr;
    const Member* member = nullptr;
    std::int64_t ticket = 0;  ///< Rises with each event scheduled; 0 in a free slot.
    Time time;
    std::uint32_t slot = 0;
    std::uint32_t nextFree = 0;
};

/// Holds the pending events, and hands them out in rounds.
class EventStore {
public:
    EventStore() {
        due_.reserve(blockSize);
        round_.reserve(blockSize);
    }

    /// Takes a free slot and queues it. The caller fills in the rest.
    Event& add(Time time, Time now, Component& target) {
        if (free_ == nullptr) grow();
        Event& event = *free_;
        free_ = event.nextFree != noSlot ? &at(event.nextFree) : nullptr;
        event.ticket = ++lastTicket_;
        event.time = time;
        event.target = &target;
        enqueue(event, now);
        return event;
    }
    void enqueue(Event& event, Time now) {
        if (event.time == now) {
            due_.push_back(&event);
        } else {
            queue_.push(event.time.ns, &event, event.target);
        }
    }
    /// For an event that has been taken out with its round.
    void release(Event& event) {
        if (event.target == nullptr) --cancelled_;
        event.ticket = 0;
        event.nextFree = free_ != nullptr ? free_->slot : noSlot;
        free_ = &event;
    }

    /// Null unless it is pending.
    Event* find(EventHandle handle) {
        if (!hasBlock(handle.slot / blockSize)) return nullptr;
        Event& event = at(handle.slot);
        return handle.ticket != 0 && event.ticket == handle.ticket && event.target != nullptr ? &event : nullptr;
    }
    void cancel(Event& event);
    /// Cancels the events for deleted nodes, and forgets deleted sources.
    void forgetDeletedNodes();

    std::int64_t lastTicket() const { return lastTicket_; }
    template <class Visit>
    void forEachPending(Visit visit) const {
        for (const auto& block : made_) {
            for (const Event& event : *block) {
                if (event.ticket != 0 && event.target != nullptr) visit(event);
            }
        }
    }
    /// To restore a snapshot: `clear`, `put` each event where its handle says, then `collectFreeSlots`.
    void clear(std::int64_t lastTicket);
    Event& put(EventHandle handle, Time time, Time now, Component& target);
    void collectFreeSlots();

    std::size_t capacity() const { return made_.size() * blockSize; }
    /// May be the time of a cancelled event.
    Time earliest() const { return {queue_.earliest()}; }
    /// Takes out the earliest event.
    Event& pop() { return *static_cast<Event*>(const_cast<void*>(queue_.pop())); }
    /// Makes the events at `now` due.
    void reach(Time now) {
        while (queue_.earliest() == now.ns) due_.push_back(&pop());
    }
    std::size_t dueCount() const { return due_.size(); }
    /// The events that are due, in their order, cancelled ones among them. Later ones form the next round.
    const std::vector<Event*>& takeRound() {
        round_.clear();
        round_.swap(due_);
        if (round_.size() > 1) sortRound();
        return round_;
    }

private:
    static constexpr std::uint32_t blockSize = 256;
    static constexpr std::uint32_t noSlot = std::numeric_limits<std::uint32_t>::max();

    using Block = std::array<Event, blockSize>;

    bool hasBlock(std::size_t index) const { return index < blocks_.size() && blocks_[index] != nullptr; }
    Event& at(std::uint32_t slot) { return (*blocks_[slot / blockSize])[slot % blockSize]; }
    void grow();
    Block& makeBlock(std::size_t index);
    void sortRound();

    Event* free_ = nullptr;
    std::int64_t lastTicket_ = 0;
    std::size_t cancelled_ = 0;  // still holding a slot
    std::vector<Event*> due_;
    std::vector<Event*> round_;
    std::vector<std::unique_ptr<Block>> made_;
    std::vector<Block*> blocks_;  // by slot; a restored store has only those that its events need
    std::size_t firstGap_ = 0;
    TimeQueue queue_;
};

}  // namespace vtb
