#pragma once

#include <vtb/bulk_memory.hpp>

#include <cstddef>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

namespace vtb {

/// Memory for the nodes of one class. They lie side by side, since they are stepped one after another.
class NodePool {
public:
    explicit NodePool(std::size_t size) : size_(size), blocks_(size, &bulkMemory()) {}

    void* take() {
        if (free_.empty()) return blocks_.allocate(size_);
        void* const place = free_.back();
        free_.pop_back();
        poison(place, false);
        return place;
    }

    void give(void* place) {
        free_.push_back(place);
        poison(place, true);
    }

private:
    void poison([[maybe_unused]] void* place, [[maybe_unused]] bool unusable) const {
#if defined(__SANITIZE_ADDRESS__)
        (unusable ? __asan_poison_memory_region : __asan_unpoison_memory_region)(place, size_);
#endif
    }

    std::size_t size_;
    std::pmr::monotonic_buffer_resource blocks_;
    std::vector<void*> free_;
};

}  // namespace vtb
