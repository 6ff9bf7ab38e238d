#pragma once

#include "model.hpp"
#include "rows.hpp"

#include <map>
#include <thread>

namespace vtb::python {

/// A simulation that Python drives. It runs without the GIL; meanwhile other threads can only post and interrupt, and
/// its own callbacks can also read. The GIL guards all that is not atomic here.
class Session final : public Tree {
public:
    /// `listener(number, time, value)` hears of changes, and returns whether it wants more; `logger(severity, text)` of
    /// messages.
    Session(std::unique_ptr<Simulation> simulation, py::object listener, py::object logger);
    ~Session() override;

    Database& database() override { return simulation().database(); }
    /// Throws if it is running on another thread.
    Simulation& simulation();

    void record(const RecordOptions& options);
    /// Calls `step` without the GIL, and again after an interruption that has no cause any more.
    RunStatus drive(const std::function<RunStatus()>& step);
    void interrupt();
    /// Applies the command, and returns what its method has. During a run it only posts it.
    py::object command(Command command, py::handle value);

    void subscribe(std::int64_t number, const std::string& path);
    /// As `drive`, for a rewind or restore. Callbacks hear nothing of it, and are subscribed again to remade nodes.
    RunStatus travel(const std::function<RunStatus()>& step);
    std::int64_t travels() const { return travels_; }

    py::tuple results();
    py::list checks();

private:
    struct Watch {
        std::string path;
        Subscription subscription;
    };

    void watch(std::int64_t number, Watch& entry);
    void tell(std::int64_t number, const Property& property);

    py::object listener_;
    py::object logger_;
    std::unique_ptr<Simulation> simulation_;
    Listener log_;
    Rows* rows_ = nullptr;
    std::map<std::int64_t, Watch> watches_;
    std::exception_ptr callbackFailure_;
    std::thread::id driver_;
    std::int64_t travels_ = 0;
    bool isTravelling_ = false;
    bool isInterrupted_ = false;
};

}  // namespace vtb::python
