#include "time_queue.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace vtb {

void TimeQueue::reserve(std::size_t entries) {
    // Each bucket wastes at most one chunk, and one more is being emptied.
    const std::size_t needed = (entries / chunkSize) + std::min(entries, buckets_.size()) + 2;
    if (needed > chunks_.capacity()) chunks_.reserve(needed + (needed / 2));
}

inline void TimeQueue::vacate(unsigned index) {
    buckets_[index] = {};
    const unsigned level = index / ways;
    occupied_[level] &= ~(std::uint64_t{1} << (index % ways));
    if (occupied_[level] == 0) levels_ &= ~(1U << level);
}

template <class Visit>
void TimeQueue::drain(unsigned index, Visit visit) {
    const Bucket bucket = buckets_[index];
    vacate(index);
    std::uint32_t count = bucket.used;
    for (std::uint32_t chunk = bucket.chunk; chunk != none; count = chunkSize) {
        const std::uint32_t next = chunks_[chunk].next;
        for (std::size_t line = 0; next != none && line < sizeof(Chunk); line += 64) {
            __builtin_prefetch(reinterpret_cast<const char*>(&chunks_[next]) + line);
        }
        for (std::uint32_t i = 0; i < count; ++i) visit(Entry(chunks_[chunk].entries[i]));
        chunks_[chunk].next = std::exchange(freeChunk_, chunk);
        chunk = next;
    }
}

// What lies before first_ has been popped, so it is no later than the new time and ends the search.
inline void TimeQueue::insertSorted(std::int64_t time, const void* record) {
    std::uint32_t at = end_++;
    for (; near_[at - 1].time > time; --at) near_[at] = near_[at - 1];
    near_[at] = {time, record};
}

void TimeQueue::spill() {
    for (; first_ != end_; ++first_) place({near_[first_].time, near_[first_].record, near_[first_].record});
    nearEnd_ = -1;
}

void TimeQueue::pushNear(std::int64_t time, const void* record) {
    if (end_ == nearCapacity) {
        // A burst has landed in the sorted stretch, where inserting is slow: spread it over the buckets again.
        spill();
        place({time, record, record});
    } else {
        insertSorted(time, record);
    }
}

void TimeQueue::refill() {
    first_ = end_ = 1;
    unsigned index = lowestBucket();
    base_ = buckets_[index].earliest;
    while (index >= ways && chunks_[buckets_[index].chunk].next != none) {
        drain(index, [this](const Entry& entry) { place(entry); });
        index = lowestBucket();
    }
    // Thinly filled neighbours come along, so that their prefetches overlap.
    const unsigned level = index / ways;
    const std::int64_t width = std::int64_t{1} << (level * digitBits);
    do {
        nearEnd_ = buckets_[index].earliest | (width - 1);
        if (!takeChunk(index)) {
            nearEnd_ = -1;  // more of this very time remain, so the stretch can take no later one
            return;
        }
        if (occupied_[level] == 0) return;
        index = lowestBucket();
    } while (end_ <= nearWanted && chunks_[buckets_[index].chunk].next == none);
}

inline bool TimeQueue::takeChunk(unsigned index) {
    Bucket& bucket = buckets_[index];
    Chunk& chunk = chunks_[bucket.chunk];
    for (const Entry& entry : std::span(chunk.entries).first(bucket.used)) {
        __builtin_prefetch(entry.record);
        for (int line = 0; line < 3; ++line)
            __builtin_prefetch(static_cast<const char*>(entry.target) + (std::ptrdiff_t{64} * line));
        insertSorted(entry.time, entry.record);
    }
    bucket.used = chunkSize;
    bucket.chunk = std::exchange(chunk.next, std::exchange(freeChunk_, bucket.chunk));
    if (bucket.chunk != none) return false;
    vacate(index);
    return true;
}

void TimeQueue::removeIf(const std::function<bool(const void*)>& unwanted) {
    spill();
    for (unsigned index = 0; index < buckets_.size(); ++index) {
        if (buckets_[index].chunk == none) continue;
        drain(index, [&](const Entry& entry) {
            if (unwanted(entry.record)) {
                --size_;
            } else {
                place(entry);
            }
        });
    }
}

}  // namespace vtb
