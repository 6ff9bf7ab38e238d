#include "frames.hpp"
#include "messages.hpp"
#include "protocol.hpp"
#include "shelf.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>

namespace vtb::live {
namespace {

constexpr std::chrono::milliseconds firstRetry(100);
constexpr std::chrono::milliseconds lastRetry(2000);
/// Enough for those that come early under run-ahead.
constexpr int stageWindow = 4;
/// Of each kind of news that nobody takes.
constexpr std::size_t mostUntaken = 10'000;

Url urlFor(const std::string& address) {
    const std::string text(trim(address));
    return Url::parse(text.find("://") == std::string::npos ? "http://" + text : text);
}

template <class Item>
void addWithin(std::vector<Item>& list, Item item) {
    if (list.size() >= mostUntaken) list.erase(list.begin(), list.begin() + (mostUntaken / 2));
    list.push_back(std::move(item));
}

template <class Visit>
void forEachFile(scene::Stage& stage, const Visit& visit) {
    for (scene::Item& item : stage.items) visit(item.file);
    for (scene::Crowd& crowd : stage.crowds) visit(crowd.file);
}

}  // namespace

struct Client::State {
    State(const std::string& address, const Options& options) : url(urlFor(address)), network(options.certificate) {
        const Target given = Target::parse(url.target);
        const auto chosen = [&](const std::string& own, const char* key) {
            return percentEncode(own.empty() ? given.value(key) : own);
        };
        ownName = chosen(options.name, "name");
        url.target = "/ws?role=" + chosen(options.role, "role");
        const std::string token = options.token.empty() ? given.value("token") : options.token;
        if (!token.empty()) headers["authorization"] = "Bearer " + token;
        present.problem = "it is connecting";
    }

    /// The request is made again after each new connection.
    std::uint64_t follow(const Json& request) {
        {
            const std::scoped_lock lock(mutex);
            followed[textIn(request, "type")] = textOf(request);
        }
        return ask(request);
    }

    std::uint64_t ask(const Json& request) { return send(textOf(request)); }

    /// The text of an object that is not empty.
    std::uint64_t send(std::string request) {
        const std::scoped_lock lock(mutex);
        request.pop_back();
        request += fmt::format(R"(,"id":{}}})", ++lastId);
        // A command that was given during a loss would come at a time that nobody meant.
        if (!socket && hasFailed) {
            addWithin(news.replies, {lastId, present.status.time, "there is no connection: " + present.problem});
            announce();
            return lastId;
        }
        unanswered.insert(lastId);
        socket ? socket->sendText(std::move(request)) : unsent.push_back(std::move(request));
        return lastId;
    }

    void announce() {
        hasNews = true;
        arrived.notify_all();
    }

    // All below runs on the network's thread.

    void connect() {
        Url place = url;
        place.target += fmt::format("&name={}&log={}", ownName.empty() ? alias : ownName, lastLine);
        network.connect(place, headers,
                        {[this](const std::shared_ptr<Socket>& opened) { open(opened); },
                         [this](std::string_view bytes, bool binary) { return receive(bytes, binary); },
                         [this](const std::string& reason) { lose(reason); }});
    }

    void open(const std::shared_ptr<Socket>& opened) {
        const std::scoped_lock lock(mutex);
        ungreeted = opened;
        if (isEnding) opened->close();
    }

    /// No request goes out before this.
    void takeHello(Hello hello) {
        if (!ungreeted) throw Error("it has greeted twice");
        if (hello.protocol > protocol) {
            refusal = fmt::format("the server speaks protocol {}, and this vtb only {}; use a newer vtb",
                                  hello.protocol, protocol);
            return ungreeted->close();
        }
        if (hello.run != present.hello.run && (!alias.empty() || lastLine != 0)) {
            // Another run may give that name to somebody else, and numbers its log afresh.
            alias.clear();
            lastLine = 0;
            retry = firstRetry;
            return ungreeted->close();
        }
        if (ownName.empty()) alias = percentEncode(hello.name);
        present.hello = std::move(hello);
        socket = std::exchange(ungreeted, {});
        retry = firstRetry;
        for (const auto& [type, request] : hasFailed ? followed : decltype(followed)()) socket->sendText(request);
        for (std::string& request : std::exchange(unsent, {})) socket->sendText(std::move(request));
    }

    void lose(const std::string& cause) {
        const std::scoped_lock lock(mutex);
        const std::string reason = refusal.empty() ? cause : std::exchange(refusal, {});
        socket.reset();
        ungreeted.reset();
        hasFailed = true;
        present.connected = false;
        present.problem = reason;
        present.visitor.clear();
        unsent.clear();
        for (const std::uint64_t id : std::exchange(unanswered, {}))
            addWithin(news.replies, {id, present.status.time, "there is no connection: " + reason});
        announce();
        if (!isEnding) network.after(std::exchange(retry, std::min(2 * retry, lastRetry)), [this] { connect(); });
    }

    bool receive(std::string_view bytes, bool binary) {
        try {
            binary ? takeFrame(bytes) : takeMessage(parseJson(bytes));
        } catch (const std::exception& error) {
            complain(fmt::format("the server's message cannot be read: {}", error.what()));
        }
        return true;
    }

    void complain(const std::string& text) {
        const std::scoped_lock lock(mutex);
        addWithin(news.log, {present.status.time, Severity::Warning, text});
        announce();
    }

    void takeMessage(const Json& message) {
        const std::string type = textIn(message, "type");
        const std::scoped_lock lock(mutex);
        if (type != "hello" && !socket) return;
        if (type == "values") {
            takeValues(message);
        } else if (type == "reply") {
            addWithin(news.replies, replyIn(message));
            unanswered.erase(news.replies.back().id);
        } else if (type == "status") {
            present.status = statusIn(message);
            present.connected = true;
            present.problem.clear();
        } else if (type == "hello") {
            takeHello(helloIn(message));
        } else if (type == "watching") {
            present.values.clear();
            for (const auto& [path, member] : fieldOf(message, "members").items())
                present.values[path] = memberIn(member);
        } else if (type == "structure") {
            takeStructure(message);
        } else if (type == "visitor") {
            present.visitor = textIn(message, "path");
        } else if (type == "log") {
            for (const Json& line : fieldOf(message, "lines")) {
                addWithin(news.log, logEntryIn(line));
                lastLine = fieldOf(line, "n").get<std::uint64_t>();
            }
        }
        announce();
    }

    void takeValues(const Json& message) {
        Readings readings{timeIn(message, "time", {})};
        for (const auto& [path, value] : fieldOf(message, "values").items()) {
            Reading& reading = present.values[path];
            reading.value = readingIn(value);
            readings.values.emplace_hint(readings.values.end(), path, reading);
        }
        addWithin(news.readings, std::move(readings));
    }

    void takeStructure(const Json& message) {
        const std::vector<std::string> list = textsIn(message, "removed");
        const std::set<std::string> removed(list.begin(), list.end());
        if (flagIn(message, "reset")) nodes.clear();
        std::erase_if(nodes, [&](const RemoteNode& node) { return removed.contains(node.path); });
        for (const Json& each : fieldOf(message, "added"))
            nodes.push_back({textIn(each, "path"), textIn(each, "class"), textIn(each, "uuid")});
    }

    void takeFrame(std::string_view bytes) {
        if (!socket) return;  // only this thread changes it
        if (bytes.size() < frameHeadBytes) throw Error("it is cut off");
        const auto kind = static_cast<FrameKind>(bytes.front());
        if (kind == FrameKind::Stage) {
            forEachFile(waitingStages.emplace_back(scene::decodeStage(bytes.substr(frameHeadBytes))),
                        [this](const std::string& file) { download(file); });
            deliverStages();
        } else if (kind == FrameKind::Table) {
            RemoteTable table = decodeTable(bytes.substr(frameHeadBytes));
            const std::scoped_lock lock(mutex);
            std::erase_if(news.tables, [&](const RemoteTable& older) { return older.path == table.path; });
            news.tables.push_back(std::move(table));
            announce();
        }
    }

    void deliverStages() {
        if (downloads != 0) return;
        const std::scoped_lock lock(mutex);
        for (scene::Stage& stage : std::exchange(waitingStages, {})) {
            forEachFile(stage, [this](std::string& file) { file = copies[file]; });
            news.stages.push_back(std::move(stage));
        }
        announce();
    }

    void get(const std::string& target, const std::function<void(const std::string& body)>& use) {
        ++downloads;
        network.fetch(Url::parse(url.origin() + target), {}, [this, target, use](const Response& response) {
            try {
                if (!response.isSuccess()) throw Error(response.body);
                use(response.body);
            } catch (const Error& error) {
                complain(fmt::format("cannot get {}: {}", target.substr(target.rfind('/') + 1), trim(error.what())));
            }
            --downloads;
            deliverStages();
        });
    }

    /// The server's names are kept inside the client's own folder, so that no stage can name a file of this machine.
    void download(const std::string& file) {
        if (file.empty() || !copies.emplace(file, "").second) return;
        const std::string base = file.substr(0, file.rfind('/') + 1);
        const std::string name = percentDecode(file.substr(base.size()));
        if (!file.starts_with("/files/") || !staysInside(name) || percentEncode(percentDecode(base)) != base) return;
        if (!folder) folder.emplace();
        const std::string place = fmt::format("{}/{}/", folder->path(), copies.size());
        copies[file] = place + name;
        get(base, [this, base, place](const std::string& list) {
            for (const Json& entry : parseJson(list)) {
                const std::string each = entry.is_string() ? entry.get<std::string>() : "";
                if (!staysInside(each)) continue;
                get(base + percentEncode(each),
                    [to = place + each](const std::string& body) { writeFileAtomically(to, body); });
            }
        });
    }

    Url url;
    Headers headers;
    std::string ownName;  // encoded for a URL, like `alias`
    Network network;      // it outlives the socket

    std::chrono::milliseconds retry = firstRetry;
    std::uint64_t lastLine = 0;
    std::string alias;    // what the run has called a client without a name
    std::string refusal;  // why this side is closing
    std::optional<TemporaryFolder> folder;
    std::map<std::string, std::string> copies;
    std::vector<scene::Stage> waitingStages;
    int downloads = 0;

    // Shared.
    std::mutex mutex;
    std::condition_variable arrived;
    std::shared_ptr<Socket> ungreeted;
    std::shared_ptr<Socket> socket;
    std::map<std::string, std::string> followed;
    std::vector<std::string> unsent;
    std::set<std::uint64_t> unanswered;
    std::uint64_t lastId = 0;
    Present present;
    std::vector<RemoteNode> nodes;
    News news;
    bool hasNews = false;
    bool hasFailed = false;
    bool isEnding = false;
};

Client::Client(const std::string& address, const Options& options) : state_(std::make_unique<State>(address, options)) {
    state_->network.post([this] { state_->connect(); });
}

Client::~Client() {
    {
        const std::scoped_lock lock(state_->mutex);
        state_->isEnding = true;
        if (state_->socket) state_->socket->close();
        if (state_->ungreeted) state_->ungreeted->close();
    }
    state_->network.stop();
}

std::uint64_t Client::watch(const std::vector<std::string>& patterns, double rate) {
    return state_->follow({{"type", "watch"}, {"paths", patterns}, {"rate", rate}});
}

std::uint64_t Client::followStructure() {
    return state_->follow({{"type", "structure"}});
}

std::uint64_t Client::followTables(const std::vector<std::string>& paths, double rate) {
    Json tables = Json::array();
    for (const std::string& path : paths) tables.push_back({{"path", path}});
    return state_->follow({{"type", "tables"}, {"tables", tables}, {"rate", rate}});
}

std::uint64_t Client::followStages(double rate) {
    return state_->follow({{"type", "stages"}, {"rate", rate}, {"window", stageWindow}});
}

std::uint64_t Client::post(const std::vector<Command>& batch, std::optional<Time> at) {
    return state_->send(commandsRequest(batch, at, false));
}

std::uint64_t Client::drag(const std::string& path, double value, std::optional<Time> at) {
    return state_->send(commandsRequest({Command::set(path, value)}, at, true));
}

void Client::presence(const std::optional<Vector3>& position) {
    const std::string request =
        textOf({{"type", "presence"}, {"position", position ? toJson(Value(*position)) : Json()}});
    const std::scoped_lock lock(state_->mutex);
    state_->followed["presence"] = request;
    if (!position) state_->present.visitor.clear();
    if (state_->socket) state_->socket->sendText(request);
    if (!state_->socket && !state_->hasFailed) state_->unsent.push_back(request);
}

std::uint64_t Client::run(Time until) {
    return state_->ask({{"type", "run"}, {"until", toJson(until)}});
}

std::uint64_t Client::pause() {
    return state_->ask({{"type", "pause"}});
}

std::uint64_t Client::step() {
    return state_->ask({{"type", "step"}});
}

std::uint64_t Client::setSpeed(double factor) {
    return state_->ask({{"type", "speed"}, {"factor", factor}});
}

std::uint64_t Client::rewind(Time time) {
    return state_->ask({{"type", "rewind"}, {"time", toJson(time)}});
}

std::uint64_t Client::retry(Time time) {
    return state_->ask({{"type", "rewind"}, {"time", toJson(time)}, {"retry", true}});
}

std::uint64_t Client::request(const std::string& json) {
    const Json request = parseJson(json);
    if (!request.contains("type")) throw Error("a request is a JSON object with a 'type'");
    return state_->ask(request);
}

Present Client::present() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->present;
}

std::vector<RemoteNode> Client::nodes() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->nodes;
}

News Client::take() {
    const std::scoped_lock lock(state_->mutex);
    state_->hasNews = false;
    for (std::size_t i = 0; state_->socket && i < state_->news.stages.size(); ++i)
        state_->socket->sendText(R"({"type":"seen"})");
    return std::exchange(state_->news, {});
}

bool Client::wait(std::chrono::milliseconds timeout) {
    std::unique_lock lock(state_->mutex);
    return state_->arrived.wait_for(lock, timeout, [this] { return state_->hasNews; });
}

}  // namespace vtb::live
