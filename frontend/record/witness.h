/* witness.h: how a program that is being recorded tells the command, and its user, how that goes. */
#ifndef FRONTEND_RECORD_WITNESS_H
#define FRONTEND_RECORD_WITNESS_H

#include "isa/diag.h"

/* Where the program's processes are to record, and on what. */
#define RECORDING_VARIABLE "SIMTLAB_RECORDING"
#define DRIVER_VARIABLE "SIMTLAB_RECORDED_DRIVER"

/* Starts zeroed, and is used by one thread at a time. */
struct witness {
    struct diag diag; /* for the step that is being taken */
    bool has_failed;
};

/* Passes a step's result on. The first failure is printed, and makes the recording incomplete. */
bool witness_note(struct witness *witness, bool has_succeeded);

/* Has `record` record a launch, unless something has failed already, and says so if that seems to hang. */
bool witness_launch(struct witness *witness, bool (*record)(void *launch), void *launch);

/* For a launch that is in the recording. */
void witness_count(struct witness *witness);

#endif
