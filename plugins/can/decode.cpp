// vtb can decode
#include "candump.hpp"
#include "classes.hpp"
#include "j1939.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/can/dbc.hpp>
#include <vtb/command_line.hpp>
#include <vtb/csv.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace vtb::can {
namespace {

struct DecodeArguments {
    std::vector<std::string> databases;
    std::string log;
    std::string out = "-";
    std::optional<std::string> interface;
    bool labels = false;
};

void report(const Diagnostics& warnings) {
    for (const Diagnostic& warning : warnings) fmt::print(stderr, "{}\n", warning.text());
}

void appendValue(std::string& row, const DbcSignal& signal, long double value) {
    if (signal.coding != DbcSignal::Coding::Float && value == std::trunc(value) && std::abs(value) < 0x1p64L) {
        row += (value < 0 ? "-" : "") + std::to_string(static_cast<std::uint64_t>(std::abs(value)));
    } else if (!std::isnan(value)) {
        appendNumber(row, static_cast<double>(value));
    }
}

class Decoder {
public:
    explicit Decoder(const DecodeArguments& arguments) : arguments_(arguments), out_(arguments.out) {
        for (const std::string& file : arguments.databases) {
            Dbc part = Dbc::read(file);
            report(part.warnings);
            std::ranges::move(part.messages, std::back_inserter(dbc_.messages));
        }
        dbc_.index();
    }

    void run() {
        out_.write(arguments_.labels ? "frame,time,message,signal,value,unit,label\n"
                                     : "frame,time,message,signal,value,unit\n");
        readCandump(arguments_.log, warnings_, [&](const LoggedFrame& entry) {
            if (entry.frame.remote || arguments_.interface.value_or(entry.interface) != entry.interface) return;
            ++frames_;
            decode(entry, entry.frame);
            if (const std::optional<Frame> whole = reassemble(transports_[entry.interface], entry.frame))
                decode(entry, *whole);
        });
        out_.commit();
        if (unknown_ != 0) {
            warn(firstUnknown_.line, fmt::format("{} of {} frames have an id that the DBC lacks, such as {:X} here",
                                                 unknown_, frames_, firstUnknown_.frame.id));
        }
        if (frames_ == 0)
            warn(0, "it has no data frames" + (arguments_.interface ? " of " + *arguments_.interface : ""));
        report(warnings_);
    }

private:
    void warn(int line, std::string message) {
        warnings_.push_back({Severity::Warning, {arguments_.log, line}, std::move(message)});
    }

    void decode(const LoggedFrame& entry, const Frame& frame) {
        const DbcMessage* const message = dbc_.find(frame);
        if (message == nullptr) {
            if (!isTransportFrame(frame) && unknown_++ == 0) firstUnknown_ = {.line = entry.line, .frame = frame};
            return;
        }
        if (frame.data.size() < message->length && tooShort_.insert(message).second) {
            warn(entry.line, fmt::format("'{}' has {} bytes instead of {}; signals that do not fit are left out",
                                         message->name, frame.data.size(), message->length));
        }
        std::string head = std::to_string(entry.line) + ',';
        if (entry.stamp) appendSeconds(head, *entry.stamp);
        appendCsvText(head += ',', message->name);
        std::string rows;
        for (std::size_t i = 0; i < message->signals.size(); ++i) {
            if (!message->carries(i, frame.data)) continue;
            const DbcSignal& signal = message->signals[i];
            const std::uint64_t bits = signal.bitsIn(frame.data);
            appendCsvText(rows.append(head) += ',', signal.name);
            appendValue(rows += ',', signal, signal.valueOf(bits));
            appendCsvText(rows += ',', signal.unit);
            if (arguments_.labels) appendCsvText(rows += ',', signal.labelOf(bits));
            rows += '\n';
        }
        out_.write(rows);
    }

    const DecodeArguments& arguments_;
    AtomicFile out_;
    Dbc dbc_;
    Diagnostics warnings_;
    std::map<std::string, std::vector<Transport>> transports_;  // by interface
    std::set<const DbcMessage*> tooShort_;
    std::size_t frames_ = 0;
    std::size_t unknown_ = 0;
    LoggedFrame firstUnknown_;
};

}  // namespace

int runCommand(Runtime& /*runtime*/, const std::vector<std::string>& arguments) {
    const std::string verb = arguments.empty() ? "" : arguments.front();
    if (verb != "decode" && verb != "--help" && verb != "-h")
        throw Error("vtb can has one command: vtb can decode --dbc FILE LOG");
    DecodeArguments given;
    CommandLine line("can decode", "Write the signals of a candump log as CSV, one row for each.");
    line.add("LOG", given.log, "The log, as candump -l writes it");
    line.add("--dbc FILE", given.databases, "What the frames mean; repeats");
    line.add("--interface NAME", given.interface, "Only the frames of this bus, such as can1");
    line.add("--labels", given.labels, "Add a column with the names that value tables give");
    line.add("--out FILE", given.out, "Instead of standard output");
    if (const auto help = line.parse({arguments.begin() + (verb == "decode" ? 1 : 0), arguments.end()})) {
        writeFileAtomically("-", *help);
        return 0;
    }
    if (given.databases.empty()) throw Error("vtb can decode needs --dbc FILE");
    const auto refuseAsOutput = [&](const std::string& input) {
        std::error_code absent;
        if (std::filesystem::equivalent(given.out, input, absent))
            throw Error({input}, "is read, so it cannot be the output too");
    };
    refuseAsOutput(given.log);
    std::ranges::for_each(given.databases, refuseAsOutput);
    Decoder(given).run();
    return 0;
}

}  // namespace vtb::can
