// SPDX-License-Identifier: GPL-2.0-or-later
// All that depends on QEMU's version. A QEMU that is built with modules exports its internals, but ships no header for
// them, so they are declared here. Everything is opaque except Notifier and the head of MemoryRegionOps.
#include "emulator.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// NOLINTBEGIN(readability-identifier-naming, performance-no-int-to-ptr): the names and conventions are QEMU's

struct Notifier {
    void (*notify)(struct Notifier*, void*);
    void* links[2];
};
struct RegionOps {
    uint64_t (*read)(void*, uint64_t, unsigned);
    void (*write)(void*, uint64_t, uint64_t, unsigned);
    char defaults[240];
};
enum { VirtualClock = 1, HostClock = 2, PollDone = 2, RunStatePaused = 4, OpaqueBytes = 2048, CpuStateWords = 256 };

extern bool qtest_allowed;
void timer_init_full(void*, void*, int, int, int, void (*)(void*), void*);
void timer_mod_ns(void*, int64_t);
void timer_del(void*);
int64_t qemu_clock_get_ns(int);
int64_t qemu_clock_deadline_ns_all(int, int);
bool qemu_clock_run_timers(int);
void qemu_clock_enable(int, bool);
void icount_start_warp_timer(void);
int64_t icount_get_raw(void);

void* qemu_get_cpu(int);
void async_run_on_cpu(void*, void (*)(void*, void*), void*);
bool cpu_work_list_empty(void*);
bool cpu_is_stopped(void*);
bool cpu_restore_state(void*, uintptr_t, bool);
bool all_cpu_threads_idle(void);
bool qemu_in_vcpu_thread(void);
void tb_flush(void*);

int vm_stop(int);
int qemu_reset_requested_get(void);
void qemu_system_reset(int);
void qemu_register_reset(void (*)(void*), void*);
void qemu_add_machine_init_done_notifier(struct Notifier*);
void main_loop_poll_add_notifier(struct Notifier*);
void* qemu_add_vm_change_state_handler(void (*)(void*, bool, int), void*);

void* object_resolve_path_type(const char*, const char*, bool*);
void object_unref(void*);
void* qdev_get_gpio_in(void*, int);
void qemu_set_irq(void*, int);
void* get_system_memory(void);
void memory_region_init_io(void*, void*, const struct RegionOps*, void*, const char*, uint64_t);
void memory_region_add_subregion_overlap(void*, uint64_t, void*, int);
void cpu_physical_memory_rw(uint64_t, void*, uint64_t, bool);
bool cpu_physical_memory_is_io(uint64_t);
void* qemu_ram_block_by_name(const char*);
void* qemu_ram_get_host_addr(void*);
uintptr_t qemu_ram_get_used_length(void*);

void* qio_channel_file_new_fd(int);
void* qemu_file_new_output(void*);
void* qemu_file_new_input(void*);
unsigned qemu_get_be32(void*);
int qemu_fclose(void*);
void global_state_store(void);
int qemu_save_device_state(void*);
int qemu_load_device_state(void*);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, void*));
void qemu_plugin_register_vcpu_insn_exec_cb(void*, void (*)(unsigned, void*), int, void*);
size_t qemu_plugin_tb_n_insns(void*);
void* qemu_plugin_tb_get_insn(void*, size_t);
size_t qemu_plugin_insn_size(void*);
uint64_t qemu_plugin_insn_vaddr(void*);
const void* qemu_plugin_insn_haddr(void*);
const void* qemu_plugin_insn_data(void*, void*, size_t);  // 7.2 takes only the first argument

#define EXPORTED __attribute__((visibility("default")))
EXPORTED int qemu_plugin_version = 1;

static void (*lockBig)(const char*, int);
static void (*unlockBig)(void);
static void* cpu;
static void* alarmTimer;
static void* heartbeatTimer;
static void* controller;
static struct Range banks[MostBanks];  // in this process
static int bankCount;
static bool copiesOpcodes;

/// Later versions rename the lock, and change the plugin interface.
__attribute__((constructor)) static void adaptToVersion(void) {
    const bool renamed = dlsym(RTLD_DEFAULT, "bql_lock_impl") != NULL;
    *(void**)&lockBig = dlsym(RTLD_DEFAULT, renamed ? "bql_lock_impl" : "qemu_mutex_lock_iothread_impl");
    *(void**)&unlockBig = dlsym(RTLD_DEFAULT, renamed ? "bql_unlock" : "qemu_mutex_unlock_iothread");
    if (renamed) qemu_plugin_version = 2;
    copiesOpcodes = dlsym(RTLD_DEFAULT, "qemu_plugin_read_memory_vaddr") != NULL;
}

static void require(bool holds, const char* what, const char* name) {
    if (holds) return;
    (void)fprintf(stderr, "this QEMU has no %s '%s' as vtb expects it\n", what, name);
    _exit(1);
}

// Mapping over the block keeps the board's aliases of it.
void shareBank(const struct Bank* bank, int file) {
    void* const block = qemu_ram_block_by_name(bank->name);
    require(block != NULL && qemu_ram_get_used_length(block) == bank->place.size &&
                mmap(qemu_ram_get_host_addr(block), bank->place.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                     file, (off_t)bank->place.address) != MAP_FAILED,
            "memory", bank->name);
    banks[bankCount++] = (struct Range){(uintptr_t)qemu_ram_get_host_addr(block), bank->place.size};
}

// A region's opaque pointer is its address, with the lowest bit set for a gap.
static uint32_t forward(void* region, bool isWrite, uint64_t offset, uint64_t value, unsigned size) {
    const uintptr_t tagged = (uintptr_t)region;
    return onAccess(tagged & 1, isWrite, (uint32_t)((tagged & ~(uintptr_t)1) + offset), size, (uint32_t)value);
}
static uint64_t readRegion(void* region, uint64_t offset, unsigned size) {
    return forward(region, false, offset, 0, size);
}
static void writeRegion(void* region, uint64_t offset, uint64_t value, unsigned size) {
    forward(region, true, offset, value, size);
}

void mapRange(struct Range range, bool isGap, bool isOnTop) {
    static const struct RegionOps ops = {readRegion, writeRegion, {0}};
    void* const region = calloc(1, OpaqueBytes);
    memory_region_init_io(region, NULL, &ops, (void*)(range.address | isGap), "vtb", range.size);
    memory_region_add_subregion_overlap(get_system_memory(), range.address, region, !isGap ? 2 : isOnTop ? 1 : -1);
}

void findInterruptController(const char* type) {
    controller = object_resolve_path_type("", type, NULL);
    require(controller != NULL, "device", type);
}

static void serve(void* processor, void* unused) {
    (void)processor, (void)unused;
    qemu_clock_enable(VirtualClock, true);  // a debugger's single step turns it off
    onService();
}
void requestService(void) {
    async_run_on_cpu(cpu, serve, NULL);
}
bool hasOtherWork(void) {
    return !cpu_work_list_empty(cpu);
}
bool mayRun(void) {
    return !cpu_is_stopped(cpu) && qemu_reset_requested_get() == 0;
}
bool isAsleep(void) {
    return all_cpu_threads_idle();
}
bool isProcessorThread(void) {
    return qemu_in_vcpu_thread();
}
void dropLock(void) {
    unlockBig();
}
void takeLock(void) {
    lockBig(__FILE__, __LINE__);
}
void stopForDebugger(void) {
    vm_stop(RunStatePaused);
}
void setLine(int line, bool level) {
    qemu_set_irq(qdev_get_gpio_in(controller, line), level);
}

int64_t guestTime(void) {
    return qemu_clock_get_ns(VirtualClock);
}
int64_t instructionCount(void) {
    return icount_get_raw();
}
void setAlarm(int64_t time) {
    timer_mod_ns(alarmTimer, time);
}
int64_t nextDeadline(void) {
    timer_del(alarmTimer);
    const int64_t wait = qemu_clock_deadline_ns_all(VirtualClock, -1);
    return wait < 0 || wait > INT64_MAX - guestTime() ? -1 : guestTime() + wait;
}
void runTimers(void) {
    qemu_clock_run_timers(VirtualClock);
}

// QEMU's own skipping of idle time loses ticks and overshoots. It is off under qtest, which is claimed except here.
void skipTo(int64_t time) {
    setAlarm(time);
    qtest_allowed = false;
    icount_start_warp_timer();
    qtest_allowed = true;
}

void resetMachine(void) {
    qemu_system_reset(0);
}

// Writing through QEMU drops what it has translated from there.
void forgetCodeIn(struct Range range) {
    char block[4096];
    for (uint64_t done = 0; done < range.size; done += sizeof block) {
        const uint64_t size = range.size - done < sizeof block ? range.size - done : sizeof block;
        cpu_physical_memory_rw(range.address + done, block, size, false);
        cpu_physical_memory_rw(range.address + done, block, size, true);
    }
}
void forgetAllCode(void) {
    tb_flush(cpu);
}

// CPUState.mem_io_pc says which instruction makes the access. Its offset varies, but it is the only word there that
// points into translated code, and cpu_restore_state ignores all others.
bool rewindInstruction(void) {
    const int64_t after = instructionCount();
    for (int i = 0; i < CpuStateWords; ++i) {
        if (cpu_restore_state(cpu, ((uintptr_t*)cpu)[i], true)) break;
    }
    return instructionCount() == after - 1;
}

bool transferState(int file, bool save) {
    if (lseek(file, 0, SEEK_SET) != 0 || (save && ftruncate(file, 0) != 0)) return false;
    void* const io = qio_channel_file_new_fd(dup(file));
    void* const stream = save ? qemu_file_new_output(io) : qemu_file_new_input(io);
    if (save) {
        global_state_store();  // or the stream has no run state, and cannot be loaded
    } else {
        qemu_get_be32(stream);  // the magic number and the version
        qemu_get_be32(stream);
    }
    const int status = save ? qemu_save_device_state(stream) : qemu_load_device_state(stream);
    const int closed = qemu_fclose(stream);
    object_unref(io);
    return status == 0 && closed >= 0;
}

static void sleepHook(unsigned processor, void* unused) {
    (void)processor, (void)unused;
    onAttention();
}
static void runawayHook(unsigned processor, void* address) {
    (void)processor;
    onRunaway((uint32_t)(uintptr_t)address);
}

static uint32_t opcodeOf(void* instruction) {
    uint32_t opcode = 0;
    const size_t size = qemu_plugin_insn_size(instruction) == 2 ? 2 : 4;
    const void* const data = qemu_plugin_insn_data(instruction, &opcode, size);
    if (!copiesOpcodes) memcpy(&opcode, data, size);
    return opcode;
}

/// For an instruction that is all zeros: whether it comes from a gap, or starts 32 zero bytes, as in no program.
static bool isNoCode(void* instruction) {
    static const char zeros[32];
    const uintptr_t code = (uintptr_t)qemu_plugin_insn_haddr(instruction);  // for a gap, 7.2 leaves it undefined
    for (int i = 0; i < bankCount; ++i) {
        if (code - banks[i].address <= banks[i].size - sizeof zeros && memcmp((const void*)code, zeros, 2) == 0)
            return memcmp((const void*)code, zeros, sizeof zeros) == 0;
    }
    return cpu_physical_memory_is_io(qemu_plugin_insn_vaddr(instruction));
}

static void translateHook(uint64_t id, void* block) {
    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
        void* const instruction = qemu_plugin_tb_get_insn(block, i);
        if (qemu_plugin_insn_size(instruction) < 2) continue;  // it faults before it is fetched
        const uint32_t opcode = opcodeOf(instruction);
        if (opcode == 0 && isNoCode(instruction)) {
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, runawayHook, 0,
                                                   (void*)qemu_plugin_insn_vaddr(instruction));
            return;
        }
        // WFI in its three encodings. This only saves a round through the main thread, which would notice the sleep
        // too.
        if (opcode == 0xbf30 || opcode == 0x8003f3af || (opcode & 0x0fffffff) == 0x0320f003)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, sleepHook, 0, NULL);
    }
}

static void alarmHook(void* unused) {
    (void)unused;
    onAttention();
}
static void heartbeatHook(void* unused) {
    (void)unused;
    timer_mod_ns(heartbeatTimer, qemu_clock_get_ns(HostClock) + 250000000);
    onHeartbeat();
}
static void resetHook(void* unused) {
    (void)unused;
    onReset();
}
static void runStateHook(void* unused, bool running, int state) {
    (void)unused, (void)state;
    onRunState(running);
}
static void pollHook(struct Notifier* self, void* poll) {
    (void)self;
    if (*(int*)poll == PollDone) onMainLoop();
}

static void readyHook(struct Notifier* self, void* unused) {
    (void)self, (void)unused;
    static struct Notifier poll = {pollHook, {0}};
    cpu = qemu_get_cpu(0);
    alarmTimer = calloc(1, OpaqueBytes);
    heartbeatTimer = calloc(1, OpaqueBytes);
    timer_init_full(alarmTimer, NULL, VirtualClock, 1, 0, alarmHook, NULL);
    timer_init_full(heartbeatTimer, NULL, HostClock, 1, 0, heartbeatHook, NULL);
    timer_mod_ns(heartbeatTimer, 0);
    qemu_register_reset(resetHook, NULL);
    qemu_add_vm_change_state_handler(runStateHook, NULL);
    main_loop_poll_add_notifier(&poll);
    qtest_allowed = true;
    onMachineReady();
}

EXPORTED int qemu_plugin_install(uint64_t id, const void* info, int count, char** arguments) {
    (void)info, (void)count, (void)arguments;
    static struct Notifier ready = {readyHook, {0}};
    require(lockBig != NULL && unlockBig != NULL, "symbol", "bql_lock_impl");
    if (!onInstall()) return -1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, translateHook);
    qemu_add_machine_init_done_notifier(&ready);
    return 0;
}

// NOLINTEND(readability-identifier-naming, performance-no-int-to-ptr)
