// The two classes that wrap a program: one stepped with the clock, one driven by events.
#include "conversation.hpp"

#include <vtb/text.hpp>
#include <vtb/words.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb::process {
namespace {

std::string inSeconds(Duration span) {
    std::string text;
    appendSeconds(text, span);
    return text;
}

std::shared_ptr<Interface> declareInterface(Shape& shape) {
    const auto made = std::make_shared<Interface>();
    made->given = declareMembers(shape, Role::Parameter, "parameters", "A parameter of the program");
    for (Declaration& input : declareMembers(shape, Role::Input, "inputs", "An input of the program"))
        made->given.push_back(std::move(input));
    made->outputs = declareMembers(shape, Role::Output, "outputs", "An output of the program");
    for (const std::vector<Declaration>* list : {&made->given, &made->outputs}) {
        for (const Declaration& each : *list) {
            if (std::ranges::any_of(each.name, isSpace))
                throw Error(fmt::format("'{}' holds a space, which the protocol does not allow in a name", each.name));
        }
    }
    shape.share(made);
    return made;
}

template <class Base>
class Wrapper : public Base {
public:
    void prepare() override {
        if (program_->empty() && file_->empty()) throw Error("give 'program', 'file' or both");
        command_ = splitWords(*arguments_);
        if (!data_->empty()) command_.push_back(std::filesystem::absolute(*data_).string());
        if (!file_->empty()) command_.insert(command_.begin(), std::filesystem::absolute(*file_).string());
        if (!program_->empty()) command_.insert(command_.begin(), *program_);
        if (command_.front().find('/') != std::string::npos)
            command_.front() = std::filesystem::absolute(command_.front()).string();
        if (!findProgram(command_.front()).empty()) return;
        throw Error(program_->empty()
                        ? *file_ + " is not executable; make it so, or name its interpreter in 'program'"
                        : "there is no program '" + *program_ + "' in PATH; for one beside the model, use 'file'");
    }
    void initialize() override {
        const std::string& anchor = file_->empty() ? *data_ : *file_;
        const std::string folder = anchor.empty() ? "" : std::filesystem::absolute(anchor).parent_path().string();
        conversation_.emplace(*this, command_, folder, *timeout_);
    }
    void finish() override {
        if (conversation_) conversation_->close();
        conversation_.reset();
    }

protected:
    template <class T>
    static void describeWrapper(Class<T>& c) {
        c.repeats();
        c.parameter("program", &Wrapper::program_, "A program in PATH, such as an interpreter").fixed();
        c.parameter("file", &Wrapper::file_, "The program's file, or the script for the interpreter").inputFile();
        c.parameter("arguments", &Wrapper::arguments_, "Further words; quotes group them, and no shell sees them")
            .fixed();
        c.parameter("data", &Wrapper::data_, "A file that the program reads, as its last argument").inputFile();
        c.parameter("parameters", &Wrapper::parameters_, "Its parameters, such as 'gain delay[s] mode[text]'")
            .shaping();
        c.parameter("inputs", &Wrapper::inputs_, "Its inputs, likewise").shaping();
        c.parameter("outputs", &Wrapper::outputs_, "Its outputs, likewise").shaping();
        c.parameter("timeout", &Wrapper::timeout_, "How long an answer may take").above(0).atMost(1e6).fixed();
    }

    Conversation& conversation() { return *conversation_; }

    /// Returns when the program wants to be woken, if it says.
    std::optional<Time> converse(const std::string& request) {
        const Conversation::Reply reply = conversation_->ask(request);
        for (const auto& [output, value] : reply.outputs) {
            if (output->isLatched()) {
                value.assignTo(output->member().type(), output->workingData());
            } else {
                output->publish(value);
            }
        }
        if (reply.stopReason) this->requestStop(*reply.stopReason);
        return reply.wake;
    }

private:
    Parameter<std::string> program_;
    Parameter<std::string> file_;
    Parameter<std::string> arguments_;
    Parameter<std::string> data_;
    Parameter<std::string> parameters_;
    Parameter<std::string> inputs_;
    Parameter<std::string> outputs_;
    Parameter<Duration> timeout_{Duration{30'000'000'000}};
    std::vector<std::string> command_;
    std::optional<Conversation> conversation_;
};

class Stepped final : public Wrapper<TaskStep> {
public:
    static void describe(Class<Stepped>& c) {
        c.help(
            "Another program as a task: each period it gets its inputs on standard input, and answers with its "
            "outputs.");
        describeWrapper(c);
        c.shape([](Shape& shape) { declareInterface(shape); });
    }
    void start() override { request("start " + inSeconds(now() - Time())); }
    void calculate(Duration step) override {
        request(fmt::format("step {} {}", inSeconds(now() - Time() - step), inSeconds(step)));
    }

private:
    void request(const std::string& line) {
        if (converse(line)) throw Error("its program wrote 'wake', which only a process.Reactive takes");
    }
};

class Reactive final : public Wrapper<Component> {
public:
    static void describe(Class<Reactive>& c) {
        c.help("Another program, driven by events: it is asked when an input changes, and at the times that it names.");
        describeWrapper(c);
        c.state("alarm", &Reactive::alarm_, "When it is woken next").hidden().unhashed();
        c.method("wake", &Reactive::wake, "The time that the program has named").hidden();
        c.shape([](Shape& shape) {
            const std::shared_ptr<Interface> made = declareInterface(shape);
            std::vector<std::string> names;
            for (const Declaration& each : made->given) names.push_back(each.member);
            shape.feedThrough(names, {}, &Reactive::changed);
        });
    }
    void start() override { request("start"); }
    void settle() override {
        if (std::exchange(isDue_, false) || conversation().hasNews()) request("event");
    }

private:
    void changed() { requestSettle(); }
    void wake() {
        isDue_ = true;
        requestSettle();
    }
    void request(std::string_view verb) {
        const std::optional<Time> time = converse(fmt::format("{} {}", verb, inSeconds(now() - Time())));
        if (!time) return;
        if (*time < now())
            throw Error(fmt::format("its program asks to be woken at {}, which has passed", toString(*time)));
        cancel(*alarm_);
        alarm_ = at(*time, &Reactive::wake);
    }

    State<EventHandle> alarm_;
    bool isDue_ = false;
};

}  // namespace
}  // namespace vtb::process

VTB_PLUGIN(process, VTB_VERSION, plugin) {
    plugin.add<vtb::process::Stepped>("Stepped");
    plugin.add<vtb::process::Reactive>("Reactive");
}
