// vtb-bench [CASE] [--json]: measures vtb beside its peers.
#include "bench.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

namespace bench {
namespace {

/// A fresh process for each, because SystemC runs only once in one, and so that none inherits another's heap.
Measurement measureApart(const std::function<Measurement()>& measure) {
    std::array<int, 2> channel{};
    if (pipe(channel.data()) != 0) throw std::runtime_error("cannot make a pipe");
    Measurement measurement;
    const pid_t child = fork();
    if (child == 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        try {
            measurement = measure();
            _exit(write(channel[1], &measurement, sizeof measurement) > 0 ? 0 : 1);
        } catch (const std::exception& error) {
            std::fprintf(stderr, "%s\n", error.what());
            _exit(1);
        }
    }
    close(channel[1]);
    const bool answered = read(channel[0], &measurement, sizeof measurement) == sizeof measurement;
    close(channel[0]);
    waitpid(child, nullptr, 0);
    if (!answered) throw std::runtime_error("a measurement failed");
    return measurement;
}

void run(const Case& each, bool json) {
    double own = 1e300;
    std::vector<double> peers(each.peers.size(), 1e300);
    for (int round = 0; round < each.rounds; ++round) {
        const Measurement ours = measureApart(each.vtb);
        own = std::min(own, ours.cost);
        for (std::size_t i = 0; i < peers.size(); ++i) {
            const Measurement theirs = measureApart(each.peers[i].measure);
            peers[i] = std::min(peers[i], theirs.cost);
            if (theirs.result == ours.result) continue;
            throw std::runtime_error(fmt::format("{}: vtb's work came to {}, but {}'s to {}", each.name, ours.result,
                                                 each.peers[i].name, theirs.result));
        }
    }
    std::string list;
    for (std::size_t i = 0; i < peers.size(); ++i) {
        const std::string& name = each.peers[i].name;
        list += fmt::format("{}{} {:.2f}", i > 0 ? ", " : "", json ? '"' + name + "\":" : name, peers[i]);
    }
    if (json) {
        fmt::print(R"({{"case": "{}", "unit": "{}", "vtb": {:.2f}, "peers": {{{}}}}}{})", each.name, each.unit, own,
                   list, '\n');
    } else {
        fmt::print("{:<18}{:>9.2f} {:<3} {:<34} {} {}\n", each.name, own, each.unit, list,
                   own <= each.allowed(peers) ? "meets " : "MISSES", each.target);
    }
    std::fflush(stdout);
    if (!each.details) return;
    // Apart too: the heap that it would leave here would slow every later case, and hide their memory.
    const int output = dup(json ? STDERR_FILENO : STDOUT_FILENO);
    measureApart([&] {
        dprintf(output, "%s\n", each.details().c_str());
        return Measurement{};
    });
    close(output);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    std::vector<std::string> wanted(argv + 1, argv + argc);
    const bool json = std::erase(wanted, "--json") != 0;
    setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
    try {
        std::string names;
        bool found = false;
        for (const auto make : bench::CaseList::all()) {
            for (const bench::Case& each : make()) {
                names += " " + each.name;
                const auto matches = [&](const std::string& name) {
                    return each.name == name || each.name.starts_with(name + "/");
                };
                if (!wanted.empty() && std::none_of(wanted.begin(), wanted.end(), matches)) continue;
                bench::run(each, json);
                found = true;
            }
        }
        if (!found) std::fprintf(stderr, "there is no such case; the cases are:%s\n", names.c_str());
        return found ? 0 : 2;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 3;
    }
}
