#include "own_headset.hpp"

#include "visit.hpp"

#include <vtb/live/server.hpp>

#include <csignal>
#include <future>
#include <thread>

namespace vtb::openxr {
namespace {

class OwnHeadset final : public RunAttachment {
public:
    OwnHeadset(Simulation& simulation, const RunRequest& request)
        : server_(live::serve(simulation, request, [this](const std::string& address, const auto& options) {
              options_ = options;
              options_.name = "headset";
              tell(address);
          })) {
        std::future<void> opened = opened_.get_future();
        thread_ = std::jthread([this, address = address_.get_future()]() mutable { show(address); });
        opened.get();
    }
    ~OwnHeadset() override { leave(); }
    OwnHeadset(const OwnHeadset&) = delete;
    OwnHeadset& operator=(const OwnHeadset&) = delete;

    std::optional<RunStatus> run() override { return server_ ? server_->run() : std::nullopt; }
    void amend(RunSummary& summary) override {
        isEnding_ = true;
        if (server_) server_->amend(summary);
    }
    void finish(const RunSummary& summary) override {
        leave();
        if (server_) server_->finish(summary);
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    void tell(const std::string& address) {
        if (!std::exchange(hasTold_, true)) address_.set_value(address);
    }

    void leave() {
        isEnding_ = true;
        tell("");
        if (thread_.joinable()) thread_.join();
    }

    void show(std::future<std::string>& served) {
        std::optional<Headset> headset;
        try {
            headset.emplace();
        } catch (const std::exception& error) {
            opened_.set_exception(std::make_exception_ptr(Error({"--vr"}, error.what())));
            return;
        }
        opened_.set_value();
        const std::string address = served.get();
        if (address.empty()) return;
        try {
            Twin twin(address, options_);
            twin.awaitGreeting(isEnding_);
            showUntilLeft(*headset, twin, {}, isEnding_);
        } catch (const std::exception&) {
            failure_ = std::current_exception();
        }
        if (!isEnding_) (void)std::raise(SIGINT);
    }

    live::Client::Options options_;
    std::unique_ptr<RunAttachment> server_;
    std::promise<void> opened_;
    std::promise<std::string> address_;
    bool hasTold_ = false;
    std::atomic<bool> isEnding_ = false;
    std::exception_ptr failure_;
    std::jthread thread_;
};

}  // namespace

std::unique_ptr<RunAttachment> attachHeadset(Simulation& simulation, const RunRequest& request, const std::string&) {
    return std::make_unique<OwnHeadset>(simulation, request);
}

}  // namespace vtb::openxr
