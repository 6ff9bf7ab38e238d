#pragma once

#include <vtb/value.hpp>

#include <cstring>

namespace vtb::fmi {

/// Values in a row of bytes: a call to an isolated FMU, its answer, or what a snapshot keeps.
class Packet {
public:
    Packet() = default;
    explicit Packet(std::string bytes) : bytes_(std::move(bytes)) {}

    template <class T>
        requires std::is_trivially_copyable_v<T>
    Packet& operator<<(const T& plain) {
        bytes_.append(reinterpret_cast<const char*>(&plain), sizeof plain);
        return *this;
    }
    Packet& operator<<(const std::string& text);
    /// Of the types that FMUs have.
    Packet& operator<<(const Value& value);

    /// These throw at the end of the bytes.
    template <class T>
    T take() {
        T plain{};
        std::memcpy(&plain, takeBytes(sizeof plain).data(), sizeof plain);
        return plain;
    }
    std::string takeText() { return std::string(takeBytes(take<std::size_t>())); }
    Value takeValue();

    const std::string& bytes() const { return bytes_; }

private:
    std::string_view takeBytes(std::size_t count);
    template <class Held>
    Value takeArray();

    std::string bytes_;
    std::size_t taken_ = 0;
};

}  // namespace vtb::fmi
