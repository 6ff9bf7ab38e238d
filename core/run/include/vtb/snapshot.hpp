#pragma once

#include <vtb/model.hpp>

namespace vtb {

/// A whole simulation at one time: the latest state that every node could save, and the journal up to that time. It
/// never changes, is cheap to copy, and can be handed to any thread.
class Snapshot {
public:
    struct Facts {
        int format = 0;
        std::string writtenBy;  ///< The version of vtb.
        std::string model;
        Time time;
        Time stateTime;  ///< Earlier than `time` if resuming must run again from there.
        std::size_t nodes = 0;
        std::size_t events = 0;
        std::size_t commands = 0;
        std::vector<std::string> programs;  ///< Those whose own state is inside.
    };

    /// Both throw, with the cause, if it is no snapshot, or is damaged, cut off or of a newer format.
    static Snapshot read(const std::string& file);
    /// `file` is what messages call it.
    static Snapshot parse(std::string_view bytes, const std::string& file);
    /// Goes by the first bytes of the file.
    static bool recognizes(const std::string& file);

    std::string bytes() const;
    /// The file is replaced atomically.
    void save(const std::string& file) const;

    Time time() const;
    /// What its model was built with. A model must be built with the same to resume it.
    const std::vector<Override>& overrides() const;
    Facts facts() const;

private:
    friend class Simulation;
    struct Content;

    explicit Snapshot(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

    std::shared_ptr<const Content> content_;
};

}  // namespace vtb
