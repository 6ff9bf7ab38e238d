#pragma once

#include <vtb/value.hpp>

#include <array>
#include <atomic>
#include <memory>

namespace vtb {

/// Lets one thread watch a running simulation. Neither side ever waits for the other: frames pass through three
/// buffers, and the simulation makes one only when the last has been asked for.
class View {
public:
    /// A copy of some values, as they stood once everything at one instant had happened.
    struct Frame {
        Time time{-1};  ///< Negative until the first frame is published.
        std::uint64_t events = 0;
        std::vector<Value> values;  ///< One for each of the view's paths; empty for a deleted node.
    };

    const std::vector<std::string>& paths() const { return paths_; }
    /// The newest frame, valid until the next call. Also asks for a fresh one.
    const Frame& latest();

private:
    friend class Simulation;

    static constexpr unsigned fresh = 4;

    struct Source {
        NodeId node;
        std::uint32_t member;
    };

    /// Finds its properties again, after nodes have been made anew.
    void rebind(const class Database& database);
    void publish(const class Database& database, Time time, std::uint64_t events);

    std::vector<std::string> paths_;
    std::vector<Source> sources_;
    std::shared_ptr<std::atomic<bool>> attention_;
    std::atomic<bool> wanted_ = true;
    std::array<Frame, 3> frames_;
    unsigned writing_ = 0;
    std::atomic<unsigned> waiting_ = 1;  // a buffer's index, plus `fresh` if it has not been read
    unsigned reading_ = 2;
};

}  // namespace vtb
