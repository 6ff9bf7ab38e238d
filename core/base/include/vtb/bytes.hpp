#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace vtb {

/// Writes private state or a message piece by piece. For a struct that may gain fields, see vtb/packed.hpp.
class ByteWriter {
public:
    template <class T>
    void put(const T& plain) {
        static_assert(std::has_unique_object_representations_v<T> || std::is_floating_point_v<T>,
                      "padding would leak into files");
        bytes.append(reinterpret_cast<const char*>(&plain), sizeof plain);
    }
    /// In as few bytes as it needs.
    void count(std::size_t number);
    void text(std::string_view content) {
        count(content.size());
        bytes += content;
    }

    std::string bytes;
};

/// Throws Error rather than read past the end.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    [[noreturn]] static void refuse();

    std::string_view take(std::size_t size) {
        if (size > rest_.size()) refuse();
        const std::string_view taken(rest_.data(), size);
        rest_.remove_prefix(size);
        return taken;
    }
    template <class T>
    T get() {
        T plain{};
        std::memcpy(static_cast<void*>(&plain), take(sizeof plain).data(), sizeof plain);
        return plain;
    }
    /// An enumeration of one byte that goes up to `last`.
    template <class T>
    T choice(T last) {
        const auto number = get<std::uint8_t>();
        if (number > static_cast<std::uint8_t>(last)) refuse();
        return static_cast<T>(number);
    }
    /// What `ByteWriter::count` has written.
    std::size_t number();
    /// A number of things that follow, each of at least one byte.
    std::size_t count();
    std::string_view text() { return take(count()); }
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
};

}  // namespace vtb
