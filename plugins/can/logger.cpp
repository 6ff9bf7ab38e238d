#include "candump.hpp"
#include "classes.hpp"
#include "controller.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/files.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>
#include <boost/crc.hpp>

#include <filesystem>

namespace vtb::can {
namespace {

std::uint32_t continueChecksum(std::uint32_t checksum, std::string_view bytes) {
    boost::crc_optimal<32, 0x04C11DB7> crc(checksum);
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

/// Its state says how many bytes the run has logged so far, which is all that rewinding and resuming need.
class Logger final : public Controller {
public:
    static void describe(Class<Logger>& c) {
        c.help("Writes the frames of a bus to a file, each stamped at the end of its last EOF bit. It acknowledges.");
        c.parameter("file", &Logger::name_, "A candump log; or, if it ends in .pcapng, a capture for Wireshark")
            .outputFile()
            .fixed()
            .required();
        c.parameter("interface", &Logger::interface_, "What the file calls the bus").fixed();
        c.parameter("epoch", &Logger::epoch_, "The stamp of time 0, since 1970").atLeast(0).atMost(4e9).fixed();
        c.state("logged", &Logger::logged_, "Bytes of frames so far").hidden().unhashed();
        c.state("checksum", &Logger::checksum_, "Of those bytes").hidden().unhashed();
    }
    void validate() override {
        Controller::validate();
        const auto isPlain = [](char c) { return c > ' ' && c != '#'; };
        if (interface_->empty() || interface_->size() > 15 || !std::ranges::all_of(*interface_, isPlain))
            throw Error("'interface' must be one word of up to 15 ASCII characters, such as can0");
        if (const std::string extension = extensionOf(*name_);
            extension == ".pcap" || extension == ".asc" || extension == ".blf" || extension == ".dbc") {
            throw Error(fmt::format("can.Logger writes no {} files; name a .log or a .pcapng", extension));
        }
        const Node& root = database().root();
        for (Node* node = root.firstChild(); node != nullptr; node = node->nextUnder(root)) {
            if (node == this || dynamic_cast<Controller*>(node) == nullptr) continue;
            if (node->classInfo().findMember("file") != nullptr && isOwnFile(node->get("file").as<std::string>()))
                throw Error(fmt::format("'{}' is also the file of '{}'; log to another", *name_, node->path()));
        }
    }
    void initialize() override {
        capture_ = extensionOf(*name_) == ".pcapng";
        if (mode() == RunMode::Branch) return;
        file_ = std::make_unique<AtomicFile>(*name_);
        if (capture_) file_->write(pcapngHead(*interface_));
        headSize_ = file_->size();
    }
    void restoreState(const PrivateState& /*state*/) override {
        if (!file_ || (*logged_ >= skipped_ && place() <= file_->size())) return;
        if (file_->size() > headSize_) file_->truncate(headSize_);
        skipped_ = *logged_;
        takeEarlierFrames();
    }
    void finish() override {
        if (!file_) return;
        warnIfNeverOnBus();
        const std::unique_ptr<AtomicFile> file = std::move(file_);
        if (mode() == RunMode::Live && file->size() > place()) file->truncate(place());
        file->commit();
    }

private:
    RunMode mode() const { return Simulation::of(*this).mode(); }
    std::size_t place() const { return headSize_ + static_cast<std::size_t>(*logged_ - skipped_); }

    bool isOwnFile(const std::string& other) const {
        std::error_code ignored;
        const auto own = std::filesystem::weakly_canonical(*name_, ignored);
        return !own.empty() && own == std::filesystem::weakly_canonical(other, ignored) &&
               !std::filesystem::is_character_file(own, ignored);
    }

    /// A resumed run carries on the file of the run that was saved, if that is still there.
    void takeEarlierFrames() {
        std::error_code absent;
        if (!std::filesystem::is_regular_file(*name_, absent)) return;
        const std::string old = readFile(*name_);
        if (old.size() < headSize_ + *logged_) return;
        const std::string_view frames = std::string_view(old).substr(headSize_, *logged_);
        if (continueChecksum(0, frames) != *checksum_) return;
        file_->write(frames);
        skipped_ = 0;
    }

    void received(const Message& message) override {
        const Duration stamp = *epoch_ + (message.end - Time());
        const std::string record =
            capture_ ? pcapngPacket(stamp, message.frame) : candumpLine(stamp, *interface_, message.frame);
        // After a rewind the file is ahead, and stays true until a command sets the run on another course.
        if (file_ && (mode() == RunMode::Live || file_->size() < place() + record.size())) {
            if (file_->size() > place()) file_->truncate(place());
            file_->write(record);
        }
        logged_ = *logged_ + std::ssize(record);
        checksum_ = continueChecksum(*checksum_, record);
    }
    void sent(const Message& message) override { received(message); }

    Parameter<std::string> name_;
    Parameter<std::string> interface_{"can0"};
    Parameter<Duration> epoch_;
    State<std::int64_t> logged_;
    State<std::uint32_t> checksum_;
    bool capture_ = false;
    std::unique_ptr<AtomicFile> file_;
    std::size_t headSize_ = 0;
    std::int64_t skipped_ = 0;  // logged before a snapshot, and not in this file
};

}  // namespace

void addLogger(Plugin& plugin) {
    plugin.add<Logger>("Logger");
}

}  // namespace vtb::can
