#include "journal_records.hpp"
#include "packing.hpp"

#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/snapshot.hpp>

#include <fmt/core.h>

namespace vtb {
namespace {

constexpr std::string_view journalMark = "vtb journal\n";
constexpr std::uint32_t journalFormat = 1;
/// The length, its checksum, and the content's checksum. With the first, damage cannot pass for a cut.
constexpr std::size_t frameSize = 12;

enum class RecordKind : std::uint8_t { Head, Batch, End, Failure };

std::string framed(std::string_view content) {
    if (content.size() > std::numeric_limits<std::uint32_t>::max())
        throw Error("a batch of commands is larger than the limit of 4 GiB");
    ByteWriter out;
    out.put(static_cast<std::uint32_t>(content.size()));
    out.put(checksum(out.bytes));
    out.put(checksum(content));
    return out.bytes.append(content);
}

std::string_view contentOf(std::string_view records) {
    ByteReader in(records);
    const auto size = in.get<std::uint32_t>();
    in.take(frameSize - sizeof size);
    return in.take(size);
}

/// Whether a whole record starts here. Throws if one is damaged.
bool startsWithRecord(std::string_view rest, std::size_t number) {
    // A machine that loses power can leave zeros at the end of a file.
    if (rest.size() < frameSize || rest.find_first_not_of('\0') == std::string_view::npos) return false;
    ByteReader in(rest);
    const auto size = in.get<std::uint32_t>();
    const bool sizeHolds = in.get<std::uint32_t>() == checksum(rest.substr(0, sizeof size));
    if (sizeHolds && size > rest.size() - frameSize) return false;
    if (sizeHolds && in.get<std::uint32_t>() == checksum(contentOf(rest))) return true;
    throw Error(fmt::format("is damaged: record {} does not match its checksum", number));
}

Value portable(const Database& database, const Value& value) {
    const bool isList = value.kind() == Kind::Array && value.type().element->kind == Kind::Reference;
    if (value.kind() != Kind::Reference && !isList) return value;
    return database.format(Member{.refersTo = [](const Node&) { return true; }}, value);
}

}  // namespace

std::string journalRecord(const Database& database, Time time, const std::vector<Command>& batch) {
    ByteWriter out;
    out.put(RecordKind::Batch);
    out.put(time);
    out.count(batch.size());
    for (const Command& command : batch) {
        out.put(command.action);
        out.text(command.path);
        writeValue(out, portable(database, command.value));
        out.count(command.attributes.size());
        for (const Attribute& attribute : command.attributes) {
            out.text(attribute.name);
            out.text(attribute.text);
        }
    }
    return framed(out.bytes);
}

Time timeOfRecord(std::string_view records) {
    if (records.empty()) return Time::never();
    ByteReader in(contentOf(records));
    in.get<RecordKind>();
    return in.get<Time>();
}

std::size_t sizeOfRecord(std::string_view records) {
    return frameSize + contentOf(records).size();
}

std::vector<Command> batchOfRecord(std::string_view records) {
    ByteReader in(contentOf(records));
    in.take(sizeof(RecordKind) + sizeof(Time));
    std::vector<Command> batch(in.count());
    for (Command& command : batch) {
        command.action = in.choice(Command::Action::Remove);
        command.path = in.text();
        command.value = readValue(in);
        command.attributes.resize(in.count());
        for (Attribute& attribute : command.attributes) attribute = {std::string(in.text()), std::string(in.text())};
    }
    return batch;
}

std::size_t countRecords(std::string_view records) {
    std::size_t count = 0;
    for (; !records.empty(); ++count) records.remove_prefix(sizeOfRecord(records));
    return count;
}

bool Journal::recognizes(const std::string& file) {
    return fileStartsWith(file, journalMark);
}

Journal Journal::read(const std::string& file) {
    const std::string bytes = readFile(file);
    Journal journal;
    try {
        const bool isStart = bytes.size() < journalMark.size() + sizeof journalFormat &&
                             journalMark.starts_with(bytes.substr(0, journalMark.size()));
        if (isStart) throw Error("is cut off before its first record");
        if (!bytes.starts_with(journalMark))
            throw Error(Snapshot::recognizes(file) ? "is a snapshot, not a journal; use --resume"
                                                   : "is not a vtb journal");
        ByteReader in(std::string_view(bytes).substr(journalMark.size()));
        if (const auto format = in.get<std::uint32_t>(); format != journalFormat) {
            throw Error(
                fmt::format("has format {}, but this vtb reads format {}; use a newer vtb", format, journalFormat));
        }
        journal.format_ = journalFormat;
        std::size_t number = 0;
        for (; journal.cutOff_ && startsWithRecord(in.rest(), number + 1); ++number) {
            const std::string_view record = in.take(sizeOfRecord(in.rest()));
            ByteReader content(contentOf(record));
            const RecordKind kind = content.choice(RecordKind::Failure);
            if (kind == RecordKind::Head) {
                journal.overrides_ = readOverrides(content);
                journal.stop_ = content.get<Time>();
                journal.writtenBy_ = content.text();
                journal.model_ = content.text();
            }
            if (kind == RecordKind::Batch) journal.records_ += record;
            if (kind == RecordKind::End) journal.end_ = {content.get<Time>(), content.get<std::uint64_t>()};
            if (kind == RecordKind::Failure && !content.rest().empty()) journal.stop_ = content.get<Time>();
            journal.cutOff_ = kind < RecordKind::End;
        }
        if (number == 0) throw Error("is cut off before its first record");
        if (!journal.cutOff_ && !in.rest().empty()) throw Error("is damaged: it goes on after its last record");
    } catch (const Error& error) {
        throw Error({file}, error.what());
    }
    return journal;
}

std::vector<Journal::Entry> Journal::entries() const {
    std::vector<Entry> list;
    for (std::string_view rest = records_; !rest.empty(); rest.remove_prefix(sizeOfRecord(rest))) {
        list.push_back({timeOfRecord(rest), batchOfRecord(rest)});
    }
    return list;
}

JournalFile::JournalFile(const std::string& file, const std::vector<Override>& overrides, const Model& model)
    : file_(file) {
    ByteWriter content;
    content.put(RecordKind::Head);
    writeOverrides(content, overrides);
    content.put(model.stop());
    content.text(libraryVersion());
    content.text(model.name());
    ByteWriter head{std::string(journalMark)};
    head.put(journalFormat);
    head_ = head.bytes + framed(content.bytes);
    start_ = head_.size();
}

void JournalFile::update(std::string_view records) {
    if (file_.size() == 0) file_.append(head_);
    if (file_.size() > start_ + valid_) file_.truncate(start_ + valid_);
    if (valid_ < records.size()) file_.append(records.substr(valid_));
    valid_ = records.size();
}

void JournalFile::forget() {
    start_ += std::exchange(valid_, 0);
}

void JournalFile::close(const std::optional<Journal::End>& end, Time reached) {
    ByteWriter content;
    content.put(end ? RecordKind::End : RecordKind::Failure);
    end ? content.put(*end) : content.put(reached);
    file_.append(framed(content.bytes));
    file_.close();
}

}  // namespace vtb
