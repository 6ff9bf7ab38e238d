#pragma once

#include <vtb/journal.hpp>
#include <vtb/log_file.hpp>

/// A journal is a row of records, alike in memory and on disk. docs/snapshots.md has the format.
namespace vtb {

/// References become paths, which hold in any process.
std::string journalRecord(const Database& database, Time time, const std::vector<Command>& batch);
/// Of the first of these records; `Time::never()` if there is none.
Time timeOfRecord(std::string_view records);
std::size_t sizeOfRecord(std::string_view records);
std::vector<Command> batchOfRecord(std::string_view records);
std::size_t countRecords(std::string_view records);

/// Writes a journal as the run goes.
class JournalFile {
public:
    JournalFile(const std::string& file, const std::vector<Override>& overrides, const Model& model);

    /// Adds what it lacks of `records`.
    void update(std::string_view records);
    /// The records have been cut to this size.
    void cut(std::size_t size) { valid_ = std::min(valid_, size); }
    /// The records that it has are no longer kept in memory.
    void forget();
    /// Without `end`, the run has failed or been left, after reaching `reached`.
    void close(const std::optional<Journal::End>& end, Time reached);

private:
    LogFile file_;
    std::string head_;
    std::size_t start_;      // of the records in memory, within the file
    std::size_t valid_ = 0;  // how much of them the file has
};

}  // namespace vtb
