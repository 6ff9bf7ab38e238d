#include "isolation.hpp"

#include "binary.hpp"
#include "packet.hpp"

#include <vtb/child_process.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <sys/stat.h>

namespace vtb::fmi {
namespace {

enum class Request : std::uint8_t {
    Initialize,
    Change,
    Get,
    Set,
    GetReals,
    SetReals,
    Step,
    Update,
    Interval,
    Shift,
    Save,
    Restore,
    Complaint
};
/// Any number of messages come before a result or a failure.
enum class Reply : std::uint8_t { Message, Result, Failure };

constexpr std::array setupTexts{&Setup::name,     &Setup::file,       &Setup::folder, &Setup::library,
                                &Setup::preloads, &Setup::identifier, &Setup::guid};

std::string hostProgram() {
    const std::string own = findProgram(installationFolder() + "/bin/vtb");
    return own.empty() ? "vtb" : own;
}

class Isolated final : public Instance {
public:
    Isolated(const Setup& setup, Logger logger, Duration timeout)
        : child_({.command = {hostProgram(), hostCommand}, .channel = ChildProcess::Channel::Descriptor}),
          logger_(std::move(logger)),
          options_(setup.options) {
        Packet packet;
        packet << setup.options;
        for (const auto text : setupTexts) packet << setup.*text;
        const auto given = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::nanoseconds(timeout.ns));
        timeout_ = std::max(timeout_, given);  // a limit that suits a step may be too short to load a library
        ask("Instantiate", packet);
        timeout_ = given;
    }
    ~Isolated() override {
        child_.closeInput();
        if (!lost_) child_.waitFor(timeout_);  // it terminates the FMU, which may have files to close
    }

    void enterInitialization(double startTime, double tolerance) override {
        ask("EnterInitializationMode", Packet() << Request::Initialize << startTime << tolerance);
    }
    void change(Change change) override {
        const std::array names{"EnterConfigurationMode",
                               "ExitConfigurationMode",
                               options_.version == 1 ? "InitializeSlave" : "ExitInitializationMode",
                               "EnterEventMode",
                               options_.modelExchange ? "EnterContinuousTimeMode" : "EnterStepMode",
                               "GetFMUState",
                               "SetFMUState"};
        ask(names.at(static_cast<std::size_t>(change)), Packet() << Request::Change << change);
    }
    Value get(const Slot& slot) override {
        return ask(access("Get", slot.passing), Packet() << Request::Get << slot).takeValue();
    }
    void set(const Slot& slot, const Value& value) override {
        ask(access("Set", slot.passing), Packet() << Request::Set << slot << value);
    }
    void getReals(const Reals& reals) override {
        Packet result = ask(access("Get", Passing::Float64), packed(Request::GetReals, reals));
        for (std::size_t i = 0; i < reals.count; ++i) reals.values[i] = result.take<double>();
    }
    void setReals(const Reals& reals) override {
        ask(access("Set", Passing::Float64), packed(Request::SetReals, reals));
    }
    Stop step(double start, double length, double end) override {
        const char* const derive = options_.version == 3 ? "GetContinuousStateDerivatives" : "GetDerivatives";
        return ask(options_.modelExchange ? derive : "DoStep", Packet() << Request::Step << start << length << end)
            .take<Stop>();
    }
    Update update() override {
        return ask(options_.version == 3 ? "UpdateDiscreteStates" : "NewDiscreteStates", Packet() << Request::Update)
            .take<Update>();
    }
    std::optional<double> interval(std::uint32_t clock) override {
        return ask("GetIntervalDecimal", Packet() << Request::Interval << clock).take<std::optional<double>>();
    }
    double shift(std::uint32_t clock) override {
        return ask("GetShiftDecimal", Packet() << Request::Shift << clock).take<double>();
    }
    std::string saveState() override { return ask("GetFMUState", Packet() << Request::Save).takeText(); }
    void restoreState(const std::string& bytes) override { ask("SetFMUState", Packet() << Request::Restore << bytes); }
    std::string takeComplaint() override { return ask("DoStep", Packet() << Request::Complaint).takeText(); }

private:
    std::string access(std::string verb, Passing passing) const {
        if (options_.version == 3 || passing >= Passing::Boolean) return verb.append(nameOf(passing));
        return verb + (passing == Passing::Float64 ? "Real" : "Integer");
    }

    static Packet packed(Request request, const Reals& reals) {
        Packet packet;
        packet << request << reals.count;
        for (std::size_t i = 0; i < reals.count; ++i) packet << reals.references[i] << reals.values[i];
        return packet;
    }

    Packet ask(std::string_view call, const Packet& request) {
        Packet answer;
        auto reply = Reply::Message;
        try {
            const auto deadline = std::chrono::steady_clock::now() + timeout_;
            child_.sendMessage(request.bytes(), timeout_);
            while (true) {
                answer = Packet(child_.receiveMessage(timeout_));
                reply = answer.take<Reply>();
                if (reply != Reply::Message) break;
                const auto severity = answer.take<Severity>();
                logger_(severity, answer.takeText());
                if (std::chrono::steady_clock::now() > deadline) throw Error("did not answer in time, but only logged");
            }
        } catch (const Error& error) {
            lost_ = true;
            const std::string printed = child_.output();
            const std::vector<std::string_view> lines = split(printed, "\n");
            throw Error(fmt::format("in {}, the FMU's process {}{}{}", callName(options_.version, call), error.what(),
                                    child_.isRunning() ? " (see 'fmi.timeout')" : "",
                                    lines.empty() ? "" : fmt::format("; it last printed: {}", lines.back())),
                        ErrorCode::RunFailed);
        }
        if (reply == Reply::Failure) throw Error(answer.takeText(), ErrorCode::RunFailed);
        return answer;
    }

    ChildProcess child_;
    Logger logger_;
    Setup::Options options_;
    std::chrono::milliseconds timeout_ = std::chrono::minutes(1);
    bool lost_ = false;
};

void answerReals(Instance& instance, Request request, Packet& in, Packet& out) {
    std::vector<std::uint32_t> references(in.take<std::size_t>());
    Array values(references.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        references[i] = in.take<std::uint32_t>();
        values[i] = in.take<double>();
    }
    const Reals reals{references.data(), values.data(), values.size()};
    if (request == Request::SetReals) return instance.setReals(reals);
    instance.getReals(reals);
    for (const double value : values) out << value;
}

void answer(Instance& instance, Packet& in, Packet& out) {
    switch (const auto request = in.take<Request>()) {
        case Request::Initialize: {
            const auto [start, tolerance] = in.take<std::array<double, 2>>();
            instance.enterInitialization(start, tolerance);
            break;
        }
        case Request::Set: {
            const auto slot = in.take<Slot>();
            instance.set(slot, in.takeValue());
            break;
        }
        case Request::Step: {
            const auto [start, length, end] = in.take<std::array<double, 3>>();
            out << instance.step(start, length, end);
            break;
        }
        case Request::GetReals:
        case Request::SetReals: answerReals(instance, request, in, out); break;
        case Request::Change: instance.change(in.take<Change>()); break;
        case Request::Get: out << instance.get(in.take<Slot>()); break;
        case Request::Update: out << instance.update(); break;
        case Request::Interval: out << instance.interval(in.take<std::uint32_t>()); break;
        case Request::Shift: out << instance.shift(in.take<std::uint32_t>()); break;
        case Request::Save: out << instance.saveState(); break;
        case Request::Restore: instance.restoreState(in.takeText()); break;
        case Request::Complaint: out << instance.takeComplaint(); break;
    }
}

std::unique_ptr<Instance> instantiateFor(Packet& in, Plugins& plugins) {
    Setup setup{in.take<Setup::Options>()};
    for (const auto text : setupTexts) setup.*text = in.takeText();
    const auto forward = [](Severity severity, const std::string& message) {
        sendToParent((Packet() << Reply::Message << severity << message).bytes());
    };
    return instantiate(std::make_shared<Binary>(setup.file, setup.folder, setup.library, setup.preloads), setup,
                       forward, plugins);
}

}  // namespace

std::unique_ptr<Instance> instantiateIsolated(const Setup& setup, Logger logger, Duration timeout) {
    return std::make_unique<Isolated>(setup, std::move(logger), timeout);
}

int hostInstance(Plugins& plugins) {
    if (struct stat channel{}; fstat(3, &channel) != 0 || !S_ISSOCK(channel.st_mode))
        throw Error("vtb starts this itself, for an FMU with fmi.isolate=\"true\"");
    std::unique_ptr<Instance> instance;
    while (std::optional<std::string> message = receiveFromParent()) {
        Packet in(std::move(*message));
        Packet out;
        try {
            out << Reply::Result;
            if (instance) {
                answer(*instance, in, out);
            } else {
                instance = instantiateFor(in, plugins);
            }
        } catch (const std::exception& error) {
            out = Packet() << Reply::Failure << std::string(error.what());
        }
        sendToParent(out.bytes());
    }
    return 0;
}

}  // namespace vtb::fmi
