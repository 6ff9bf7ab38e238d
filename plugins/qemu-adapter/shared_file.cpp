#include "shared_file.hpp"

#include <vtb/error.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>

namespace vtb::qemu {
namespace {

constexpr std::size_t pageSize = 4096;

void requireSuccess(bool succeeded) {
    if (succeeded) return;
    throw Error("memory cannot be shared with QEMU: " + std::generic_category().message(errno), ErrorCode::RunFailed);
}

}  // namespace

SharedFile::SharedFile(std::size_t size) : descriptor_(memfd_create("vtb-qemu", MFD_CLOEXEC)), size_(size) {
    requireSuccess(descriptor_ >= 0);
    if (size == 0) return;
    void* const mapped = ftruncate(descriptor_, static_cast<off_t>(size)) == 0
                             ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0)
                             : MAP_FAILED;
    if (mapped == MAP_FAILED) close(descriptor_);
    requireSuccess(mapped != MAP_FAILED);
    data_ = static_cast<std::uint8_t*>(mapped);
}

SharedFile::~SharedFile() {
    if (data_ != nullptr) munmap(data_, size_);
    close(descriptor_);
}

void SharedFile::clear() {
    requireSuccess(fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size_)) ==
                   0);
}

void SharedFile::appendPages(std::string& out) const {
    static constexpr std::array<std::uint8_t, pageSize> zeros{};
    for (off_t at = lseek(descriptor_, 0, SEEK_DATA); at >= 0; at = lseek(descriptor_, at, SEEK_DATA)) {
        const off_t end = lseek(descriptor_, at, SEEK_HOLE);
        requireSuccess(end > at);
        for (; at < end; at += pageSize) {
            if (std::memcmp(data_ + at, zeros.data(), pageSize) == 0) continue;
            const auto number = static_cast<std::uint32_t>(at / pageSize);
            out.append(reinterpret_cast<const char*>(&number), sizeof number);
            out.append(reinterpret_cast<const char*>(data_ + at), pageSize);
        }
    }
    requireSuccess(errno == ENXIO);
}

void SharedFile::setPages(std::string_view pages) {
    clear();
    for (std::uint32_t number = 0; !pages.empty(); pages.remove_prefix(sizeof number + pageSize)) {
        const bool isWhole = pages.size() >= sizeof number + pageSize;
        if (isWhole) std::memcpy(&number, pages.data(), sizeof number);
        if (!isWhole || number >= size_ / pageSize) throw Error("the saved memory does not fit this computer");
        std::memcpy(data_ + (number * pageSize), pages.data() + sizeof number, pageSize);
    }
}

std::string SharedFile::content() const {
    const off_t size = lseek(descriptor_, 0, SEEK_END);
    requireSuccess(size >= 0);
    std::string bytes(static_cast<std::size_t>(size), '\0');
    requireSuccess(pread(descriptor_, bytes.data(), bytes.size(), 0) == size);
    return bytes;
}

void SharedFile::setContent(std::string_view bytes) {
    requireSuccess(ftruncate(descriptor_, 0) == 0 &&
                   pwrite(descriptor_, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()));
}

}  // namespace vtb::qemu
