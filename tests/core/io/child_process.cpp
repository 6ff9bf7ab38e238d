#include <support.hpp>

#include <vtb/child_process.hpp>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

using namespace vtb;
using namespace vtb::test;
using namespace std::chrono_literals;

namespace {

/// Whether that process ends within ten seconds. One that nobody has reaped counts as ended.
bool endsSoon(int id) {
    for (int i = 0; i < 1000; ++i) {
        std::string line;
        std::getline(std::ifstream("/proc/" + std::to_string(id) + "/stat"), line);
        if (line.empty() || line.find(") Z") != std::string::npos) return true;
        std::this_thread::sleep_for(10ms);
    }
    return false;
}

}  // namespace

TEST_CASE("a child process gets its arguments, environment and folder, and its output and status are kept") {
    const Scratch scratch;
    scratch.write("here", "in the folder");
    const ChildProcess child({.command = {"sh", "-c", R"(echo "$1 $HOME"; cat - here >&2; exit 3)", "sh", "a; $b"},
                              .environment = {"HOME=elsewhere"},
                              .folder = scratch.path()});
    REQUIRE(child.waitFor(60s));
    CHECK(child.output() == "a; $b elsewhere\nin the folder");
    CHECK(child.status() == 3);
    CHECK(child.fate() == "exited with status 3");
}

TEST_CASE("a child process inherits only the descriptors that it is given") {
    const Scratch scratch;
    const int first = open(scratch.write("first", "one ").c_str(), O_RDONLY);
    const int second = open(scratch.write("second", "two ").c_str(), O_RDONLY | O_CLOEXEC);
    const int stray = fcntl(first, F_DUPFD, 40);
    const ChildProcess child({.command = {"sh", "-c", "cat <&3; cat <&4; test -e /proc/$$/fd/" + std::to_string(stray)},
                              .descriptors = {second, first}});
    REQUIRE(child.waitFor(60s));
    CHECK(child.output() == "two one ");
    CHECK(child.status() == 1);
    for (const int each : {first, second, stray}) close(each);
}

TEST_CASE("a child process that talks much is never blocked, and its last words are kept") {
    const ChildProcess child({.command = {"seq", "200000"}});
    REQUIRE(child.waitFor(60s));
    CHECK(child.output().size() == 65'536);
    CHECK(child.output().ends_with("199999\n200000\n"));
}

TEST_CASE("a program that cannot be started is named") {
    const Scratch scratch;
    CHECK_ERROR(ChildProcess({.command = {"no-such-program"}}), "there is no program 'no-such-program'");
    CHECK_ERROR(ChildProcess({.command = {scratch.write("text", "")}}), "there is no program");
    CHECK_ERROR(ChildProcess({.command = {"true"}, .folder = scratch.path("absent")}),
                "true: cannot be started: No such file");
}

TEST_CASE("a child process outlives the thread that started it, and can be signalled") {
    std::unique_ptr<ChildProcess> child;
    std::thread([&] { child = std::make_unique<ChildProcess>(ChildProcess::Options{{"sleep", "600"}}); }).join();
    CHECK(!child->waitFor(100ms));
    CHECK(child->isRunning());
    child->signal(SIGTERM);
    REQUIRE(child->waitFor(60s));
    CHECK(child->fate() == "was killed by signal 15 (Terminated)");
    CHECK(child->status() == 143);
}

TEST_CASE("a child process and its own children end with their owner") {
    int id = 0;
    int grandchild = 0;
    {
        const ChildProcess child({.command = {"sh", "-c", "sleep 600 & echo $!; wait"}});
        while (child.output().empty()) REQUIRE(!child.waitFor(10ms));
        id = child.id();
        grandchild = std::stoi(child.output());
    }
    CHECK(endsSoon(id));
    CHECK(endsSoon(grandchild));
}

TEST_CASE("a child process and its own children end when their owner is killed") {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const pid_t owner = fork();
    if (owner == 0) {
        const ChildProcess child({.command = {"sh", "-c", "sleep 600 & echo $!; wait"}});
        while (child.output().empty() && !child.waitFor(10ms)) {
        }
        const std::array ids{child.id(), std::stoi(child.output())};
        if (write(ends[1], ids.data(), sizeof ids) > 0) (void)raise(SIGKILL);
        _exit(1);
    }
    close(ends[1]);
    std::array<int, 2> ids{};
    REQUIRE(read(ends[0], ids.data(), sizeof ids) == sizeof ids);
    waitpid(owner, nullptr, 0);
    CHECK(endsSoon(ids[0]));
    CHECK(endsSoon(ids[1]));
    close(ends[0]);
}

TEST_CASE("lines and messages pass both ways through a child's channel") {
    const std::chrono::seconds patience(60);
    ChildProcess lines({.command = {"cat"}, .channel = ChildProcess::Channel::StandardStreams});
    CHECK(!lines.pollLine({}));
    lines.send("one\r\ntwo\nlast", patience);
    CHECK(lines.receiveLine(patience) == "one");
    CHECK(lines.receiveLine(patience) == "two");
    lines.closeInput();
    CHECK(lines.receiveLine(patience) == "last");
    CHECK_ERROR(lines.receiveLine(patience), "exited with status 0");

    // More than the sockets hold, so both sides would wait for each other if sending did not read.
    ChildProcess echo({.command = {"sh", "-c", "cat <&3 >&3"}, .channel = ChildProcess::Channel::Descriptor});
    const std::string large(3'000'000, '\0');
    echo.sendMessage(large, patience);
    echo.sendMessage("", patience);
    CHECK((echo.receiveMessage(patience) == large));
    CHECK(echo.receiveMessage(patience).empty());
}

TEST_CASE("a message beyond the limit is refused before it comes") {
    ChildProcess child({.command = {"sh", "-c", R"(printf '\1\0\0\100\0\0\0\0' >&3; exec sleep 600)"},
                        .channel = ChildProcess::Channel::Descriptor});
    CHECK_ERROR(child.receiveMessage(std::chrono::seconds(60)), "a message of more than 1 GiB");
}

TEST_CASE("a child that is silent or gone is reported through its channel") {
    const std::chrono::milliseconds brief(50);
    ChildProcess child({.command = {"sleep", "600"}, .channel = ChildProcess::Channel::StandardStreams});
    CHECK_ERROR(child.receiveLine(brief), "did not answer within 0.05 s");
    CHECK_ERROR(child.send(std::string(3'000'000, 'x'), brief), "did not answer within 0.05 s");
    child.signal(SIGKILL);
    CHECK_ERROR(child.receiveMessage(std::chrono::seconds(60)), "was killed by signal 9");
    CHECK_ERROR(child.send("x", brief), "was killed by signal 9");
    CHECK_ERROR(ChildProcess({.command = {"true"}}).closeInput(), "without a channel");
}
