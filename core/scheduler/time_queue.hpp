#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

namespace vtb {

/// A priority queue of times that never go back: a 64-way radix heap. The earliest bucket is kept sorted apart, and
/// what its entries will need is prefetched. Equal times come out in no particular order.
class TimeQueue {
public:
    static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

    std::size_t size() const { return size_; }
    /// Makes sure that holding this many entries allocates nothing.
    void reserve(std::size_t entries);

    /// The time must not be before that of the last pop. Both addresses are prefetched shortly before it is due.
    void push(std::int64_t time, const void* record, const void* target) {
        ++size_;
        if (time > nearEnd_) {
            place({time, record, target});
        } else {
            pushNear(time, record);
        }
    }

    /// Looking changes nothing, so an earlier entry can still be pushed.
    std::int64_t earliest() const {
        if (first_ != end_) return near_[first_].time;
        return levels_ != 0 ? buckets_[lowestBucket()].earliest : never;
    }

    /// Returns the earliest entry's record. It must not be empty.
    const void* pop() {
        if (first_ == end_) refill();
        --size_;
        base_ = near_[first_].time;
        return near_[first_++].record;
    }

    void removeIf(const std::function<bool(const void* record)>& unwanted);

private:
    static constexpr unsigned digitBits = 6;
    static constexpr unsigned ways = 1U << digitBits;
    static constexpr unsigned levelCount = 11;
    static constexpr std::uint32_t chunkSize = 21;
    static constexpr std::uint32_t nearWanted = 16;
    static constexpr std::uint32_t nearCapacity = 64;
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    struct Entry {
        std::int64_t time;
        const void* record;
        const void* target;
    };
    /// Buckets share one supply of chunks, so memory follows the number of entries, not the passing of time.
    struct alignas(64) Chunk {
        std::array<Entry, chunkSize> entries;
        std::uint32_t next;
    };
    struct Near {
        std::int64_t time;
        const void* record;
    };
    struct Bucket {
        std::int64_t earliest = never;
        std::uint32_t chunk = none;
        std::uint32_t used = chunkSize;  // of the first chunk; the others are full
    };

    unsigned lowestBucket() const {
        const auto level = static_cast<unsigned>(std::countr_zero(levels_));
        return (level * ways) + static_cast<unsigned>(std::countr_zero(occupied_[level]));
    }

    /// An entry lies at the level of the highest digit in which it differs from the base.
    void place(const Entry& entry) {
        const auto time = static_cast<std::uint64_t>(entry.time);
        const auto level =
            static_cast<unsigned>(63 - std::countl_zero((time ^ static_cast<std::uint64_t>(base_)) | 1U)) / digitBits;
        const auto digit = static_cast<unsigned>(time >> (level * digitBits)) % ways;
        Bucket& bucket = buckets_[(level * ways) + digit];
        if (bucket.used == chunkSize) addChunk(bucket);
        chunks_[bucket.chunk].entries[bucket.used++] = entry;
        bucket.earliest = entry.time < bucket.earliest ? entry.time : bucket.earliest;
        occupied_[level] |= std::uint64_t{1} << digit;
        levels_ |= 1U << level;
    }

    void addChunk(Bucket& bucket) {
        std::uint32_t index = freeChunk_;
        if (index != none) {
            freeChunk_ = chunks_[index].next;
        } else {
            index = static_cast<std::uint32_t>(chunks_.size());
            chunks_.emplace_back();
        }
        chunks_[index].next = bucket.chunk;
        bucket.chunk = index;
        bucket.used = 0;
    }

    void insertSorted(std::int64_t time, const void* record);
    void pushNear(std::int64_t time, const void* record);
    void spill();
    void refill();
    /// Moves a bucket's first chunk to the sorted stretch, and says whether that was all of it.
    bool takeChunk(unsigned index);
    void vacate(unsigned index);
    template <class Visit>
    void drain(unsigned index, Visit visit);

    std::uint32_t first_ = 1;  // near_ is sorted from here to end_; the entry before is a sentinel
    std::uint32_t end_ = 1;
    std::int64_t nearEnd_ = -1;  // the last time that belongs in near_
    std::int64_t base_ = 0;
    std::size_t size_ = 0;
    unsigned levels_ = 0;
    std::uint32_t freeChunk_ = none;
    std::vector<Chunk> chunks_;
    std::array<Near, nearCapacity> near_{};
    std::array<std::uint64_t, levelCount> occupied_{};
    std::array<Bucket, std::size_t{levelCount} * ways> buckets_{};
};

}  // namespace vtb
