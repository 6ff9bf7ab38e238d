#include "session.hpp"
#include "values.hpp"

#include <fmt/core.h>

namespace vtb::python {
namespace {

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11's signature
    const auto raise = [](const char* name, const Error& error) {
        const py::object type = py::module_::import("vtb.errors").attr(name);
        const py::object exception = type(toPython(error.what()));
        if (py::object cause = takeHookFailure()) {
            // KeyboardInterrupt and SystemExit stay what they are.
            if (PyErr_GivenExceptionMatches(cause.ptr(), PyExc_Exception) == 0)
                return PyErr_SetObject(py::type::of(cause).ptr(), cause.ptr());
            PyException_SetCause(exception.ptr(), cause.release().ptr());
        }
        PyErr_SetObject(type.ptr(), exception.ptr());
    };
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const ModelError& error) {
        raise("ModelError", error);
    } catch (const Error& error) {
        raise(error.code() == ErrorCode::RunFailed ? "RunError" : "Error", error);
    }
}

/// For a step that has no status of its own.
void perform(Session& session, const std::function<void(Simulation&)>& step) {
    Simulation& simulation = session.simulation();
    session.drive([&] {
        step(simulation);
        return RunStatus::Reached;
    });
}

std::unique_ptr<Session> openSession(const ModelFile& model, const py::dict& changes, py::object listener,
                                     py::object logger) {
    std::vector<Override> overrides;
    for (const auto& [path, text] : attributesOf(changes)) overrides.push_back({path, text, path});
    return std::make_unique<Session>(std::make_unique<Simulation>(runtime(), model.document(), overrides),
                                     std::move(listener), std::move(logger));
}

std::unique_ptr<Session> branchOff(const Snapshot& snapshot, py::object listener, py::object logger) {
    std::unique_ptr<Simulation> branch;
    {
        const py::gil_scoped_release released;
        branch = std::make_unique<Simulation>(runtime(), snapshot);
    }
    return std::make_unique<Session>(std::move(branch), std::move(listener), std::move(logger));
}

void startSession(Session& session, std::size_t historyBytes) {
    perform(session, [&](Simulation& simulation) {
        try {
            if (historyBytes != 0) simulation.keepHistory({.budget = historyBytes});
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has hardware, which `rewind` will say
        }
        simulation.start();
    });
}

int runSession(Session& session, const std::string& until, bool isRelative) {
    Simulation& simulation = session.simulation();
    const Time end = until.empty() ? simulation.database().root().stop()
                                   : (isRelative ? simulation.now() : Time()) + parseDuration(until);
    if (end == Time::never() && until.empty()) throw Error("the model has no stop time; say until when it is to run");
    if (end < simulation.now() && !until.empty())
        throw Error(fmt::format("it is {} already; rewind to get to {}", toString(simulation.now()), toString(end)));
    return static_cast<int>(session.drive([&] { return simulation.runUntil(end); }));
}

void bindCommands(py::class_<Session, Tree>& type) {
    using Text = const std::string&;
    type.def("set", [](Session& s, Text path, py::handle value) { s.command(Command::set(path, {}), value); })
        .def("call", [](Session& s, Text path, py::handle value) { return s.command(Command::call(path), value); })
        .def("connect", [](Session& s, Text from, Text to) { s.command(Command::connect(from, to), {}); })
        .def("disconnect", [](Session& s, Text from, Text to) { s.command(Command::disconnect(from, to), {}); })
        .def("remove", [](Session& s, Text path) { s.command(Command::remove(path), {}); })
        .def("create", [](Session& s, Text path, Text className, const py::dict& attributes) {
            s.command(Command::create(path, className, attributesOf(attributes)), {});
        });
}

void bindTimeTravel(py::module_& module, py::class_<Session, Tree>& type) {
    py::class_<Snapshot>(module, "Snapshot")
        .def_static("read", &Snapshot::read)
        .def("save", &Snapshot::save)
        .def("time", [](const Snapshot& snapshot) { return seconds(snapshot.time()); });
    type.def_static("branch", &branchOff)
        .def("travels", &Session::travels)
        .def("snapshot",
             [](Session& session) {
                 std::optional<Snapshot> taken;
                 perform(session, [&](Simulation& simulation) { taken = simulation.snapshot(); });
                 return *taken;
             })
        .def("restore",
             [](Session& session, const Snapshot& snapshot) {
                 session.travel(
                     [&simulation = session.simulation(), &snapshot] { return simulation.restore(snapshot); });
             })
        .def("rewind", [](Session& session, const std::string& to) {
            const Time time = Time() + parseDuration(to);
            session.travel([&simulation = session.simulation(), time] { return simulation.rewind(time); });
        });
}

void bindSession(py::module_& module) {
    py::class_<Session, Tree> type(module, "Session");
    bindCommands(type);
    bindTimeTravel(module, type);
    type.def_static("open", &openSession)
        .def("record",
             [](Session& session, const py::list& patterns, const std::string& every) {
                 RecordOptions options{{}, every.empty() ? Period() : parsePeriod(every)};
                 for (const py::handle pattern : patterns) options.patterns.push_back(pattern.cast<std::string>());
                 session.record(options);
             })
        .def("start", &startSession)
        .def("run", &runSession)
        .def("step",
             [](Session& session) {
                 bool stepped = false;
                 // An interruption that has come too late for the last run takes the first try.
                 perform(session, [&](Simulation& simulation) {
                     stepped = simulation.step();
                     if (!stepped) stepped = simulation.step();
                 });
                 return stepped;
             })
        .def("finish", [](Session& session) { perform(session, &Simulation::finish); })
        .def("interrupt", &Session::interrupt)
        .def("subscribe", &Session::subscribe)
        .def("results", &Session::results)
        .def("checks", &Session::checks)
        .def("now", [](Session& session) { return seconds(session.simulation().now()); })
        .def("hash", [](Session& session) { return fmt::format("{:016x}", session.simulation().hash()); });
}

}  // namespace

std::vector<Attribute> attributesOf(const py::dict& texts) {
    std::vector<Attribute> attributes;
    for (const auto& [name, text] : texts) attributes.push_back({name.cast<std::string>(), text.cast<std::string>()});
    return attributes;
}

}  // namespace vtb::python

// NOLINTNEXTLINE: the macro's names are pybind11's
PYBIND11_MODULE(_native, module) {
    using namespace vtb::python;
    py::register_local_exception_translator(&translate);
    module.attr("version") = std::string(vtb::libraryVersion());
    module.attr("installation") = vtb::installationFolder();
    bindClasses(module);
    bindModel(module);
    bindSession(module);
}
