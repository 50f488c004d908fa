// debug(value), in a fragment shader, logs a scalar or vector and its source line for the pixel picked in the
// inspector. Unless RELIEF_DEBUG is defined, it expands to nothing.
#ifndef RELIEF_DEBUG_H
#define RELIEF_DEBUG_H

#ifdef RELIEF_DEBUG

#include "relief/view.h"

#ifdef RELIEF_HLSL
RWStructuredBuffer<ReliefDebugLines> ReliefDebugLog;
#define relief_debug_log ReliefDebugLog[0]
#else
buffer ReliefDebugLog {
    ReliefDebugLines relief_debug_log;
};
#endif

void relief_log(int source_line, int components, vec4 value) {
    int index;
#ifdef RELIEF_HLSL
    InterlockedAdd(relief_debug_log.count, 1, index);
#else
    index = atomicAdd(relief_debug_log.count, 1);
#endif
    if (index >= RELIEF_DEBUG_LINES) return;
    relief_debug_log.lines[index].value = value;
    relief_debug_log.lines[index].source_line = source_line;
    relief_debug_log.lines[index].components = components;
}

void relief_debug(int source_line, float value) {
    relief_log(source_line, 1, vec4(value, 0.0, 0.0, 0.0));
}
void relief_debug(int source_line, vec2 value) {
    relief_log(source_line, 2, vec4(value, 0.0, 0.0));
}
void relief_debug(int source_line, vec3 value) {
    relief_log(source_line, 3, vec4(value, 0.0));
}
void relief_debug(int source_line, vec4 value) {
    relief_log(source_line, 4, value);
}

#define debug(value) relief_debug(__LINE__, value)
#else
#define debug(value)
#endif

#endif
