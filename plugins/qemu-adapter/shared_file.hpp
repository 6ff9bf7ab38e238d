#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vtb::qemu {

/// A file in memory, which QEMU inherits. Pages that nobody touches cost nothing.
class SharedFile {
public:
    /// With a size, it is mapped.
    explicit SharedFile(std::size_t size = 0);
    ~SharedFile();
    SharedFile(const SharedFile&) = delete;
    SharedFile& operator=(const SharedFile&) = delete;

    int descriptor() const { return descriptor_; }

    // Of one that is mapped.
    std::uint8_t* data() const { return data_; }
    void clear();
    /// Appends each page that is not all zeros, after its number.
    void appendPages(std::string& out) const;
    /// Makes those pages its whole content. Throws if they do not fit.
    void setPages(std::string_view pages);

    // Of one that is not.
    std::string content() const;
    void setContent(std::string_view bytes);

private:
    int descriptor_;
    std::size_t size_;
    std::uint8_t* data_ = nullptr;
};

}  // namespace vtb::qemu
