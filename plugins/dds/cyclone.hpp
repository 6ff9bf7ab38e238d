#pragma once

#include <vtb/dds/dds.hpp>

#include <dds/dds.h>

#include <utility>

/// Cyclone DDS's C interface, with owners, and with types that are described at run time.
namespace vtb::dds {

/// Throws for a negative result, and otherwise returns it.
std::int32_t checked(std::int32_t result, std::string_view doing);

/// Throws if a name in it has characters that a configuration cannot take.
void checkReach(const Reach& reach);

class Handle {
public:
    Handle() = default;
    Handle(dds_entity_t entity, std::string_view doing) : entity_(checked(entity, doing)) {}
    Handle(Handle&& other) noexcept : entity_(std::exchange(other.entity_, 0)) {}
    Handle& operator=(Handle&& other) noexcept {
        const Handle former(std::move(*this));
        entity_ = std::exchange(other.entity_, 0);
        return *this;
    }
    ~Handle() {
        if (entity_ > 0) dds_delete(entity_);
    }

    dds_entity_t operator*() const { return entity_; }

private:
    dds_entity_t entity_ = 0;
};

class Participant {
public:
    explicit Participant(const Reach& reach);
    dds_entity_t operator*() const { return *participant_; }

private:
    Handle domain_;
    Handle participant_;
};

struct Quality {
    bool reliable = true;
    bool durable = false;
    int depth = 1;  ///< 0 keeps all.
    Duration deadline;
};
using Qos = std::unique_ptr<dds_qos_t, void (*)(dds_qos_t*)>;
/// A participant does not hear itself.
Qos qosOf(const Quality& quality);

/// A mutable struct, as 'vtb generate' writes it in IDL: the key `source`, `time`, `units`, and then sequences.
struct WireType {
    enum class Element : std::uint8_t { Real, Integer, Boolean, Octet };
    struct Sequence {
        std::uint32_t id = 0;
        Element element = Element::Octet;

        std::size_t elementSize() const { return element <= Element::Integer ? 8 : 1; }
    };
    static constexpr std::uint32_t firstSequenceId = 4;
    static Element elementOf(const Type& type);

    Handle makeTopic(const Participant& participant, const std::string& topic) const;

    std::string name;
    std::vector<Sequence> sequences;
};

/// One value of a WireType. It either borrows what it sends, or owns what it receives.
class Sample {
public:
    explicit Sample(const WireType& type);
    ~Sample();
    Sample(const Sample&) = delete;
    Sample& operator=(const Sample&) = delete;

    void lend(std::size_t sequence, const void* data, std::size_t bytes);
    /// False if the writer's queue has stayed full.
    bool write(const Handle& writer, const std::string& source, Time time, const std::string& units);

    /// False if there is none. What the sender's version of the type lacks is empty.
    bool take(dds_entity_t reader);
    std::string_view source() const { return head().source != nullptr ? head().source : ""; }
    std::string_view units() const { return head().units != nullptr ? head().units : ""; }
    std::span<const std::uint8_t> bytes(std::size_t sequence) const;

    struct Head {
        char* source;
        std::int64_t time;
        char* units;
    };

private:
    Head& head() const { return *static_cast<Head*>(memory_); }
    dds_sequence_t& sequenceAt(std::size_t index) const {
        return reinterpret_cast<dds_sequence_t*>(&head() + 1)[index];
    }

    std::vector<WireType::Sequence> sequences_;
    void* memory_;
};

}  // namespace vtb::dds
