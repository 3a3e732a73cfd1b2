// What a running process has taken of the machine.
#pragma once

#include <sys/types.h>

namespace playvane::speed {

// User and system time of all its threads. NaN if it has ended.
double ProcessorSeconds(pid_t pid);

// The same with its children, running or ended, to the nearest tick of the kernel's clock.
double FamilySeconds(pid_t pid);

// NaN if it has ended.
double ResidentBytes(pid_t pid);

}  // namespace playvane::speed
