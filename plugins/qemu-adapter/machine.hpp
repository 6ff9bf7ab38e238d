#pragma once

#include "board.hpp"
#include "shared_file.hpp"

#include <vtb/child_process.hpp>

namespace vtb::qemu {

inline constexpr const char* usualProgram = "qemu-system-arm";

struct MachineOptions {
    std::string program = usualProgram;
    std::string firmware;
    int shift = 0;  ///< An instruction takes 2^shift ns.
    std::vector<Range> windows;
    int gdbPort = 0;
    double timeout = 60;  ///< Seconds for which QEMU may show no sign of life.
};

/// Such as "QEMU 7.2.22". Throws, with the cure, if that program is absent or no QEMU.
std::string versionOf(const std::string& program);

/// One QEMU process. Every call that waits for it throws if it has died or hangs.
class Machine {
public:
    /// Returns while QEMU starts. The first call after this must be `awaitStart`.
    Machine(const MachineOptions& options, const Board& board, const SharedFile& ram);

    void awaitStart();
    Channel& channel() const { return *reinterpret_cast<Channel*>(channelFile_.data()); }
    /// With the order that is in the channel. The report is there afterwards.
    Stop run();
    /// This also loads the firmware anew.
    void reset();
    /// Of all but RAM. Nothing if the guest is inside an access that cannot be taken back.
    std::optional<std::string> save();
    void load(std::string_view state);
    /// The first line of what QEMU says as it gives up.
    std::string lastWords() const;

private:
    Stop exchange(Order order);
    void await();
    std::string said() const;
    [[noreturn]] void explainEnd() const;

    std::string program_;
    int gdbPort_;
    double timeout_;
    SharedFile channelFile_{sizeof(Channel)};
    SharedFile stateFile_;
    std::optional<ChildProcess> process_;
    Listening ear_{};
    bool started_ = false;
};

}  // namespace vtb::qemu
