// A snapshot as bytes. docs/snapshots.md has the format.
#include "journal_records.hpp"
#include "snapshot_content.hpp"

#include <vtb/files.hpp>
#include <vtb/plugins.hpp>

#include <fmt/core.h>

#include <set>

namespace vtb {
namespace {

constexpr std::string_view snapshotMark = "vtb snapshot\n";
constexpr std::uint32_t snapshotFormat = 1;

void writeClass(ByteWriter& out, const StoredClass& type) {
    out.text(type.name);
    out.put(type.version);
    out.put(type.isComponent);
    out.put(type.isObserver);
    out.count(type.members.size());
    for (const StoredMember& member : type.members) {
        out.text(member.name);
        out.put(member.storage);
        out.put(member.isInputFile);
        member.schema.write(out);
    }
}

StoredClass readClass(ByteReader& in) {
    StoredClass type{std::string(in.text()), in.get<int>(), in.choice(true), in.choice(true)};
    type.members.resize(in.count());
    for (StoredMember& member : type.members) {
        member = {std::string(in.text()), in.choice(Storage::TwoCopies), in.choice(true), Schema::read(in)};
    }
    return type;
}

void writeLayout(ByteWriter& out, const Layout& layout) {
    out.count(layout.classes.size());
    for (const StoredClass& type : layout.classes) writeClass(out, type);
    out.text(layout.constants);
    out.count(layout.nodes.size());
    for (const StoredNode& node : layout.nodes) {
        for (const std::size_t number :
             {std::size_t{node.parent}, std::size_t{node.type}, node.preparedAs, node.constantsAt})
            out.count(number);
        out.put(node.id);
        out.put(node.derived);
        out.put(node.madeInRun);
    }
}

std::uint32_t indexBelow(ByteReader& in, std::size_t end) {
    const std::size_t index = in.number();
    if (index >= end) ByteReader::refuse();
    return static_cast<std::uint32_t>(index);
}

std::shared_ptr<const Layout> readLayout(ByteReader& in) {
    const auto layout = std::make_shared<Layout>();
    layout->classes.resize(in.count());
    for (StoredClass& type : layout->classes) type = readClass(in);
    layout->constants = in.text();
    layout->nodes.resize(in.count());
    if (layout->nodes.empty()) ByteReader::refuse();
    for (std::size_t i = 0; i < layout->nodes.size(); ++i) {
        StoredNode& node = layout->nodes[i];
        node.parent = indexBelow(in, std::max<std::size_t>(i, 1));
        node.type = indexBelow(in, layout->classes.size());
        node.preparedAs = in.number();
        node.constantsAt = indexBelow(in, layout->constants.size());
        node.id = in.get<NodeId>();
        node.derived = in.choice(true);
        node.madeInRun = in.choice(true);
    }
    return layout;
}

void writeHandle(ByteWriter& out, EventHandle handle) {
    out.put(handle.slot);
    out.put(handle.ticket);
}

EventHandle readHandle(ByteReader& in) {
    return {in.get<std::uint32_t>(), in.get<std::int64_t>()};
}

void writeAgenda(ByteWriter& out, const Agenda& agenda) {
    out.put(agenda.now);
    out.put(agenda.eventCount);
    out.put(agenda.lastTicket);
    out.put(agenda.stopReason.has_value());
    if (agenda.stopReason) out.text(*agenda.stopReason);
    out.count(agenda.events.size());
    for (const Agenda::Pending& event : agenda.events) {
        writeHandle(out, event.handle);
        out.put(event.time);
        out.put(event.source);
        out.put(event.target);
        out.put(event.member);
        writeValue(out, event.value);
    }
    for (const auto* list : {&agenda.runners, &agenda.tasks}) {
        out.count(list->size());
        for (const Agenda::Waiting& each : *list) {
            out.put(each.node);
            out.put(each.time);
            writeHandle(out, each.event);
        }
    }
    out.count(agenda.sampling.size());
    for (const NodeId id : agenda.sampling) out.put(id);
}

Time readTime(ByteReader& in) {
    const auto time = in.get<Time>();
    if (time < Time()) ByteReader::refuse();
    return time;
}

Agenda readAgenda(ByteReader& in) {
    constexpr std::int64_t mostTickets = std::int64_t{1} << 62U;  // the run must be able to count on
    Agenda agenda{readTime(in), in.get<std::uint64_t>(), in.get<std::int64_t>()};
    if (agenda.lastTicket < 0 || agenda.lastTicket > mostTickets) ByteReader::refuse();
    if (in.choice(true)) agenda.stopReason = in.text();
    agenda.events.resize(in.count());
    for (Agenda::Pending& event : agenda.events) {
        event = {readHandle(in),          readTime(in), in.get<NodeId>(), in.get<NodeId>(),
                 in.get<std::uint32_t>(), readValue(in)};
    }
    for (auto* list : {&agenda.runners, &agenda.tasks}) {
        list->resize(in.count());
        for (Agenda::Waiting& each : *list) each = {in.get<NodeId>(), in.get<Time>(), readHandle(in)};
    }
    agenda.sampling.resize(in.count());
    for (NodeId& id : agenda.sampling) id = in.get<NodeId>();
    return agenda;
}

void writeCheckpoint(ByteWriter& out, const Checkpoint& checkpoint) {
    writeLayout(out, *checkpoint.layout);
    out.text(checkpoint.values);
    out.count(checkpoint.privateStates.size());
    for (const auto& [node, state] : checkpoint.privateStates) {
        out.count(node);
        out.put(state.version);
        out.text(state.program);
        out.text(state.bytes);
    }
    writeAgenda(out, checkpoint.agenda);
    out.count(checkpoint.journalAt);
}

std::shared_ptr<const Checkpoint> readCheckpoint(ByteReader& in, std::size_t journalSize) {
    const auto checkpoint = std::make_shared<Checkpoint>(Checkpoint{readLayout(in), std::string(in.text())});
    checkpoint->privateStates.resize(in.count());
    for (auto& [node, state] : checkpoint->privateStates) {
        node = indexBelow(in, checkpoint->layout->nodes.size());
        state = {in.get<int>(), std::string(in.text()), std::string(in.text())};
    }
    checkpoint->agenda = readAgenda(in);
    checkpoint->journalAt = in.number();
    if (checkpoint->journalAt > journalSize) ByteReader::refuse();
    return checkpoint;
}

void writeInputFiles(ByteWriter& out, const Layout& layout) {
    std::set<std::string> seen;
    for (std::size_t node = 0; node < layout.nodes.size(); ++node) {
        if (layout.classOf(node).name == "Include") continue;  // what it holds is compared node by node
        for (const auto& [member, bytes] : layout.constantsOf(node).values) {
            const std::string file(member->isInputFile ? ByteReader(bytes).text() : "");
            const std::optional<std::uint32_t> sum =
                !file.empty() && seen.insert(file).second ? checksumOfFile(file) : std::nullopt;
            if (!sum) continue;
            out.text(layout.pathOf(node) + ":" + member->name);
            out.put(*sum);
        }
    }
    out.text("");
}

/// What lies inside the frame of mark, format, length and checksum.
std::string_view checkedContent(std::string_view bytes, const std::string& file) {
    constexpr std::size_t headSize =
        snapshotMark.size() + sizeof snapshotFormat + sizeof(std::uint64_t) + sizeof(std::uint32_t);
    if (bytes.empty()) throw Error("is empty");
    if (!snapshotMark.starts_with(bytes.substr(0, snapshotMark.size()))) {
        throw Error(Journal::recognizes(file) ? "is a journal, not a snapshot; use --replay" : "is not a vtb snapshot");
    }
    if (bytes.size() < headSize) throw Error("is truncated: not even its header is whole");
    ByteReader in(bytes.substr(snapshotMark.size()));
    if (const auto format = in.get<std::uint32_t>(); format != snapshotFormat) {
        throw Error(
            fmt::format("has format {}, but this vtb reads format {}; use a newer vtb", format, snapshotFormat));
    }
    const auto size = in.get<std::uint64_t>();
    const auto sum = in.get<std::uint32_t>();
    const bool matches = checksum(in.rest()) == sum;
    if (in.rest().size() < size && !matches)
        throw Error(fmt::format("is truncated: it has {} of its {} bytes", bytes.size(), size + headSize));
    if (in.rest().size() != size || !matches) throw Error("is damaged: its content does not match its checksum");
    return in.rest();
}

}  // namespace

std::optional<std::uint32_t> checksumOfFile(const std::string& file) {
    try {
        return checksum(readFile(file));
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string Snapshot::bytes() const {
    const Content& content = *content_;
    ByteWriter body;
    body.text(libraryVersion());
    body.put(content.time);
    body.put(content.stop);
    writeOverrides(body, content.overrides);
    writeInputFiles(body, *content.origin->layout);
    body.text(std::string_view(content.journal).substr(0, content.journalAt));
    body.put(content.hash.has_value());
    if (content.hash) body.put(*content.hash);
    writeCheckpoint(body, *content.origin);
    body.put(content.state != nullptr);
    if (content.state) writeCheckpoint(body, *content.state);

    ByteWriter head{std::string(snapshotMark)};
    head.put(snapshotFormat);
    head.put(std::uint64_t{body.bytes.size()});
    head.put(checksum(body.bytes));
    return std::move(body.bytes.insert(0, head.bytes));
}

Snapshot Snapshot::parse(std::string_view bytes, const std::string& file) {
    const auto content = std::make_shared<Content>();
    try {
        ByteReader in(checkedContent(bytes, file));
        content->file = file;
        content->writtenBy = in.text();
        content->time = readTime(in);
        content->stop = in.get<Time>();
        content->overrides = readOverrides(in);
        for (std::string_view member = in.text(); !member.empty(); member = in.text()) {
            content->inputFiles.push_back({std::string(member), in.get<std::uint32_t>()});
        }
        content->journal = in.text();
        content->journalAt = content->journal.size();
        if (in.choice(true)) content->hash = in.get<std::uint64_t>();
        content->origin = readCheckpoint(in, 0);
        if (in.choice(true)) content->state = readCheckpoint(in, content->journalAt);
        if (content->state && content->state->time() > content->time) ByteReader::refuse();
    } catch (const Error& error) {
        throw Error({file}, error.what());
    }
    return Snapshot(content);
}

Snapshot Snapshot::read(const std::string& file) {
    return parse(readFile(file), file);
}

void Snapshot::save(const std::string& file) const {
    writeFileAtomically(file, bytes());
}

bool Snapshot::recognizes(const std::string& file) {
    return fileStartsWith(file, snapshotMark);
}

Time Snapshot::time() const {
    return content_->time;
}

const std::vector<Override>& Snapshot::overrides() const {
    return content_->overrides;
}

Snapshot::Facts Snapshot::facts() const {
    const Content& content = *content_;
    const Checkpoint& state = content.state ? *content.state : *content.origin;
    std::set<std::string> programs;
    for (const auto& [node, each] : state.privateStates) {
        if (!each.program.empty()) programs.insert(each.program);
    }
    return {snapshotFormat,
            content.writtenBy.empty() ? std::string(libraryVersion()) : content.writtenBy,
            std::string(state.layout->nameOf(0)),
            content.time,
            state.time(),
            state.layout->nodes.size() - 1,
            state.agenda.events.size(),
            countRecords(std::string_view(content.journal).substr(0, content.journalAt)),
            {programs.begin(), programs.end()}};
}

}  // namespace vtb
