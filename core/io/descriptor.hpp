#pragma once

#include <vtb/error.hpp>

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace vtb {

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    explicit operator bool() const { return number_ >= 0; }
    int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }

private:
    int number_;
};

/// False, with errno, if it fails.
inline bool writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

/// "FILE: what: the reason in errno".
inline Error systemError(const std::string& file, const char* what, ErrorCode code = ErrorCode::BadInput) {
    const int number = errno;
    return {Location{file}, what + (": " + std::generic_category().message(number)), code};
}

}  // namespace vtb
