#include "served_run.hpp"

#include <algorithm>
#include <thread>

namespace vtb::test {

void await(const std::function<bool()>& condition) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > end) FAIL("what the test waits for has not come");
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

void ServedRun::start(const std::string& model, const Texts& options, const std::string& address) {
    const std::string opening = "serving at ";
    Texts command{buildFolder() + "/bin/vtb", "run", model.starts_with('<') ? write("model.xml", model) : model,
                  "--serve", address};
    command.insert(command.end(), options.begin(), options.end());
    program.emplace(ChildProcess::Options{.command = command, .folder = path()});
    await([&] { return program->output().find("/\n") != std::string::npos || !program->isRunning(); });
    const std::string output = program->output();
    REQUIRE_MESSAGE(output.find(opening) != std::string::npos, output);
    url = output.substr(output.find(opening) + opening.size());
    url.resize(url.find("/\n"));
}

int ServedRun::finish() {
    await([&] { return !program->isRunning(); });
    return program->status();
}

std::string ServedRun::hashInSummary() const {
    const std::string summary = read("summary.json");
    return summary.substr(summary.find('"', summary.find(':', summary.find("\"hash\""))) + 1, 16);
}

void Visitor::hearUntil(const std::function<bool()>& condition) {
    const auto append = [](auto& all, auto& more) { std::ranges::move(more, std::back_inserter(all)); };
    await([&] {
        live::News news = take();
        append(heard.readings, news.readings);
        append(heard.stages, news.stages);
        append(heard.tables, news.tables);
        append(heard.log, news.log);
        append(heard.replies, news.replies);
        return condition();
    });
}

live::Reply Visitor::answer(std::uint64_t id) {
    const auto reply = [&] { return std::ranges::find(heard.replies, id, &live::Reply::id); };
    hearUntil([&] { return reply() != heard.replies.end(); });
    return *reply();
}

live::Reply Visitor::done(std::uint64_t id) {
    live::Reply reply = answer(id);
    REQUIRE(reply.error == "");  // NOLINT(readability-container-size-empty): so that a failure shows it
    return reply;
}

void Visitor::runTo(Duration time) {
    done(setSpeed(0));
    done(run(Time() + time));
    hearUntil([&] { return present().status.phase != live::Phase::Running; });
    done(pause());  // the values come before its reply
}

}  // namespace vtb::test
