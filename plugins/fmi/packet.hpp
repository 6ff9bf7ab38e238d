#pragma once

#include <vtb/bytes.hpp>
#include <vtb/packed.hpp>

namespace vtb::fmi {

/// A call to an isolated FMU, or its answer. Both ends are the same build, so structs pass as they lie in memory.
class Packet {
public:
    Packet() = default;
    explicit Packet(std::string bytes) : written_{std::move(bytes)} {}

    template <class T>
        requires std::is_trivially_copyable_v<T>
    Packet& operator<<(const T& plain) {
        written_.bytes.append(reinterpret_cast<const char*>(&plain), sizeof plain);
        return *this;
    }
    Packet& operator<<(const std::string& text) {
        written_.text(text);
        return *this;
    }
    Packet& operator<<(const Value& value) { return *this << packValue(value); }

    /// These throw at the end of the bytes.
    template <class T>
    T take() {
        return read(&ByteReader::get<T>);
    }
    std::string takeText() { return std::string(read(&ByteReader::text)); }
    Value takeValue() { return unpackValue(read(&ByteReader::text), nullptr); }

    const std::string& bytes() const { return written_.bytes; }

private:
    template <class T>
    T read(T (ByteReader::*next)()) {
        ByteReader in(std::string_view(bytes()).substr(taken_));
        T result = (in.*next)();
        taken_ = bytes().size() - in.rest().size();
        return result;
    }

    ByteWriter written_;
    std::size_t taken_ = 0;
};

}  // namespace vtb::fmi
