// Limits the CPU time that one thread spends on one module, so that no input hangs the build.
// After a tenth of the limit it prints what the thread is working on; at the limit it fails.
#pragma once

#include <llvm-c/Core.h>

typedef struct TimeLimit TimeLimit;

// Starts timing the calling thread. `action`, such as "optimising", and `path` are for the
// messages. The limit is GPU_STAGES_TIME_LIMIT seconds, by default 300; 0 disables it.
TimeLimit *start_time_limit(LLVMModuleRef module, const char *action, const char *path);
void stop_time_limit(TimeLimit *limit);
