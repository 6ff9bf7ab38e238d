#include "task_groups.hpp"

#include "failure.hpp"

#include <algorithm>

namespace vtb {
namespace {

/// The published copy of a real, which the private copy follows.
double* copiesOf(Property* real) {
    return static_cast<double*>(const_cast<void*>(real->data()));
}

}  // namespace

// The period settles ties, so that the order does not depend on when each group was made.
bool TaskGroups::endsLater(const Group* a, const Group* b) {
    if (a->end != b->end) return a->end > b->end;
    return std::pair(a->period.numerator(), a->period.denominator()) >
           std::pair(b->period.numerator(), b->period.denominator());
}

void TaskGroups::add(TaskStep& task, Time now) {
    if (task.steppedByAncestor_) return;
    task.checkPeriod();  // its class may have a validate() of its own
    const Period period = task.period();
    const auto [entry, isNew] = groups_.try_emplace({period.numerator(), period.denominator()});
    Group& group = entry->second;
    task.joined_ = group.lastJoined = now;
    group.members.push_back(&task);
    group.stale = true;
    if (!isNew) return;
    group.period = period;
    place(group, now);
}

void TaskGroups::place(Group& group, Time now) {
    const Period period = group.period;
    group.tick = period.ticksUntil(now);
    group.start = period.tick(group.tick);
    group.end = period.tick(group.tick + 1);
    if (group.start == now) {
        // In the order that `calculate` gives, so that load hooks run alike after a restore.
        const auto key = [](const Group* each) {
            return std::pair(each->period.numerator(), each->period.denominator());
        };
        due_.insert(std::find_if(due_.begin(), due_.end(), [&](const Group* each) { return key(each) > key(&group); }),
                    &group);
    } else {
        running_.push_back(&group);
        std::push_heap(running_.begin(), running_.end(), endsLater);
    }
    nextTick_ = std::min(nextTick_, group.end);
}

std::vector<Agenda::Waiting> TaskGroups::waiting() const {
    std::vector<Agenda::Waiting> found;
    for (const auto& [period, group] : groups_) {
        if (group.lastJoined <= group.start) continue;
        for (const TaskStep* task : group.members) {
            if (task->isAlive() && task->joined_ > group.start) found.push_back({task->id(), task->joined_});
        }
    }
    return found;
}

void TaskGroups::restore(Time now, const std::vector<Agenda::Waiting>& waiting, const Database& database) {
    running_.clear();
    due_.clear();
    nextTick_ = Time::never();
    for (auto& [period, group] : groups_) {
        place(group, now);
        group.isBatched = false;
        if (std::exchange(group.lastJoined, {}) == Time()) continue;
        for (TaskStep* task : group.members) task->joined_ = {};
        group.stale = true;
    }
    for (const Agenda::Waiting& each : waiting) {
        auto* const task = dynamic_cast<TaskStep*>(database.find(each.node));
        if (task == nullptr || task->steppedByAncestor_) continue;
        const auto found = groups_.find({task->period().numerator(), task->period().denominator()});
        if (found == groups_.end()) throw Error(task->path() + " was saved with another period");
        Group& group = found->second;
        task->joined_ = each.time;
        group.lastJoined = std::max(group.lastJoined, each.time);
        group.stale = true;
    }
}

void TaskGroups::relist(const TaskStep& task) {
    const auto found = groups_.find({task.period().numerator(), task.period().denominator()});
    if (found != groups_.end()) found->second.stale = true;
}

void TaskGroups::forgetDeletedNodes() {
    for (auto& [period, group] : groups_) {
        if (group.stale) rebuild(group);
    }
}

void TaskGroups::list(Group& group, TaskStep& task) {
    group.stepped.push_back(&task);
    if (task.hasLoad_) group.loadHooks.push_back(&task);
    if (task.hasSave_) group.saveHooks.push_back(&task);
    for (const Member& member : task.classInfo().members()) {
        if (!member.isProperty() || !task.property(member).isLatched()) continue;
        Property& property = task.property(member);
        const bool real = member.type().kind == Kind::Real;
        if (!member.isComputed()) {
            (real ? group.realLoads : group.otherLoads).push_back(&property);
        } else if (real) {
            group.realSaves.push_back({&property, Wire::shortcutFrom(property)});
        } else {
            group.otherSaves.push_back(&property);
        }
    }
}

void TaskGroups::rebuild(Group& group) {
    std::erase_if(group.members, [](const TaskStep* task) { return !task->isAlive(); });
    const auto inModelOrder = [](const TaskStep* a, const TaskStep* b) { return a->precedes(*b); };
    if (!std::is_sorted(group.members.begin(), group.members.end(), inModelOrder)) {
        std::sort(group.members.begin(), group.members.end(), inModelOrder);
    }
    for (auto* tasks : {&group.stepped, &group.loadHooks, &group.saveHooks}) tasks->clear();
    for (auto* properties : {&group.realLoads, &group.otherLoads, &group.otherSaves}) properties->clear();
    group.realSaves.clear();
    for (TaskStep* task : group.members) {
        if (task->joined_ <= group.start) list(group, *task);
    }
    group.hasWaiting = group.stepped.size() != group.members.size();
    std::stable_sort(group.stepped.begin(), group.stepped.end(), [](const TaskStep* a, const TaskStep* b) {
        return &a->classInfo() != &b->classInfo() && a->classInfo().name() < b->classInfo().name();
    });
    group.stale = group.isBatched = false;
}

void TaskGroups::formBatches(Group& group) {
    group.batches.clear();
    group.unbatched.clear();
    for (TaskStep* task : group.stepped) {
        auto* const batchable = dynamic_cast<Batchable*>(task);
        if (batchable != nullptr && !group.batches.empty() && group.batches.back()->add(*task)) continue;
        if (std::unique_ptr<TaskBatch> batch = batchable != nullptr ? batchable->startBatch() : nullptr) {
            group.batches.push_back(std::move(batch));
        } else {
            group.unbatched.push_back(task);
        }
    }
    group.isBatched = true;
}

void TaskGroups::calculateHere(Group& group, Duration step, Time now) {
    if (!group.isBatched || HookTimer::isWanted()) [[unlikely]] {
        calculateEach(group.stepped, step, now);
        if (!group.isBatched) formBatches(group);
        return;
    }
    for (const auto& batch : group.batches) {
        try {
            batch->calculate(step);
        } catch (...) {
            rethrowAt(batch->culprit(), now);
        }
    }
    calculateEach(group.unbatched, step, now);
}

void TaskGroups::save(Group& group) {
#pragma GCC unroll 2
    for (const auto [output, shortcut] : group.realSaves) {
        double* const copies = copiesOf(output);
        const double value = copies[1];
        if (sameReal(copies[0], value)) continue;
        copies[0] = value;
        // Nobody can tell that an input without subscribers is written before the other tasks have saved.
        if (Wire::hasShortcut(*output) && !shortcut->hasSubscribers()) {
            *copiesOf(shortcut) = value;
        } else if (output->hasSubscribers()) {
            changed_.push_back(output);
        }
    }
    for (Property* property : group.otherSaves) {
        if (property->commit()) changed_.push_back(property);
    }
}

void TaskGroups::calculate(Time now) {
    while (!running_.empty() && running_.front()->end == now) {
        std::pop_heap(running_.begin(), running_.end(), endsLater);
        due_.push_back(running_.back());
        running_.pop_back();
    }
    for (Group* group : due_) {
        if (group->stale) rebuild(*group);
        stepCount_ += group->stepped.size();
        const Duration step = group->end - group->start;
        if (!parallel_ || !parallel_->takes(group->stepped, step, group->cost, now)) calculateHere(*group, step, now);
    }
    if (parallel_) parallel_->finish(now);
}

void TaskGroups::save(Time now) {
    changed_.clear();
    nextTick_ = running_.empty() ? Time::never() : running_.front()->end;
    for (Group* group : due_) {
        save(*group);
        group->start = now;
        group->end = group->period.tick(++group->tick + 1);
        group->stale = group->stale || group->hasWaiting;
        nextTick_ = std::min(nextTick_, group->end);
    }
    for (Property* property : changed_) {
        try {
            property->notify();
        } catch (...) {
            rethrowAt(property->owner(), now);
        }
    }
    for (Group* group : due_) {
        runHooks(group->saveHooks, now, [](TaskStep& task) {
            if (!task.isAlive()) return;
            task.save();
            if (task.hasSave_) task.publishOutputs();
        });
        std::erase_if(group->saveHooks, [](const TaskStep* task) { return !task->hasSave_; });
    }
}

void TaskGroups::load(Time now) {
    for (Group* group : due_) {
        if (group->stale) rebuild(*group);

#pragma GCC unroll 4
        for (Property* real : group->realLoads) copiesOf(real)[1] = copiesOf(real)[0];
        for (Property* property : group->otherLoads) property->latch();
    }
    for (Group* group : due_) {
        runHooks(group->loadHooks, now, [](TaskStep& task) {
            if (task.isAlive()) task.load();
        });
        std::erase_if(group->loadHooks, [](const TaskStep* task) { return !task->hasLoad_; });
        if (group->members.empty()) {
            groups_.erase({group->period.numerator(), group->period.denominator()});
            continue;
        }
        running_.push_back(group);
        std::push_heap(running_.begin(), running_.end(), endsLater);
    }
    due_.clear();
    nextTick_ = running_.empty() ? Time::never() : running_.front()->end;
}

}  // namespace vtb
