/* Turning a claimed message into jobs. */
#pragma once

#include "queue/queue.h"

/* A MessageHandler, whose owner is the Worker. It schedules the message's requests, and
 * answers at once those that cannot be decided. */
void intake_message(void *owner, Message message);
