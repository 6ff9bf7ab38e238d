#include "session.hpp"

#include "keyboard.hpp"
#include "values.hpp"

#include <vtb/overrides.hpp>

namespace vtb::python {
namespace {

void passOn(const py::object& logger, const Diagnostic& message) {
    const py::gil_scoped_acquire gil;
    try {
        logger(static_cast<int>(message.severity), toPython(message.text()));
    } catch (py::error_already_set& error) {
        error.discard_as_unraisable("the log of a simulation");
    }
}

}  // namespace

Session::Session(std::unique_ptr<Simulation> simulation, py::object listener, py::object logger)
    : listener_(std::move(listener)), logger_(std::move(logger)), simulation_(std::move(simulation)) {
    for (const Diagnostic& warning : simulation_->warnings()) passOn(logger_, warning);
    log_ = simulation_->onLog([this](const Diagnostic& message) { passOn(logger_, message); });
}

// Its nodes may wait for threads of their own that need the GIL.
Session::~Session() {  // NOLINT(bugprone-exception-escape): only if the interpreter is broken
    const py::error_scope pending;
    const py::gil_scoped_release released;
    watches_.clear();
    simulation_.reset();
}

Simulation& Session::simulation() {
    if (driver_ != std::thread::id() && driver_ != std::this_thread::get_id())
        throw Error("the simulation is running on another thread; only commands and interrupt() can reach it now");
    return *simulation_;
}

void Session::record(const RecordOptions& options) {
    auto rows = std::make_unique<Rows>();
    Rows* const kept = rows.get();
    simulation().record(std::move(rows), options);
    rows_ = kept;
}

RunStatus Session::drive(const std::function<RunStatus()>& step) {
    if (driver_ != std::thread::id()) throw Error("the simulation is running already");
    const auto leave = [](Session* self) {
        self->driver_ = {};
        self->isInterrupted_ = false;
    };
    const std::unique_ptr<Session, decltype(leave)> driving(this, leave);
    driver_ = std::this_thread::get_id();
    callbackFailure_ = {};
    takeHookFailure();
    while (true) {
        RunStatus status{};
        bool pressed = false;
        {
            const Keyboard keyboard(*simulation_);
            const py::gil_scoped_release released;
            status = step();
            pressed = keyboard.wasPressed();
        }
        if (callbackFailure_) std::rethrow_exception(std::exchange(callbackFailure_, {}));
        if (pressed) PyErr_SetInterrupt();
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        if (status != RunStatus::Interrupted || isInterrupted_) return status;
    }
}

void Session::interrupt() {
    isInterrupted_ = driver_ != std::thread::id();
    if (isInterrupted_) simulation_->interrupt();
}

py::object Session::command(Command command, py::handle value) {
    const Member* member = nullptr;
    if (command.action == Command::Action::Set || command.action == Command::Action::Call) {
        if (driver_ == std::thread::id() || driver_ == std::this_thread::get_id()) {
            const std::vector<MemberRef> members =
                database().resolveEndpoint(command.path, database().root()).members();
            if (members.empty()) throw Error(command.path + " is a bundle, which has no value");
            member = members.front().member;
            command.value = toValue(value, *member);
        } else if (!value.is_none()) {
            command.value = py::module_::import("vtb.values").attr("text_of")(value).cast<std::string>();
        }
    }
    if (driver_ != std::thread::id()) {
        simulation_->post(std::move(command));
        return py::none();
    }
    std::optional<CommandResult> result;
    drive([&] {
        result = applyNow(*simulation_, {command});
        return RunStatus::Reached;
    });
    if (!result->error.empty()) throw Error(result->error);
    return result->value.empty() ? py::none() : toPython(result->value.data(), result->value.type());
}

void Session::subscribe(std::int64_t number, const std::string& path) {
    Watch entry{path};
    watch(number, entry);
    watches_.emplace(number, std::move(entry));
}

void Session::watch(std::int64_t number, Watch& entry) {
    entry.subscription =
        database().property(entry.path).subscribe([this, number](Property& changed) { tell(number, changed); });
}

// An observer must not fail the run, so its exception waits for the end of the instant.
void Session::tell(std::int64_t number, const Property& property) {
    const py::gil_scoped_acquire gil;
    if (isTravelling_ || callbackFailure_) return;
    try {
        const py::object value = toPython(property.get(), property.member(), &simulation_->database());
        if (!listener_(number, seconds(simulation_->now()), value).cast<bool>()) watches_.erase(number);
    } catch (const py::error_already_set&) {
        callbackFailure_ = std::current_exception();
        simulation_->interrupt();
    }
}

RunStatus Session::travel(const std::function<RunStatus()>& step) {
    if (driver_ != std::thread::id()) throw Error("the simulation is running, so it cannot go back now");
    const auto arrive = [](Session* self) {
        self->isTravelling_ = false;
        ++self->travels_;
        for (auto& [number, entry] : self->watches_) {
            try {
                if (!entry.subscription.isActive()) self->watch(number, entry);
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its node is not there at this time
            }
        }
    };
    const std::unique_ptr<Session, decltype(arrive)> travelling(this, arrive);
    isTravelling_ = true;
    return drive(step);
}

py::tuple Session::results() {
    const Time now = simulation().now();
    if (rows_ == nullptr) throw Error("this simulation records nothing");
    // A row is written only as its instant is left, so until then the present stands in for it.
    const bool lacksNow = !rows_->isFinished && (rows_->times.empty() || rows_->times.back().as<Time>() < now);
    py::list columns;
    for (const Rows::Column& column : rows_->columns) {
        std::vector<Value> values = column.values;
        try {
            if (lacksNow) values.push_back(database().property(column.path).get());
        } catch (const Error&) {
            values.emplace_back();  // its node is deleted
        }
        columns.append(py::make_tuple(column.path, column.member->format.unit.symbol(),
                                      toPython(values, *column.member, database())));
    }
    std::vector<Value> times = rows_->times;
    if (lacksNow) times.emplace_back(now);
    return py::make_tuple(toPython(times, Member{.format = {&typeOf<Time>()}}, database()), columns);
}

py::list Session::checks() {
    py::list checks;
    for (const Verdict& each : simulation().verdicts()) {
        const py::object passed = each.passed ? py::object(py::bool_(*each.passed)) : py::none();
        const py::object time = each.passed ? py::object(py::float_(seconds(each.time))) : py::none();
        checks.append(py::make_tuple(each.name, toPython(each.claim), passed, time, toPython(each.reason)));
    }
    return checks;
}

}  // namespace vtb::python
