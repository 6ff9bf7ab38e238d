#include "recording.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <algorithm>

namespace vtb {
namespace {

std::vector<Selection> allOutputs(Node& top) {
    std::vector<Selection> found;
    for (Node* node = &top; node != nullptr; node = node->nextUnder(top)) {
        for (const Member& member : node->classInfo().members()) {
            if (member.role == Role::Output && !member.hidden)
                found.push_back({MemberRef{node, &member}.path(), &node->property(member)});
        }
    }
    return found;
}

std::vector<Selection> selectAll(std::string_view patterns, Node& start) {
    std::vector<Selection> found;
    std::vector<std::string> errors;
    for (const std::string_view pattern : splitPaths(patterns)) {
        try {
            const std::vector<Selection> more = start.database().select(pattern, start);
            found.insert(found.end(), more.begin(), more.end());
        } catch (const Error& error) {
            errors.emplace_back(error.what());
        }
    }
    if (!errors.empty()) throw Error(join(errors, "\n"));
    return found;
}

}  // namespace

void Recorder::describe(Class<Recorder>& c) {
    c.help("Chooses what goes into the results. Several recorders share one table.");
    c.observer();
    c.parameter("select", &Recorder::select_, "Patterns, separated by spaces; if empty, every output").paths().fixed();
    c.parameter("every", &Recorder::every_, "Time between rows; if not given, a row for each change").fixed();
}

std::vector<Selection> Recorder::selection() const {
    return select_->empty() ? allOutputs(*parent()) : selectAll(*select_, *parent());
}

Recording::Recording(Database& database, const RecordOptions& options, std::unique_ptr<ResultWriter> writer,
                     std::atomic<bool>& attention)
    : writer_(std::move(writer)), attention_(attention), root_(database.root()) {
    Node& root = database.root();
    bool chosen = !options.patterns.empty();
    for (const std::string& patterns : options.patterns) add(selectAll(patterns, root), options.every);
    for (Node* node = &root; node != nullptr && options.patterns.empty(); node = node->nextUnder(root)) {
        const auto* const recorder = dynamic_cast<const Recorder*>(node);
        if (recorder != nullptr) add(recorder->selection(), options.every ? options.every : recorder->every());
        chosen = chosen || recorder != nullptr;
    }
    if (!chosen) add(allOutputs(root), options.every);
    subscriptions_.push_back(database.onDelete([this](const Node& node) {
        const auto [first, last] = columnsOfNode_.equal_range(&node);
        for (auto entry = first; entry != last; ++entry) {
            values_[entry->second] = nullptr;
            needsRow_ = touched_ = true;
            attention_.store(true, std::memory_order_relaxed);
        }
        columnsOfNode_.erase(first, last);
    }));
    writer_->begin(columns_);
}

Recording::~Recording() {
    for (Watched& watched : watched_) columns_[watched.column].member->type().destroy(watched.last.data());
}

void Recording::add(const std::vector<Selection>& selection, Period every) {
    if (every && std::find(grids_.begin(), grids_.end(), every) == grids_.end()) grids_.push_back(every);
    for (const Selection& selected : selection) {
        const auto [entry, isNew] = columnOfPath_.emplace(selected.path, columns_.size());
        if (isNew) {
            columns_.push_back({selected.path, &selected.property->member()});
            properties_.emplace_back();
            values_.emplace_back();
            bind(entry->second, *selected.property);
        }
        if (!every) watch(entry->second);
    }
}

void Recording::bind(std::size_t column, Property& property) {
    property.subscribers();  // has an on-demand property kept up to date
    properties_[column] = &property;
    values_[column] = property.data();
    columnsOfNode_.emplace(&property.owner(), column);
}

void Recording::rebind(Database& database) {
    std::vector<bool> found(columns_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (values_[column] != nullptr) continue;
        try {
            Property& property = database.property(columns_[column].path);
            found[column] = property.member().type().is(columns_[column].member->type());
            if (found[column]) bind(column, property);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its node is not there at this time
        }
    }
    std::erase_if(subscriptions_, [](const Subscription& each) { return !each.isActive(); });
    for (const Watched& watched : watched_) {
        if (found[watched.column]) subscribe(watched.column);
    }
    touched_ = true;
    next_ = {};
}

void Recording::discardFrom(Time time) {
    try {
        if (lastRow_ >= time) writer_->discardFrom(time);
    } catch (const Error& error) {
        if (error.code() == ErrorCode::RunFailed) throw;
        root_.log(Severity::Warning, std::string("the results keep the rows of the abandoned course: ") + error.what());
    }
    lastRow_ = std::min(lastRow_, Time{time.ns - 1});
    lastSample_ = std::min(lastSample_, Time{time.ns - 1});
}

void Recording::resume(Time time) {
    discardFrom(time);
    suspended_ = false;
    next_ = {};
}

void Recording::watch(std::size_t column) {
    const Type& type = columns_[column].member->type();
    type.construct(watched_.emplace_back(Watched{column, std::vector<std::uint64_t>((type.size + 7) / 8)}).last.data());
    subscribe(column);
}

void Recording::subscribe(std::size_t column) {
    subscriptions_.push_back(properties_[column]->subscribe([this](const Property& property) {
        touched_ = true;
        needsRow_ = needsRow_ || property.member().role == Role::Event;  // its value may repeat
        attention_.store(true, std::memory_order_relaxed);
    }));
}

// A value that changed and changed back within the instant is no change.
bool Recording::hasChanged() {
    if (!std::exchange(touched_, false)) return false;
    bool changed = std::exchange(needsRow_, false) && !watched_.empty();
    for (Watched& watched : watched_) {
        const Member& member = *columns_[watched.column].member;
        const void* const value = values_[watched.column];
        if (value == nullptr || member.type().equal(value, watched.last.data())) continue;
        member.type().assign(watched.last.data(), value);
        changed = true;
    }
    return changed;
}

void Recording::write(Time now) {
    if (now <= lastRow_ || suspended_) return;
    lastRow_ = now;
    writer_->row(now, values_);
}

void Recording::sample(Time now) {
    if ((hasChanged() || now >= next_) && now > lastSample_) write(now);
    lastSample_ = std::max(lastSample_, now);
    if (now < next_) return;
    next_ = Time::never();
    for (const Period grid : grids_) next_ = std::min(next_, grid.tickAfter(now));
}

void Recording::finish(Time now, bool complete) {
    if (complete) {
        sample(now);
        if (!grids_.empty()) write(now);
    }
    writer_->finish();
}

}  // namespace vtb
