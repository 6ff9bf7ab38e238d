#pragma once

#include <vtb/command.hpp>
#include <vtb/model.hpp>

namespace vtb {

/// Everything that has come into a run from outside.
class Journal {
public:
    struct Entry {
        Time time;
        /// A value that is an array or a record is opaque until a simulation applies it.
        std::vector<Command> batch;
    };
    /// How the recorded run ended.
    struct End {
        Time time;
        std::uint64_t hash = 0;
    };

    /// Throws, with the cause, if it is no journal, or is damaged or of a newer format. One that was cut off is read
    /// up to its last whole record.
    static Journal read(const std::string& file);
    /// Goes by the first bytes of the file.
    static bool recognizes(const std::string& file);

    std::vector<Entry> entries() const;
    int format() const { return format_; }
    /// The version of vtb.
    const std::string& writtenBy() const { return writtenBy_; }
    /// Its name.
    const std::string& model() const { return model_; }
    /// What the recorded run's model was built with.
    const std::vector<Override>& overrides() const { return overrides_; }
    /// When that run was going to stop.
    Time stop() const { return stop_; }
    /// Nothing if that run has failed, or was cut off.
    const std::optional<End>& end() const { return end_; }
    bool isCutOff() const { return cutOff_; }

private:
    friend class Simulation;

    int format_ = 0;
    std::string writtenBy_;
    std::string model_;
    std::string records_;
    std::vector<Override> overrides_;
    Time stop_ = Time::never();
    std::optional<End> end_;
    bool cutOff_ = true;
};

}  // namespace vtb
