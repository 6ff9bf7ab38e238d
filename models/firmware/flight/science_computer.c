// Keeps the latest reading of its radiometer for the attitude computer to fetch.
#include "module.h"

static void takeReading(const struct CanFrame* frame) {
    if (frame->id == ScienceId) memory.status.bay[0] = signalOf(frame, 0);
}

int main(void) {
    runModule(ScienceModule, &(struct Duties){.onFrame = takeReading});
}
