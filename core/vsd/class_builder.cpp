#include <vtb/class_builder.hpp>
#include <vtb/digest.hpp>
#include <vtb/port.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace vtb {
namespace {

bool isReserved(std::string_view name) {
    return name.empty() || name == "name" || name == "uuid" || name == "classVersion";
}

}  // namespace

MemberBuilder& MemberBuilder::unit(std::string_view symbol) {
    return unit(Unit(symbol));
}
MemberBuilder& MemberBuilder::unit(const Unit& unit) {
    member_.format.unit = unit;
    return *this;
}
MemberBuilder& MemberBuilder::unitFrom(std::string_view parameter) {
    member_.unitParameter = parameter;
    return *this;
}
MemberBuilder& MemberBuilder::difference() {
    member_.format.difference = true;
    return *this;
}
MemberBuilder& MemberBuilder::above(double bound) {
    member_.format.lowest = {bound, false};
    return *this;
}
MemberBuilder& MemberBuilder::atLeast(double bound) {
    member_.format.lowest = {bound, true};
    return *this;
}
MemberBuilder& MemberBuilder::below(double bound) {
    member_.format.highest = {bound, false};
    return *this;
}
MemberBuilder& MemberBuilder::atMost(double bound) {
    member_.format.highest = {bound, true};
    return *this;
}
MemberBuilder& MemberBuilder::choices(std::initializer_list<std::string_view> names) {
    std::vector<Choice>& choices = member_.format.choices;
    for (const std::string_view name : names)
        choices.push_back({std::string(name), static_cast<std::int64_t>(choices.size())});
    return *this;
}
MemberBuilder& MemberBuilder::initially(const Value& value) {
    member_.defaultValue = value;
    return *this;
}
MemberBuilder& MemberBuilder::fixed() {
    member_.fixed = true;
    return *this;
}
MemberBuilder& MemberBuilder::required() {
    member_.required = true;
    return *this;
}
MemberBuilder& MemberBuilder::shaping() {
    member_.shaping = true;
    return fixed();
}
MemberBuilder& MemberBuilder::hidden() {
    member_.hidden = true;
    return *this;
}
MemberBuilder& MemberBuilder::unhashed() {
    member_.unhashed = true;
    return *this;
}
MemberBuilder& MemberBuilder::onDemand() {
    member_.onDemand = true;
    return unhashed();
}
MemberBuilder& MemberBuilder::owning() {
    member_.owning = true;
    return *this;
}
MemberBuilder& MemberBuilder::takesStartValue() {
    member_.takesStartValue = true;
    return *this;
}
MemberBuilder& MemberBuilder::inputFile() {
    member_.textUse = TextUse::InputFile;
    return fixed();
}
MemberBuilder& MemberBuilder::outputFile() {
    member_.textUse = TextUse::OutputFile;
    return fixed();
}
MemberBuilder& MemberBuilder::paths() {
    member_.textUse = TextUse::Paths;
    return *this;
}
MemberBuilder& MemberBuilder::intercepts() {
    member_.intercepts = true;
    return paths();
}
MemberBuilder& MemberBuilder::formerly(std::string_view name) {
    member_.formerNames.emplace_back(name);
    return *this;
}

ClassBuilder::ClassBuilder(std::string name, std::shared_ptr<const ClassInfo> base)
    : info_(base ? std::make_shared<ClassInfo>(*base) : std::make_shared<ClassInfo>()) {
    info_->name_ = std::move(name);
    info_->base_ = std::move(base);
    info_->formerNames_.clear();
    info_->version_ = 1;
    info_->migration_ = nullptr;
}

void ClassBuilder::help(std::string_view text) {
    info_->help_ = text;
}
void ClassBuilder::shape(ClassInfo::Shaper shaper) {
    info_->shaper_ = shaper;
}
void ClassBuilder::inner() {
    info_->inner_ = true;
}
void ClassBuilder::observer() {
    info_->observer_ = true;
}
void ClassBuilder::repeats() {
    info_->persistence_ = Persistence::Repeats;
}
void ClassBuilder::external() {
    info_->persistence_ = Persistence::External;
}
void ClassBuilder::calculatesAlone() {
    info_->calculatesAlone_ = true;
}
void ClassBuilder::abstract() {
    info_->construct_ = nullptr;
}
void ClassBuilder::latches() {
    info_->latches_ = true;
}
void ClassBuilder::formerly(std::string_view name) {
    info_->formerNames_.emplace_back(name);
}

void ClassBuilder::version(int number, ClassInfo::Migration migration) {
    info_->version_ = number;
    info_->migration_ = migration;
}

Member& ClassBuilder::append(Role role, std::string_view name, const Type* type, std::string_view help,
                             std::size_t offset) {
    constexpr std::size_t mostMembers = 0xffffff;
    if (info_->members_.size() == mostMembers)
        throw Error(fmt::format("{} has more than {} members", info_->name_, mostMembers));
    Member& member = info_->members_.emplace_back();
    member.name = name;
    member.help = help;
    member.role = role;
    member.format.type = type;
    if (type != nullptr && (type->kind == Kind::Time || type->kind == Kind::Period)) member.format.unit = Unit("s");
    if (type != nullptr && (type->element != nullptr ? type->element : type)->kind == Kind::Reference &&
        member.isProperty()) {
        member.refersTo = [](const Node&) { return true; };
    }
    member.index = static_cast<std::uint32_t>(info_->members_.size() - 1);
    member.offset = static_cast<std::uint32_t>(offset);
    member.nameDigest = Digest().add(name).value();
    return member;
}

std::size_t ClassBuilder::reserve(std::size_t bytes) {
    return std::exchange(info_->size_, info_->size_ + ((bytes + 7) / 8 * 8));
}

MemberBuilder ClassBuilder::add(Role role, std::string_view name, const Type& type, std::string_view help) {
    if (role > Role::Event) throw Error(fmt::format("a {} is not a property", roleName(role)));
    return MemberBuilder(append(role, name, &type, help, reserve(sizeof(Property) + (2 * type.size))));
}

MemberBuilder ClassBuilder::addPort(std::string_view name, const PortKind& kind, std::string_view help,
                                    std::string_view like) {
    const Member pattern = like.empty() ? Member() : info_->member(like);
    Member& member = append(Role::MessagePort, name, kind.message, help, reserve(sizeof(MessagePort)));
    member.portKind = kind;
    member.invoke = pattern.invoke;
    member.key = pattern.key;
    return MemberBuilder(member);
}

MemberBuilder ClassBuilder::addMethod(std::string_view name, const Type* argument, std::string_view help,
                                      std::function<Value(Node&, const Value&)> body) {
    using Body = decltype(body);
    Member& member = append(Role::Method, name, argument, help, 0);
    member.closure = std::make_shared<Body>(std::move(body));
    member.invoke = [](const Member& self, Node& node, const Value& value) {
        return (*static_cast<Body*>(self.closure.get()))(node, value);
    };
    return MemberBuilder(member);
}

MemberBuilder ClassBuilder::bundle(std::string_view name, const PortKind& kind, std::vector<BundlePart> parts,
                                   std::string_view help) {
    for (const BundlePart& part : parts) {
        if (!info_->member(part.member).isPort())
            throw Error(fmt::format("{}: '{}' is not a port", info_->name_, part.member));
    }
    Member& member = append(Role::Bundle, name, nullptr, help, 0);
    member.portKind = kind;
    member.parts = std::move(parts);
    return MemberBuilder(member);
}

MemberBuilder ClassBuilder::change(std::string_view name) {
    return MemberBuilder(info_->members_[info_->member(name).index]);
}

void ClassBuilder::addFeedThrough(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                                  FeedThrough rule) {
    indexNames();
    const auto indexOf = [&](const std::string& name) {
        const Member& member = info_->member(name);
        if (!member.isProperty()) throw Error(fmt::format("{}: '{}' has no value to feed through", info_->name_, name));
        return member.index;
    };
    for (const std::string& name : inputs) rule.inputs.push_back(indexOf(name));
    for (const std::string& name : outputs) rule.outputs.push_back(indexOf(name));
    if (info_->latches_ && !rule.initialOnly) {
        throw Error(fmt::format("{} cannot feed through: a task or runner changes its outputs only when it saves",
                                info_->name_));
    }
    std::sort(rule.inputs.begin(), rule.inputs.end());
    std::sort(rule.outputs.begin(), rule.outputs.end());
    info_->feedThroughs_.push_back(std::move(rule));
}

void ClassBuilder::indexNames() {
    const std::vector<Member>& members = info_->members_;
    std::vector<std::uint32_t>& byName = info_->byName_;
    if (byName.size() == members.size()) return;
    byName.resize(members.size());
    std::iota(byName.begin(), byName.end(), 0U);
    std::sort(byName.begin(), byName.end(),
              [&](std::uint32_t a, std::uint32_t b) { return members[a].name < members[b].name; });
    for (std::size_t i = 0; i < byName.size(); ++i) {
        const std::string& name = members[byName[i]].name;
        if (isReserved(name)) {
            throw Error(
                fmt::format("{} cannot have a member called '{}', which model files reserve", info_->name_, name));
        }
        if (i > 0 && name == members[byName[i - 1]].name)
            throw Error(fmt::format("{} has two members called '{}'", info_->name_, name));
    }
}

// One node is made and looked at, so that a default is written once: in the C++ class.
void ClassBuilder::takeDefaults() {
    ClassInfo& info = *info_;
    std::vector<std::max_align_t> memory((info.size_ / sizeof(std::max_align_t)) + 1);
    const std::vector<std::uint32_t> inherited = std::exchange(info.redefined_, {});
    const auto destroy = [&](Node* node) { info.destroy(*node); };
    const std::unique_ptr<Node, decltype(destroy)> sample(info.build(memory.data()), destroy);
    const std::size_t baseMembers = info.base_ ? info.base_->members_.size() : 0;
    for (Member& member : info.members_) {
        if (!member.isProperty()) continue;
        void* const held = sample->property(member).workingData();
        const Value built = Value::copyOf(member.type(), held);
        const bool fromBase =
            member.index < baseMembers && member.defaultValue == info.base_->members_[member.index].defaultValue;
        const bool given = fromBase ? std::binary_search(inherited.begin(), inherited.end(), member.index)
                                    : !member.defaultValue.empty();
        if (given) member.defaultValue.assignTo(member.type(), held);
        member.defaultValue = Value::copyOf(member.type(), held);
        if (!(member.defaultValue == built)) info.redefined_.push_back(member.index);
    }
}

std::shared_ptr<const ClassInfo> ClassBuilder::finish() {
    ClassInfo& info = *info_;
    indexNames();
    info.methods_.clear();
    for (const Member& member : info.members_) {
        if (member.role == Role::Method && !member.closure) info.methods_.push_back({member.key, member.index});
        if (!member.unitParameter.empty()) change(member.unitParameter).shaping();
    }
    const bool shaped = info.base_ && info.base_->name_ == info.name_;
    info.needsShaping_ =
        !shaped && (info.shaper_ != nullptr || std::any_of(info.members_.begin(), info.members_.end(),
                                                           [](const Member& member) { return member.shaping; }));
    if (!info.isAbstract()) takeDefaults();
    return std::move(info_);
}

Shape::Shape(const std::shared_ptr<const ClassInfo>& base, std::span<const Setting> settings)
    : ClassBuilder(base->name(), base), settings_(settings) {
    version(base->version(), base->migration());
}

const Value& Shape::value(std::string_view parameter) {
    const Member& member = info().base()->member(parameter);
    if (!member.shaping)
        throw Error(fmt::format("{} must mark '{}' as shaping() to shape with it", info().name(), member.name));
    for (const Setting& setting : settings_) {
        if (setting.name == member.name) return setting.value;
    }
    return member.defaultValue;
}

std::string Shape::freeName(std::string_view wanted) {
    return (isReserved(wanted) || info().base()->findMember(wanted) != nullptr ? "var." : "") + std::string(wanted);
}

std::shared_ptr<const ClassInfo> Shape::run() {
    for (const Member& member : info().base()->members()) {
        if (!member.shaping) continue;
        const Value& given = value(member.name);
        if (member.required && given == member.defaultValue)
            throw Error(fmt::format("{} needs '{}'", info().name(), member.name));
        member.format.check(given);
        change(member.name).initially(given);
    }
    if (info().shaper_ != nullptr) info().shaper_(*this);
    for (Member& member : info().members_) {
        if (!member.unitParameter.empty() && member.format.unit.empty())
            member.format.unit = Unit::parse(text(member.unitParameter));
    }
    return finish();
}

}  // namespace vtb
