#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

namespace vtb {

/// Memory for the nodes of one class. They lie side by side, since they are stepped one after another.
class NodePool {
public:
    explicit NodePool(std::size_t size) : size_((size + sizeof(Cell) - 1) / sizeof(Cell)) {}

    void* take() {
        if (!free_.empty()) {
            void* const place = free_.back();
            free_.pop_back();
            poison(place, false);
            return place;
        }
        if (left_ == 0) {
            constexpr std::size_t largestBlock = std::size_t{1} << 16U;
            left_ = std::clamp<std::size_t>(taken_, 1, std::max<std::size_t>(1, largestBlock / size_));
            next_ = blocks_.emplace_back(new Cell[left_ * size_]).get();
        }
        --left_;
        ++taken_;
        next_ += size_;
        return next_ - size_;
    }

    void give(void* place) {
        free_.push_back(place);
        poison(place, true);
    }

private:
    struct alignas(std::max_align_t) Cell {};

    void poison([[maybe_unused]] void* place, [[maybe_unused]] bool unusable) const {
#if defined(__SANITIZE_ADDRESS__)
        (unusable ? __asan_poison_memory_region : __asan_unpoison_memory_region)(place, size_ * sizeof(Cell));
#endif
    }

    std::size_t size_;  // in cells
    std::size_t taken_ = 0;
    std::size_t left_ = 0;
    Cell* next_ = nullptr;
    std::vector<void*> free_;
    std::vector<std::unique_ptr<Cell[]>> blocks_;  // NOLINT(modernize-avoid-c-arrays): left uninitialised
};

}  // namespace vtb
