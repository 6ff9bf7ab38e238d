// Manages the SpaceWire ring: reads each router's link status, and keeps routes that avoid the links that are down.
// It reaches the routers by path, so that it does not depend on the routes that it sets. Nothing waits for a reply.
#pragma once

#include "module.h"

/// Transactions from this number on are the ring's.
enum { FirstRingTransaction = 0x100 };

/// Asks every router that can be reached for its status, and repeats table writes that have not been confirmed.
void surveyRing(void);
void takeRingReply(const struct RmapReply* reply);
/// Bit n: the link from module n to the next runs.
unsigned runningLinks(void);
/// Routing tables that routers have confirmed so far.
unsigned tablesWritten(void);
