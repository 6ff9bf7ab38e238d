#include <vtb/live/server.hpp>

#include "gate.hpp"
#include "limits.hpp"
#include "mirror.hpp"
#include "ngsi.hpp"
#include "peer.hpp"
#include "shelf.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/interruption.hpp>

#include <fmt/core.h>

#include <mutex>

namespace vtb::live {
namespace {

class Server;

/// Several options may each want the run served, in any order.
struct Servers {
    std::recursive_mutex mutex;
    std::map<const Simulation*, Server*> bySimulation;
};

Servers& servers() {
    static Servers all;
    return all;
}

class Server final : public RunAttachment {
public:
    Server(Simulation& simulation, const RunRequest& request)
        : settings_(Settings::read(request)),
          shelf_(simulation.runtime()),
          served_(simulation, settings_, network_),
          board_(served_, shelf_),
          entities_(served_),
          ngsi_(served_, entities_) {
        if (!settings_.reportFile.empty()) reportFile_.emplace(settings_.reportFile);
        if (settings_.broker) mirror_.emplace(served_, entities_, *settings_.broker);
        try {
            const Authority bound = network_.listen(
                {settings_.address, settings_.certificate, settings_.key,
                 [this](const Request& asked, const Respond& respond) { route(asked, respond); },
                 [this](const Request& asked, SocketEvents& events) { return upgrade(asked, events); }});
            const std::string& host = settings_.address.host;
            url_ = {!settings_.certificate.empty(), {host, bound.port}, "/"};
        } catch (const Error& error) {
            throw Error({"--serve"}, error.what());
        }
    }
    ~Server() override {
        network_.stop();
        const std::scoped_lock lock(servers().mutex);
        servers().bySimulation.erase(&served_.simulation);
    }
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    void tell(OnServing listener) { listeners_.push_back(std::move(listener)); }

    std::optional<RunStatus> run() override {
        served_.say(Severity::Info, fmt::format("serving at {}/", url_.origin()));
        if (!url_.secure && !settings_.address.isLoopback())
            served_.say(Severity::Warning,
                        "without --tls-cert, tokens cross the network in the clear, and headsets refuse");
        if (mirror_) mirror_->start(settings_.mirrorBack.value_or(url_));
        Client::Options own{.certificate = settings_.certificate};
        for (const std::string& token : settings_.tokens) own.token = token.empty() ? own.token : token;
        for (const OnServing& listener : listeners_) listener(url_.origin(), own);
        return served_.driver.run(
            {[this] { return publish(); }, [this](bool arrived) { travel(arrived); }, [this] { sayFarewell(); }},
            interrupted());
    }

    void finish(const RunSummary& summary) override {
        network_.stop();
        if (!reportFile_) return;
        reportFile_->write(served_.report.html(summary.simulated));
        reportFile_->commit();
    }

private:
    Wishes publish() {
        Wishes wishes;
        served_.refresh();
        for (const auto& peer : board_.peers()) peer->applyDue(wishes);
        board_.syncVisitors();
        for (const auto& peer : board_.peers()) peer->feed().publish(wishes);
        if (served_.driver.phase() == Phase::Failed) return wishes;
        ngsi_.publish(wishes);
        if (mirror_) mirror_->publish(wishes);
        return wishes;
    }

    void travel(bool arrived) {
        if (!arrived) return served_.report.mute();
        served_.report.forgetAlarmsAfter(served_.simulation.now());
        served_.refresh(true);
        board_.forgetFuture();
        if (std::exchange(course_, served_.driver.course()) == served_.driver.course()) return;
        for (const auto& peer : board_.peers()) peer->feed().forgetFuture();
    }

    /// Everybody gets the last state, whatever their rates.
    void sayFarewell() {
        served_.refresh();
        for (const auto& peer : board_.peers()) {
            Wishes unheard;
            peer->feed().forgetFuture();
            peer->feed().publish(unheard, true);
            peer->close();
        }
        if (served_.driver.phase() == Phase::Failed) return;
        ngsi_.finish();
        if (mirror_) mirror_->finish();
    }

    // All below is on the network's thread.

    Response upgrade(const Request& request, SocketEvents& events) {
        if (const auto refusal = checkSender(settings_, request)) return *refusal;
        const Target target = Target::parse(request.target);
        if (target.path != "/ws") return {404, {}, "the WebSocket is at /ws\n"};
        Response refusal;
        std::optional<Caller> caller = identify(settings_, request, refusal);
        if (!caller) return refusal;
        if (clients_ >= limits::clients)
            return {503, {}, fmt::format("this server takes {} clients\n", limits::clients)};
        ++clients_;
        if (caller->name.empty()) caller->name = fmt::format("client {}", ++unnamed_);
        const auto peer = std::make_shared<std::shared_ptr<Peer>>();
        const std::uint64_t lastLine = std::strtoull(target.value("log").c_str(), nullptr, 10);
        events.onOpen = [this, peer, who = *caller, lastLine](const std::shared_ptr<Socket>& socket) {
            *peer = std::make_shared<Peer>(board_, who, socket, lastLine);
            served_.driver.post([joining = *peer] { joining->join(); });
        };
        events.onMessage = [peer](std::string_view text, bool binary) { return (*peer)->receive(text, binary); };
        events.onClose = [this, peer](const std::string&) {
            --clients_;
            if (*peer) served_.driver.post([leaving = *peer] { leaving->leave(); });
        };
        return {101};
    }

    void route(const Request& request, const Respond& send) {
        if (const auto refusal = checkSender(settings_, request)) return send(*refusal);
        const Respond respond = [send, sharing = sharingHeaders(request)](Response response) {
            response.headers.insert(sharing.begin(), sharing.end());
            send(std::move(response));
        };
        const std::string path = Target::parse(request.target).path;
        if (request.method == "OPTIONS") return respond({204});
        if (mirror_ && mirror_->takes(path)) return respond(mirror_->hear(request));
        if (!path.starts_with("/ngsi-ld/") && path != "/report") return respond(findFile(request.method, path));
        Response refusal;
        std::optional<Caller> caller = identify(settings_, request, refusal);
        if (!caller) return respond(path == "/report" ? refusal : Ngsi::asProblem(refusal));
        if (caller->name.empty()) caller->name = "NGSI-LD";
        if (path != "/report") return ngsi_.take(*caller, request, respond);
        if (caller->rank != Rank::Instructor) return respond({403, {}, "only an instructor may read the report\n"});
        served_.driver.post([this, respond] {
            respond({200,
                     {{"content-type", "text/html; charset=utf-8"},
                      {"content-security-policy", "default-src 'none'; style-src 'unsafe-inline'"}},
                     served_.report.html(served_.driver.shownTime())});
        });
    }

    Response findFile(const std::string& method, const std::string& path) const {
        if (method != "GET" && method != "HEAD") return {405, {{"allow", "GET, HEAD"}}, "only GET is answered here\n"};
        try {
            if (auto found = shelf_.find(path)) return std::move(*found);
        } catch (const Error&) {
            return {500, {}, "that file cannot be read\n"};
        }
        if (path != "/") return {404, {}, "there is nothing here\n"};
        return {
            200, {}, "This run has a WebSocket at /ws, and NGSI-LD under /ngsi-ld/v1. Its page needs the plugin vr.\n"};
    }

    Settings settings_;
    Shelf shelf_;
    Network network_;  // it outlives all that hold its sockets
    Served served_;
    Board board_;
    Entities entities_;
    Ngsi ngsi_;
    std::optional<Mirror> mirror_;
    std::optional<AtomicFile> reportFile_;
    Url url_;
    std::vector<OnServing> listeners_;
    std::uint32_t course_ = 0;
    std::size_t clients_ = 0;
    std::size_t unnamed_ = 0;
};

}  // namespace

std::unique_ptr<RunAttachment> serve(Simulation& simulation, const RunRequest& request, OnServing onServing) {
    const std::scoped_lock lock(servers().mutex);
    std::unique_ptr<Server> made;
    if (!servers().bySimulation.contains(&simulation)) {
        made = std::make_unique<Server>(simulation, request);
        servers().bySimulation[&simulation] = made.get();
    }
    if (onServing) servers().bySimulation.at(&simulation)->tell(std::move(onServing));
    return made;
}

}  // namespace vtb::live
