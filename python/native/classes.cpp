// The meta-system as Python sees it, and the classes that Python adds to it.
#include "values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace vtb::python {
namespace {

/// A notebook defines a class again and again, so the newest of a name wins.
class Host final : public Runtime {
public:
    void define(const std::shared_ptr<const ClassInfo>& info, py::handle type) {
        const std::scoped_lock lock(mutex_);
        newest_[info->name()] = info;
        types_[info] = type.inc_ref();
    }
    py::handle pythonTypeOf(const ClassInfo& info) {
        const std::scoped_lock lock(mutex_);
        return types_.at(info.shared_from_this());
    }

    using Runtime::get;
    std::shared_ptr<const ClassInfo> get(std::string_view name) override {
        {
            const std::scoped_lock lock(mutex_);
            if (const auto found = newest_.find(name); found != newest_.end()) return found->second;
        }
        return Runtime::get(name);
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const ClassInfo>, std::less<>> newest_;
    std::map<std::shared_ptr<const ClassInfo>, py::handle> types_;
};

Host& host() {
    static Host* const only = new Host;
    return *only;
}

thread_local PyObject* hookFailure = nullptr;

class PythonTask;

/// How a component's Python object reaches its node. It may outlive the node.
struct Fields {
    PythonTask& node() const;
    py::object read(const std::string& name) const;
    void write(const std::string& name, py::handle value) const;
    py::object readModel(const std::string& path) const;

    PythonTask* task = nullptr;
    bool isCalculating = false;
};

class PythonTask final : public TaskStep {
public:
    static void describe(Class<PythonTask>& c) { c.calculatesAlone(); }

    PythonTask() = default;
    ~PythonTask() override {  // NOLINT(bugprone-exception-escape): only if the interpreter is broken
        if (!self_) return;
        const py::gil_scoped_acquire gil;
        fields_->task = nullptr;
        self_ = {};
    }
    PythonTask(const PythonTask&) = delete;
    PythonTask& operator=(const PythonTask&) = delete;

    void initialize() override {
        inPython([&] {
            const py::object fields = py::cast(Fields{this});
            self_ = host().pythonTypeOf(classInfo()).attr("_embody")(fields);
            if (fields_ != nullptr) fields_->task = nullptr;
            fields_ = fields.cast<Fields*>();
            self_.attr("_begin")();
        });
    }
    void calculate(Duration step) override {
        inPython([&] {
            fields_->isCalculating = true;
            const std::unique_ptr<Fields, void (*)(Fields*)> reset(fields_,
                                                                   [](Fields* each) { each->isCalculating = false; });
            self_.attr("calculate")(seconds(step));
        });
    }
    void finish() override { callHook("finish"); }

    bool saveState(PrivateState& state) override {
        bool saved = true;
        inPython([&] {
            const py::object bytes = self_ ? self_.attr("_pickle")() : py::bytes();
            saved = !bytes.is_none();
            if (saved) state.bytes = bytes.cast<std::string>();
        });
        return saved;
    }
    void restoreState(const PrivateState& state) override {
        inPython([&] { self_.attr("_unpickle")(py::bytes(state.bytes)); });
    }

private:
    void load() override { callHook("load"); }
    void save() override { callHook("save"); }

    void callHook(const char* name) {
        if (self_) inPython([&] { self_.attr(name)(); });
    }

    static void inPython(const std::function<void()>& step) {
        const py::gil_scoped_acquire gil;
        try {
            step();
        } catch (const py::error_already_set& error) {
            if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
            Py_XSETREF(hookFailure, error.value().inc_ref().ptr());
            throw Error(fmt::format("{}: {}", std::string(py::str(error.type().attr("__name__"))),
                                    std::string(py::str(error.value()))),
                        ErrorCode::RunFailed);
        }
    }

    py::object self_;
    Fields* fields_ = nullptr;  // `self_` holds it
};

PythonTask& Fields::node() const {
    if (task != nullptr && task->isAlive()) return *task;
    PyErr_SetString(py::module_::import("vtb.errors").attr("DeletedNodeError").ptr(), "this node has been deleted");
    throw py::error_already_set();
}

py::object Fields::read(const std::string& name) const {
    Property& property = node().property(name);
    return toPython(property.workingData(), property.member().type());
}

void Fields::write(const std::string& name, py::handle value) const {
    Property& property = node().property(name);
    const Member& member = property.member();
    const Value given = toValue(value, member);
    const bool needsReading = given.kind() == Kind::Text && member.type().kind != Kind::Text;
    (needsReading ? member.format.parse(given.as<std::string>()) : given)
        .assignTo(member.type(), property.workingData());
}

py::object Fields::readModel(const std::string& path) const {
    if (isCalculating) throw Error("calculate cannot use the model; read it in load or save");
    Database& database = node().database();
    const std::vector<MemberRef> members = database.resolveEndpoint(path, *node().parent()).members();
    if (members.empty()) throw Error(path + " has no value");
    return toPython(members.front().property().get(), *members.front().member, &database);
}

void addField(ClassBuilder& builder, py::handle field) {
    static const std::map<std::string, Role> roles{
        {"parameter", Role::Parameter}, {"input", Role::Input}, {"output", Role::Output}, {"state", Role::State}};
    const auto text = [&](const char* key) { return field.attr(key).cast<std::string>(); };
    MemberBuilder member = builder.add(roles.at(text("role")), text("name"), typeNamed(text("type")), text("help"));
    member.unit(Unit::parse(text("unit")));
    for (const auto& [key, set] :
         {std::pair("above", &MemberBuilder::above), std::pair("at_least", &MemberBuilder::atLeast),
          std::pair("below", &MemberBuilder::below), std::pair("at_most", &MemberBuilder::atMost)}) {
        if (!field.attr(key).is_none()) (member.*set)(field.attr(key).cast<double>());
    }
    member.initially(toValue(field.attr("default"), member.member()));
}

void defineClass(const std::string& name, const std::string& help, const py::list& fields, py::handle type) {
    static const auto base = Class<PythonTask>("python.TaskStep", host().get(typeid(TaskStep))).finish();
    ClassBuilder builder(name, base);
    builder.help(help);
    for (const py::handle field : fields) addField(builder, field);
    host().define(builder.finish(), type);
}

py::list classNames() {
    py::list names;
    for (const auto& info : host().classes()) names.append(info->name());
    for (const PluginManifest& plugin : host().manifests()) {
        for (const std::string& name : plugin.classes) names.append(name);
    }
    return names;
}

/// Whether a parameter shapes more than units.
bool gainsMembers(const ClassInfo& info) {
    return std::ranges::any_of(info.members(), [&](const Member& member) {
        return member.shaping && std::ranges::count(info.members(), member.name, &Member::unitParameter) == 0;
    });
}

py::dict describeClass(const std::string& name) {
    using namespace py::literals;
    const std::shared_ptr<const ClassInfo> info = host().get(name);
    return py::dict("name"_a = info->name(), "help"_a = info->help(), "abstract"_a = info->isAbstract(),
                    "open"_a = gainsMembers(*info), "members"_a = describeMembers(*info));
}

}  // namespace

Runtime& runtime() {
    return host();
}

py::object takeHookFailure() {
    return py::reinterpret_steal<py::object>(std::exchange(hookFailure, nullptr));
}

py::list describeMembers(const ClassInfo& info) {
    py::list members;
    for (const Member& member : info.members()) {
        if (member.hidden) continue;
        const Type* const type = member.format.type;
        const char* const kind = type == nullptr                                              ? ""
                                 : member.holdsReferences() || !member.format.choices.empty() ? "text"
                                 : type->kind == Kind::Record                                 ? "record"
                                 : type->kind == Kind::Array                                  ? "array"
                                                                                              : type->name.c_str();
        members.append(py::make_tuple(member.name, roleName(member.role), kind, member.format.unit.symbol(),
                                      toPython(member.help), member.fixed));
    }
    return members;
}

void bindClasses(py::module_& module) {
    py::class_<Fields>(module, "Fields")
        .def("read", &Fields::read)
        .def("write", &Fields::write)
        .def("read_model", &Fields::readModel)
        .def("now", [](const Fields& fields) { return seconds(fields.node().now()); });
    module.def("define_class", &defineClass);
    module.def("class_names", &classNames);
    module.def("describe_class", &describeClass);
}

}  // namespace vtb::python
