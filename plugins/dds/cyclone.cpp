#include "cyclone.hpp"

#include <fmt/core.h>
#include <net/if.h>

#include <atomic>
#include <random>

namespace vtb::dds {
namespace {

// Cyclone expands variables in its configuration, and splits it at commas.
const std::string& plainWord(const std::string& word) {
    const bool plain = std::all_of(word.begin(), word.end(), [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
               std::string_view("._-:").find(c) != std::string_view::npos;
    });
    if (!plain) throw Error(fmt::format("'{}' can have only letters, digits and . _ - :", word));
    return word;
}

std::string configurationOf(const Reach& reach) {
    std::string peers;
    for (const std::string& peer : reach.interface.empty() ? std::vector<std::string>{"127.0.0.1"} : reach.peers)
        peers += fmt::format(R"(<Peer Address="{}"/>)", plainWord(peer));
    const bool local = reach.interface.empty();
    return fmt::format(
        R"(<General><Interfaces><NetworkInterface name="{}" multicast="false"/></Interfaces>)"
        "<AllowMulticast>false</AllowMulticast>{}</General>"
        "<Discovery><ExternalDomainId>{}</ExternalDomainId><Tag>{}</Tag><ParticipantIndex>auto</ParticipantIndex>"
        "<MaxAutoParticipantIndex>40</MaxAutoParticipantIndex><SPDPInterval>500ms</SPDPInterval>"
        // Partitions give up on a silent one themselves; an expired lease would lose its messages.
        "<LeaseDuration>60s</LeaseDuration><Peers>{}</Peers></Discovery>"
        R"(<Internal><SocketReceiveBufferSize max="4MiB"/>)"
        R"(<HeartbeatInterval min="2ms" minsched="2ms" max="100ms">5ms</HeartbeatInterval><NackDelay>2ms</NackDelay>)"
        "<AckDelay>2ms</AckDelay><WriterLingerDuration>200ms</WriterLingerDuration></Internal>",
        local ? "lo" : plainWord(reach.interface),
        local ? "<MaxMessageSize>65500B</MaxMessageSize><FragmentSize>64000B</FragmentSize>" : "", reach.domain,
        plainWord(reach.tag), peers);
}

std::uint32_t operationFor(WireType::Element element) {
    constexpr std::uint32_t sequence = std::uint32_t{DDS_OP_ADR} | std::uint32_t{DDS_OP_TYPE_SEQ};
    switch (element) {
        case WireType::Element::Real: return sequence | std::uint32_t{DDS_OP_SUBTYPE_8BY} | DDS_OP_FLAG_FP;
        case WireType::Element::Integer: return sequence | std::uint32_t{DDS_OP_SUBTYPE_8BY} | DDS_OP_FLAG_SGN;
        case WireType::Element::Boolean: return sequence | std::uint32_t{DDS_OP_SUBTYPE_BLN};
        default: return sequence | std::uint32_t{DDS_OP_SUBTYPE_1BY};
    }
}

}  // namespace

std::int32_t checked(std::int32_t result, std::string_view doing) {
    if (result < 0) throw Error(fmt::format("DDS cannot {}: {}", doing, dds_strretcode(result)), ErrorCode::RunFailed);
    return result;
}

void checkReach(const Reach& reach) {
    configurationOf(reach);
}

std::string uniqueTag() {
    std::random_device random;
    return fmt::format("run-{:08x}{:08x}", random(), random());
}

// Each has a domain of its own inside the process, so that simulations share no settings.
Participant::Participant(const Reach& reach) {
    if (!reach.interface.empty() && if_nametoindex(reach.interface.c_str()) == 0) {
        throw Error(fmt::format("this machine has no network interface '{}'; 'ip link' lists those that it has",
                                reach.interface),
                    ErrorCode::RunFailed);
    }
    static std::atomic<dds_domainid_t> next = 1000;
    const dds_domainid_t inner = next++;
    domain_ = {dds_create_domain(inner, configurationOf(reach).c_str()),
               fmt::format("start on the interface '{}', which must be up and have an IPv4 address, and have fewer "
                           "than 40 processes in the domain",
                           reach.interface.empty() ? "lo" : reach.interface)};
    participant_ = {dds_create_participant(inner, nullptr, nullptr), "join its domain"};
}

Qos qosOf(const Quality& quality) {
    Qos qos(dds_create_qos(), &dds_delete_qos);
    const dds_history_kind_t history = quality.depth == 0 ? DDS_HISTORY_KEEP_ALL : DDS_HISTORY_KEEP_LAST;
    dds_qset_reliability(qos.get(), quality.reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT,
                         DDS_MSECS(500));
    dds_qset_durability(qos.get(), quality.durable ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
    dds_qset_history(qos.get(), history, std::max(quality.depth, 1));
    dds_qset_durability_service(qos.get(), 0, history, std::max(quality.depth, 1), DDS_LENGTH_UNLIMITED,
                                DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED);
    if (quality.deadline != Duration()) dds_qset_deadline(qos.get(), quality.deadline.ns);
    dds_qset_ignorelocal(qos.get(), DDS_IGNORELOCAL_PARTICIPANT);
    return qos;
}

WireType::Element WireType::elementOf(const Type& type) {
    if (type.kind == Kind::Boolean) return Element::Boolean;
    return type.kind == Kind::Integer ? Element::Integer : Element::Real;
}

// The program that idlc would make: a list of member ids, then each member's own steps, then the key.
Handle WireType::makeTopic(const Participant& participant, const std::string& topic) const {
    constexpr std::uint32_t address = DDS_OP_ADR;
    constexpr std::uint32_t text = address | std::uint32_t{DDS_OP_TYPE_STR};
    std::vector<std::array<std::uint32_t, 3>> members{
        {1, text | DDS_OP_FLAG_KEY | DDS_OP_FLAG_MU, offsetof(Sample::Head, source)},
        {2, address | std::uint32_t{DDS_OP_TYPE_8BY} | DDS_OP_FLAG_SGN, offsetof(Sample::Head, time)},
        {3, text, offsetof(Sample::Head, units)}};
    std::uint32_t size = sizeof(Sample::Head);
    for (const Sequence& sequence : sequences) {
        members.push_back({sequence.id, operationFor(sequence.element), size});
        size += sizeof(dds_sequence_t);
    }
    const auto listLength = static_cast<std::uint32_t>(2 + (2 * members.size()));
    std::vector<std::uint32_t> steps{DDS_OP_PLC};
    for (std::uint32_t i = 0; i < members.size(); ++i)
        steps.insert(steps.end(), {std::uint32_t{DDS_OP_PLM} | (listLength + (3 * i) - (1 + (2 * i))), members[i][0]});
    steps.push_back(DDS_OP_RTS);
    for (const auto& [id, operation, offset] : members) steps.insert(steps.end(), {operation, offset, DDS_OP_RTS});
    const dds_key_descriptor_t key{"source", static_cast<std::uint32_t>(steps.size()), 0};
    steps.insert(steps.end(), {std::uint32_t{DDS_OP_KOF} | 1U, listLength});
    const dds_topic_descriptor_t descriptor{size,       alignof(Sample::Head), 0, 1, name.c_str(), &key,
                                            listLength, steps.data(),          ""};
    return {dds_create_topic(*participant, &descriptor, topic.c_str(), nullptr, nullptr),
            fmt::format("make the topic '{}'", topic)};
}

Sample::Sample(const WireType& type)
    : sequences_(type.sequences), memory_(dds_alloc(sizeof(Head) + (sequences_.size() * sizeof(dds_sequence_t)))) {}

Sample::~Sample() {
    for (std::size_t i = 0; i < sequences_.size(); ++i) {
        if (sequenceAt(i)._release) dds_free(sequenceAt(i)._buffer);
    }
    dds_free(head().source);
    dds_free(head().units);
    dds_free(memory_);
}

void Sample::lend(std::size_t sequence, const void* data, std::size_t bytes) {
    const auto length = static_cast<std::uint32_t>(bytes / sequences_[sequence].elementSize());
    sequenceAt(sequence) = {length, length, static_cast<std::uint8_t*>(const_cast<void*>(data)), false};
}

bool Sample::write(const Handle& writer, const std::string& source, Time time, const std::string& units) {
    head() = {const_cast<char*>(source.c_str()), time.ns, const_cast<char*>(units.c_str())};
    const dds_return_t result = dds_write(*writer, memory_);
    head() = {};
    return result != DDS_RETCODE_TIMEOUT && checked(result, "send") == DDS_RETCODE_OK;
}

bool Sample::take(dds_entity_t reader) {
    dds_sample_info_t info{};
    do {
        // Cyclone leaves a missing member as it finds it.
        for (std::size_t i = 0; i < sequences_.size(); ++i) sequenceAt(i)._length = 0;
        dds_free(std::exchange(head().units, nullptr));
        if (dds_take(reader, &memory_, &info, 1, 1) <= 0) return false;
    } while (!info.valid_data);
    return true;
}

std::span<const std::uint8_t> Sample::bytes(std::size_t sequence) const {
    return {sequenceAt(sequence)._buffer, sequenceAt(sequence)._length * sequences_[sequence].elementSize()};
}

struct Broadcast::State {
    State(const Reach& reach, const std::string& name) : participant(reach), topic(type.makeTopic(participant, name)) {}

    WireType type{"vtb_value::Bytes", {{WireType::firstSequenceId}}};
    Participant participant;
    Handle topic;
    Qos qos = qosOf({.depth = 0});
    Handle reader{dds_create_reader(*participant, *topic, qos.get(), nullptr), "make a reader"};
    Handle writer{dds_create_writer(*participant, *topic, qos.get(), nullptr), "make a writer"};
    Handle unread{dds_create_readcondition(*reader, DDS_ANY_STATE), "watch a reader"};
    Handle waiter{dds_create_waitset(*participant), "watch a reader"};
    std::string source = uniqueTag();
    Sample outgoing{type};
    Sample incoming{type};
};

Broadcast::Broadcast(const Reach& reach, const std::string& topic) : state_(std::make_unique<State>(reach, topic)) {
    checked(dds_waitset_attach(*state_->waiter, *state_->unread, 0), "watch a reader");
}

Broadcast::~Broadcast() = default;

bool Broadcast::send(std::string_view message) {
    state_->outgoing.lend(0, message.data(), message.size());
    return state_->outgoing.write(state_->writer, state_->source, {}, "");
}

std::optional<std::string_view> Broadcast::receive(std::chrono::milliseconds timeout) {
    if (!state_->incoming.take(*state_->reader)) {
        if (timeout.count() <= 0) return {};
        dds_waitset_wait(*state_->waiter, nullptr, 0, DDS_MSECS(timeout.count()));
        if (!state_->incoming.take(*state_->reader)) return {};
    }
    const std::span<const std::uint8_t> bytes = state_->incoming.bytes(0);
    return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

void Broadcast::flush(std::chrono::milliseconds timeout) {
    dds_wait_for_acks(*state_->writer, DDS_MSECS(timeout.count()));
}

}  // namespace vtb::dds
