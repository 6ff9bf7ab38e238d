#include "ring.h"

#include <big_endian.h>

#ifndef REROUTING
#define REROUTING 1
#endif

enum Port { ConfigurationPort, ComputerPort, LeftPort, RightPort };
enum { RouterAddress = 254, RunningPortsRegister = 0xa04, AllLinks = (1 << ModuleCount) - 1 };
/// A transaction says which router it is for, and for a write which links the table assumes.
enum { RouterBits = 0x3, IsTableWrite = 0x4, LinksShift = 3, NoTable = AllLinks + 1 };

static struct Router {
    bool hasAnswered;
    uint32_t runningPorts;
    unsigned tableFor;  ///< The links that its confirmed table assumes.
} routers[ModuleCount];
static unsigned writes;

static int neighbour(int module, enum Port side) {
    return (module + (side == RightPort ? 1 : ModuleCount - 1)) % ModuleCount;
}

static bool mayRun(int module, enum Port side) {
    return !routers[module].hasAnswered || ((routers[module].runningPorts >> side) & 1) != 0;
}

unsigned runningLinks(void) {
    unsigned links = 0;
    for (int left = 0; left < ModuleCount; ++left) {
        const int right = neighbour(left, RightPort);
        const bool isSeen = routers[left].hasAnswered || routers[right].hasAnswered;
        if (isSeen && mayRun(left, RightPort) && mayRun(right, LeftPort)) links |= 1U << left;
    }
    return links;
}

unsigned tablesWritten(void) {
    return writes;
}

/// Going round that way; `ModuleCount` if a link is down on the way.
static int hopsBetween(int from, int to, enum Port side, unsigned links) {
    int hops = 0;
    for (; from != to; from = neighbour(from, side), ++hops) {
        if (((links >> (side == RightPort ? from : neighbour(from, side))) & 1) == 0) return ModuleCount;
    }
    return hops;
}

/// The configuration port where there is no way.
static enum Port portTowards(int from, int to, unsigned links) {
    const int right = hopsBetween(from, to, RightPort, links);
    const int left = hopsBetween(from, to, LeftPort, links);
    if (from == to) return ComputerPort;
    if (right == ModuleCount && left == ModuleCount) return ConfigurationPort;
    return right <= left ? RightPort : LeftPort;
}

static void askRouter(int module, struct RmapCommand command) {
    const unsigned links = runningLinks();
    const enum Port side = portTowards(AttitudeModule, module, links);
    if (side == ConfigurationPort) return;
    const int hops = hopsBetween(AttitudeModule, module, side, links);
    // A reply leaves by the port that the command came in by, so its path starts at the router before.
    for (int i = 0; i < hops; ++i) {
        command.there.ports[i] = side;
        command.back.ports[i] = i == hops - 1 ? ComputerPort : LeftPort + RightPort - side;
    }
    command.there.ports[hops] = ConfigurationPort;
    command.there.length = (uint8_t)(hops + 1);
    command.back.length = (uint8_t)hops;
    command.target = RouterAddress;
    command.transaction |= FirstRingTransaction | module;
    sendRmap(command);
}

static void writeStaleTables(void) {
    const unsigned links = REROUTING ? runningLinks() : AllLinks;
    for (int module = 0; module < ModuleCount; ++module) {
        if (!routers[module].hasAnswered || routers[module].tableFor == links) continue;
        uint8_t table[ModuleCount][4];
        for (int to = 0; to < ModuleCount; ++to)
            putBigEndian(table[to], (1U << portTowards(module, to, links)) & ~1U, 4);
        routers[module].tableFor = NoTable;
        askRouter(module, (struct RmapCommand){.transaction = (uint16_t)(IsTableWrite | (links << LinksShift)),
                                               .address = 4 * FirstAddress,
                                               .size = sizeof table,
                                               .data = table});
    }
}

void surveyRing(void) {
    writeStaleTables();
    for (int module = 0; module < ModuleCount; ++module)
        askRouter(module, (struct RmapCommand){.address = RunningPortsRegister, .size = 4});
}

static void takeStatus(struct Router* router, uint32_t runningPorts) {
    const unsigned before = runningLinks();
    if (!router->hasAnswered) router->tableFor = NoTable;
    router->hasAnswered = true;
    router->runningPorts = runningPorts;
    const unsigned links = runningLinks();
    if (links == before) return;
    // What is known of a router that is cut off goes stale.
    for (int module = 0; module < ModuleCount; ++module) {
        if (portTowards(AttitudeModule, module, links) == ConfigurationPort) routers[module].hasAnswered = false;
    }
    writeStaleTables();
}

void takeRingReply(const struct RmapReply* reply) {
    if ((reply->transaction & RouterBits) >= ModuleCount) return;
    struct Router* const router = &routers[reply->transaction & RouterBits];
    if ((reply->transaction & IsTableWrite) != 0) {
        router->tableFor = (reply->transaction >> LinksShift) & AllLinks;
        ++writes;
    } else if (reply->size == 4) {
        takeStatus(router, bigEndianAt(reply->data, 4));
    }
}
