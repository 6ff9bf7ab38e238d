#include <vtb/bulk_memory.hpp>

#include <sys/mman.h>

#include <new>

namespace vtb {
namespace {

class BulkMemory final : public std::pmr::memory_resource {
    static constexpr std::size_t hugePage = std::size_t{2} << 20U;

    static std::align_val_t alignmentFor(std::size_t bytes, std::size_t alignment) {
        return std::align_val_t{bytes >= hugePage ? hugePage : alignment};
    }
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        void* const block = ::operator new(bytes, alignmentFor(bytes, alignment));
        if (bytes >= hugePage) madvise(block, bytes / hugePage * hugePage, MADV_HUGEPAGE);
        return block;
    }
    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        ::operator delete(block, alignmentFor(bytes, alignment));
    }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource& bulkMemory() {
    static auto* const memory = new BulkMemory;  // never destroyed, as static databases may outlive it
    return *memory;
}

}  // namespace vtb
