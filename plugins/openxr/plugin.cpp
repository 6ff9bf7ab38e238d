#include "visit.hpp"

#include <vtb/command_line.hpp>
#include <vtb/live/serving.hpp>
#include <vtb/run_option.hpp>
#include <vtb/runtime.hpp>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <iostream>
#include <thread>

namespace vtb::openxr {
namespace {

constexpr int exitInterrupted = 130;
std::atomic<bool> isInterrupted;

/// Shows a run until the headset's runtime ends the session, or `isEnding` is set.
void visit(Headset& headset, Twin& twin, bool echoes, const std::atomic<bool>& isEnding) {
    const auto echo = [](const std::string& words) { std::cout << words << '\n' << std::flush; };
    Visit show(twin, echoes ? std::function<void(const std::string&)>(echo) : nullptr);
    while (headset.step(show)) {
        if (isEnding) headset.leave();
    }
}

int joinRun(Runtime& /*runtime*/, const std::vector<std::string>& arguments) {
    std::string address;
    live::Client::Options options;
    bool echoes = false;
    if (const char* const token = std::getenv("VTB_TOKEN")) options.token = token;
    CommandLine line("vr", "Joins a served run in an OpenXR headset.");
    line.add("ADDRESS", address, "HOST:PORT, or the URL that the run has printed");
    line.add("--token TEXT", options.token, "What the run asks for; by default VTB_TOKEN");
    line.add("--name TEXT", options.name, "What the training report calls you");
    line.add("--role ROLE", options.role, "'trainee' or 'viewer', to do less than the token allows");
    line.add("--trust PEM", options.certificate, "The run's certificate, if no authority has signed it");
    line.add("--echo", echoes, "Print the words in the headset whenever they change");
    if (const std::optional<std::string> help = line.parse(arguments)) {
        std::cout << *help;
        return 0;
    }
    Twin twin(address, options);
    twin.awaitGreeting();
    Headset headset;
    std::cerr << "showing " << twin.present().hello.model << " in " << headset.name() << '\n';
    struct sigaction action{};
    action.sa_handler = [](int) { isInterrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);  // a second one ends it at once
    for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
    visit(headset, twin, echoes, isInterrupted);
    return isInterrupted ? exitInterrupted : 0;
}

/// A headset on a thread of its own, as a client of this process's run. Leaving it ends the run.
class OwnHeadset final : public RunAttachment {
public:
    OwnHeadset(Simulation& simulation, RunRequest request) : simulation_(simulation) {
        const auto serves = [](const Attribute& option) { return option.name.starts_with("--serve "); };
        if (std::ranges::none_of(request.options, serves)) {
            request.options.push_back({"--serve HOST:PORT", "127.0.0.1:0"});
            server_ = live::serve(simulation, request);
        }
        std::future<void> opened = opened_.get_future();
        thread_ = std::jthread([this] { show(); });
        opened.get();
    }
    ~OwnHeadset() override { isEnding_ = true; }
    OwnHeadset(const OwnHeadset&) = delete;
    OwnHeadset& operator=(const OwnHeadset&) = delete;

    std::optional<RunStatus> run() override { return server_ ? server_->run() : std::nullopt; }
    void amend(RunSummary& summary) override {
        if (server_) server_->amend(summary);
    }
    void finish(const RunSummary& summary) override {
        isEnding_ = true;
        thread_.join();
        if (server_) server_->finish(summary);
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    void show() {
        std::optional<Headset> headset;
        try {
            headset.emplace();
        } catch (const Error& error) {
            opened_.set_exception(std::make_exception_ptr(Error({"--vr"}, error.what())));
            return;
        }
        opened_.set_value();
        try {
            std::string address;
            while (!isEnding_ && (address = live::localAddress(simulation_)).empty())
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
            if (isEnding_) return;
            Twin twin(address, {.name = "headset"});
            visit(*headset, twin, false, isEnding_);
        } catch (const std::exception&) {
            failure_ = std::current_exception();
        }
        if (!isEnding_) simulation_.interrupt();
    }

    Simulation& simulation_;
    std::unique_ptr<RunAttachment> server_;
    std::promise<void> opened_;
    std::atomic<bool> isEnding_ = false;
    std::exception_ptr failure_;
    std::jthread thread_;
};

std::unique_ptr<RunAttachment> attachHeadset(Simulation& simulation, const RunRequest& request, const std::string&) {
    return std::make_unique<OwnHeadset>(simulation, request);
}

}  // namespace
}  // namespace vtb::openxr

VTB_PLUGIN(openxr, VTB_VERSION, plugin, "live") {
    plugin.provide("vr", vtb::Subcommand{"Joins a served run in an OpenXR headset", &vtb::openxr::joinRun});
    plugin.provide("--vr", vtb::RunOption{"Serve the run, and show it in an OpenXR headset", &vtb::openxr::attachHeadset});
}
